"""Dates and times of day, however they are spelt, as seconds."""

import re
from datetime import date, timedelta
from typing import Any

import numpy as np

from estimators.arrays import Flags, Floats, Integers
from estimators.data.layout import DATE_ORDERS

DAY = 86_400.0
YEAR = 365.25 * DAY

_MONTH_NAMES = (
    "jan ene gen|feb fév|mar mär mrz|apr avr abr|may mai mag|jun giu|jul lug|aug aoû ago|sep set"
    "|oct okt ott|nov|dec dez déc dic"
)
MONTHS = {name: k for k, names in enumerate(_MONTH_NAMES.split("|"), 1) for name in names.split()}
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_FILLERS = {"st", "nd", "rd", "th", "of", "de", "at", "utc", "gmt", "年", "月", "日"}
_ISO = re.compile(r"\d{4}-\d\d-\d\d")
_TIME = (
    r"(?:^|[ t_+])(?P<h>\d+):(?P<m>\d\d(?:\.\d+)?)(?::(?P<s>\d\d)(?:[.,:](?P<f>\d+))?)?"
    r" ?(?:(?P<half>[ap])\.?m\.?)? ?(?:z|[a-z]{1,3}t|utc)?(?P<zone>[-+]\d\d:?\d\d)?(?: |$)"
)
_DAYS = re.compile(r"(-?\d+) days?,?|")


class AmbiguousDates(ValueError):
    """Day and month can be swapped, and the rows then come in another order."""


def seconds_of(year: Any, month: Any = 1, day: Any = 1) -> Floats:
    """Since 1970, and NaN where there is no such day."""
    year, month, day = np.broadcast_arrays(*(np.asarray(p, float) for p in (year, month, day)))
    valid = (np.abs(year) < 1e4) & (month >= 1) & (month <= 12) & (day >= 1)
    months = np.where(valid, (year - 1970) * 12 + month - 1, 0).astype(np.int64)
    first, following = ((months + k).astype("M8[M]").astype("M8[D]").astype(float) for k in (0, 1))
    return np.where(valid & (first + day - 1 < following), (first + day - 1) * DAY, np.nan)


def full_years(years: Floats) -> Floats:
    """Two digits get the centuries that keep them together: 98, 99, 00 and also 61 to 78."""
    short = np.unique(years[years < 100])
    if not len(short):
        return years
    first = short[np.diff(short, prepend=short[-1] - 100).argmax()]
    century = np.where(years >= first, 1900, 2000) + 100 * (first < 40)
    return np.where(years < 100, years + century, years)


def looks_like_time(text: str) -> bool:
    day, times = re.subn(_TIME, " ", text.lower())
    return _day_fields(day) is not None or bool(times and _DAYS.fullmatch(day.strip()))


def read_times(text: Any, order: str | None) -> tuple[Floats, bool]:
    """A pandas Series of text as seconds, NaN where unreadable; and whether they have a date."""
    import pandas as pd

    if _ISO.match(text.iloc[0]):
        stamps = pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce")
        if not stamps.hasnans:
            return stamp_seconds(stamps), True
    days, times = _split(text)
    codes, distinct = pd.factorize(days)
    if _DAYS.fullmatch(distinct[0]):
        counts = [float(m[1] or 0) if (m := _DAYS.fullmatch(day)) else np.nan for day in distinct]
        return np.array(counts)[codes] * DAY + times, False
    seconds = _read_days(distinct.tolist(), order)[codes] + np.nan_to_num(times)
    if np.isnan(seconds).any() and text.str.fullmatch(r"\d\d?\.[0-5]\d\.[0-5]\d").all():
        return read_times(text.str.replace(".", ":"), order)
    return seconds, True


def stamp_seconds(column: Any) -> Floats:
    """Of a pandas Series of datetimes or timedeltas."""
    values = column.dt.tz_convert(None) if getattr(column.dt, "tz", None) else column
    array = values.to_numpy()
    return (array - array.dtype.type(0, "s")) / np.timedelta64(1, "s")


def _split(text: Any) -> tuple[Any, Floats]:
    """What is left without the time of day, and that time."""
    import pyarrow as pa
    import pyarrow.compute as pc

    cells = pc.utf8_lower(pa.array(text, pa.large_string()))
    found = pc.extract_regex(cells, _TIME)

    def field(name: str, read: Any = float) -> Floats:
        codes, distinct = pc.struct_field(found, name).to_pandas().factorize()
        return np.array([*(read(cell) if cell else 0 for cell in distinct), np.nan])[codes]

    hours, minutes, half = field("h"), field("m"), field("half", " ap".index)
    hours = np.where(half > 0, hours % 12 + 12 * (half - 1), hours)
    zone = field("zone", lambda z: int(z[0] + "1") * (60 * int(z[1:3]) + int(z[-2:])))
    fraction = field("f", lambda digits: float("." + digits))
    seconds = 3600 * hours + 60 * (minutes - zone) + field("s") + fraction
    if (minutes % 1 > 0).any():  # 12:34.5 is minutes and seconds
        seconds /= 60
    days = pc.utf8_trim_whitespace(pc.replace_substring_regex(cells, _TIME, " "))
    return days.to_pandas(), seconds


def _day_fields(text: str) -> tuple[int, int, int, str] | None:
    """Three numbers, and the orders in which they can be read."""
    tokens = re.findall(r"\d+|[^\W\d_]+", text)
    numbers = [int(token) for token in tokens if token.isdecimal() and len(token) <= 4]
    words = [t for t in tokens if not (t.isdecimal() or t in _FILLERS or t[:3] in WEEKDAYS)]
    month = MONTHS.get(words[0][:3]) if len(words) == 1 else None
    if words[:1] in (["juin"], ["juil"], ["juillet"]):
        month = 6 if words[0] == "juin" else 7
    match numbers, words:
        case [year, month, day], [] if year > 99:
            return day, month, year, "fixed"
        case [first, second, year], []:
            return first, second, year, "dmy mdy" if year > 99 else "dmy mdy ymd"
        case [_, _], [] | ["m" | "q" | "w"] if min(numbers) < 54 and 1000 < max(numbers) < 3000:
            part, year = sorted(numbers)
            if words == ["w"]:
                monday = date.fromisocalendar(year, 1, 1) + timedelta(weeks=part - 1)
                return monday.day, monday.month, monday.year, "fixed"
            return 1, 3 * part - 2 if words == ["q"] else part, year, "fixed"
        case [year, day], _ if month and year > 99:
            return day, month, year, "fixed"
        case [day, year], _ if month:
            return day, month, year, "fixed"
        case [number], _ if month:
            return number, month, 0, "day or year"
    return None


def _read_days(days: list[str], order: str | None) -> Floats:
    fields = [_day_fields(day) or (0, 0, 0, "fixed") for day in days]
    first, second, third = np.array([field[:3] for field in fields], float).T
    kinds = np.array([field[3] for field in fields])
    if (kinds == "day or year").all():  # Jan-20 is a month if the next row is of another
        monthly = np.count_nonzero(np.diff(second)) > len(days) / 2
        if monthly or first.max() > 31 or first.min() == 0:
            return seconds_of(full_years(first), second)
        return seconds_of(2000 + (29 not in first[second == 2]), second, first)
    free = kinds != "fixed"
    readings = {}
    for name in [order] if order else DATE_ORDERS:
        parts = dict(zip(name, (first, second, third), strict=True))
        day, month, year = (
            np.where(free, parts[part], fixed)
            for part, fixed in zip("dmy", (first, second, third), strict=True)
        )
        if order or name != "ymd" or (kinds == "dmy mdy ymd").any():
            readings[name] = seconds_of(full_years(year), month, day)
    return _likeliest(readings, days, free)


def _likeliest(readings: dict[str, Floats], days: list[str], free: Flags) -> Floats:
    unread = {name: np.isnan(seconds).sum() for name, seconds in readings.items()}
    names = [name for name in readings if unread[name] == min(unread.values())]
    if len(names) == 1 or unread[names[0]]:
        return readings[names[0]]
    # Days taken for years would spread a record over three decades.
    if "ymd" in names and np.ptp(readings["ymd"]) < np.ptp(readings[names[0]]):
        return readings["ymd"]
    one, other = readings[names[0]], readings["mdy" if "mdy" in names else names[0]]
    if not np.array_equal(one.argsort(kind="stable"), other.argsort(kind="stable")):
        raise AmbiguousDates(days[int(np.argmax(free & (one != other)))])
    return min(one, other, key=_long_steps)


def _long_steps(seconds: Floats) -> Integers:
    """01/02/2020 among months is the first of February, since that leaves no gaps."""
    steps = np.diff(np.unique(seconds))
    return np.sum(steps > 1.5 * steps.min(initial=np.inf))
