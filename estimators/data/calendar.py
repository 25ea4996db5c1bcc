"""Times that are spread over several columns, or packed into the digits of one number."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from estimators.arrays import Floats
from estimators.data import labels
from estimators.data.columns import Column
from estimators.data.dates import DAY, MONTHS, YEAR, full_years, seconds_of
from estimators.data.ticks import tick_of

# The names of each part, its least and greatest value, and what a column without that name reaches.
PARTS = {
    "year": ("year|yr|yy|yyyy|jahr|a[nñ]n?o|ann[eé]e", 0, 9999, None),
    "quarter": ("quarter|qtr|q", 1, 4, None),
    "month": ("month|mo|mon|mm|mnth|monat|mes|mois", 1, 12, 12),
    "week": ("(epi |iso )?week( of year| no| number)?|wk", 0, 53, 52),
    "day of year": ("doy|day of year|dayofyear|yday|jday|julian day|day", 0, 367, 365),
    "day": ("day|dy|dd|dom|day of month|tag|d[ií]a|jour", 1, 31, 28),
    "hour": ("hour( of day| ending)?|hr|hh|stunde|hora|heure", 0, 24, 18),
    "minute": ("minute|min|mn|mm", 0, 59, 30),
    "second": ("second|sec|ss", 0, 61, None),
}
_NAMES = {part: re.compile(names) for part, (names, *_) in PARTS.items()}
CYCLES = {(0, 6), (1, 7), (1, 12), (0, 23), (1, 24), (0, 59), (1, 31), (1, 52), (1, 53), (1, 365)}
CYCLES |= {(1, 366), (0, 255)}  # the last is a counter of one byte
SLOTS_A_DAY = (24, 48, 96, 144, 288)


class Calendar(NamedTuple):
    columns: tuple[Column, ...]
    seconds: Floats
    dated: bool  # or else it lacks the year, and comes round again


def names_a_part(column: Column) -> bool:
    return bool(column.name) and any(_is_named(column, part) for part in PARTS) and column.whole


def looks_like_years(column: Column) -> bool:
    if column.kind != "numbers" or not 1800 <= column.span[0] < column.span[1] <= 2100:
        return False
    return column.whole and len(column.distinct) > np.ptp(column.span) / 10


def with_time_of_day(column: Column, days: Floats, columns: Sequence[Column]) -> Calendar:
    """Dates, with whatever other columns tell the rows of one day apart."""
    parts = _Parts(columns, column)
    seconds = parts.add_time_of_day(days)
    return Calendar(tuple(parts.taken), seconds, True)


def from_parts(columns: Sequence[Column]) -> Calendar | None:
    """Columns such as year, month and day: by their names, or by their place after the year."""
    year = next((c for c in columns if _is_named(c, "year") and c.whole), None)
    year = year or next((c for c in columns if looks_like_years(c)), None)
    if not year and not columns[0].name and columns[0].whole and 0 <= columns[0].span[0] < 99:
        year = columns[0] if columns[0].span[1] <= 99 and _moves_by(columns[0]) == 1 else None
    if not (year or any(map(names_a_part, columns))):
        return None
    parts = _Parts(columns, year)
    years = full_years(year.values) if year else None
    if (month := parts.take("month")) is not None and (day := parts.take("day")) is not None:
        leap = ((month == 2) & (day == 29)).any()
        seconds = parts.add_time_of_day(
            seconds_of(2001 - leap if years is None else years, month, day)
        )
    elif (day := parts.take("day of year")) is not None:
        first = 0 if years is None else seconds_of(years)
        seconds = parts.add_time_of_day(first + (day - 1) * DAY)
    elif years is None:
        parts = _Parts(columns, None)
        seconds = parts.add_time_of_day(np.zeros_like(columns[0].values))
    elif (week := parts.take("week")) is not None:
        seconds = (years - 1970) * YEAR + (week - 1) * 7 * DAY
    elif month is not None:
        seconds = seconds_of(years, month)
    elif (quarter := parts.take("quarter")) is not None:
        seconds = seconds_of(years, 3 * quarter - 2)
    else:
        return None
    return Calendar(tuple(parts.taken), seconds, years is not None) if parts.taken[1:] else None


def packed_dates(column: Column) -> Floats | None:
    """Numbers such as 20240131, 202401, 2024.01 or 2024013109, if every one of them is a date."""
    if column.kind != "numbers" or not len(column.probe) or not column.probe[0] >= 1800:
        return None
    for values in (column.probe, column.values):
        seconds = _unpacked(values, "week" in column.name)
        if seconds is None or (np.isnan(seconds) != np.isnan(values)).any():
            return None
    return seconds


def packed_time_of_day(column: Column, *, surely: bool) -> Floats | None:
    """Numbers such as 930 or 93000, where that reading steps more evenly than the plain one."""
    if not (column.kind == "numbers" and column.whole and 100 < column.span[1] <= 240_000):
        return None
    digits = column.values * (100 if column.span[1] <= 2400 else 1)
    if column.span[0] < 0 or (digits % 100 >= 60).any() or (digits // 100 % 100 >= 60).any():
        return None
    seconds = _time_of_day(digits)
    plain, packed = (_evenness(np.unique(v[~np.isnan(v)])) for v in (digits, seconds))
    return seconds if packed > plain or (surely and packed == plain) else None


class _Parts:
    def __init__(self, columns: Sequence[Column], first: Column | None) -> None:
        self.columns, self.taken = list(columns), [first] if first else []

    def take(self, part: str) -> Floats | None:
        _, least, most, reach = PARTS[part]
        free = [column for column in self.columns if column not in self.taken]
        for column in (c for c in free if _is_named(c, part)):
            values = _month_numbers(column) if column.kind == "words" else column.values
            if least <= np.fmin.reduce(values) and np.fmax.reduce(values) <= most:
                self.taken.append(column)
                return values
        finer = self._following()
        if finer and reach and least <= finer.span[0] and reach <= finer.span[1] <= most:
            self.taken.append(finer)
            return finer.values
        return None

    def add_time_of_day(self, days: Floats) -> Floats:
        if (days % DAY > 0).any() or len(np.unique(days)) == len(days):
            return days
        for column in self.columns:
            named = labels.TIME.fullmatch(column.name) or _is_named(column, "hour")
            seconds = packed_time_of_day(column, surely=True) if named and self.taken else None
            if column.kind == "durations" and self.taken and not column.fault:
                seconds = column.values
            if seconds is not None and column not in self.taken:
                self.taken.append(column)
                return days + seconds
        for part, length in (("hour", 3600), ("minute", 60), ("second", 1)):
            if (values := self.take(part)) is None:
                break
            days = days + length * values
        slots = self._following() if not (days % DAY > 0).any() else None
        if slots and slots.span[0] in (0, 1) and (count := np.ptp(slots.span) + 1) in SLOTS_A_DAY:
            self.taken.append(slots)
            return days + (slots.values - slots.span[0]) * DAY / count
        return days

    def _following(self) -> Column | None:
        """The next column, if it may be a finer part of the time whose name we do not know."""
        for column in (after for one, after in pairwise(self.columns) if [one] == self.taken[-1:]):
            known = labels.ENTITY.fullmatch(column.name) or labels.SIGNAL.fullmatch(column.name)
            if not (known or names_a_part(column)) and column.kind == "numbers" and column.whole:
                return column if _moves_by(column) else None
        return None


def _is_named(column: Column, part: str) -> bool:
    return column.kind in ("numbers", "words") and bool(_NAMES[part].fullmatch(column.name))


def _month_numbers(column: Column) -> Floats:
    numbers = [MONTHS.get(word[:3].lower(), -1) for word in column.words]
    return np.append(numbers, np.nan)[np.nan_to_num(column.values, nan=-1).astype(int)]


def _moves_by(column: Column) -> float:
    """The size of the step that most changes take, or 0 if there is none."""
    steps = np.diff(column.values)
    sizes, counts = np.unique(steps[np.abs(steps) > 0], return_counts=True)
    return abs(sizes[counts.argmax()]) if len(sizes) and counts.max() > 0.55 * counts.sum() else 0


def _unpacked(values: Floats, weeks: bool) -> Floats | None:
    if np.fmax.reduce(values) < 2200:  # 2024.01
        values = np.where(np.abs(values * 100 - np.rint(values * 100)) < 1e-6, values * 100, 0.5)
        values = values.round(3)
    digits = len(f"{np.fmax.reduce(values):.0f}")
    if digits not in (6, 7, 8, 10, 12, 14) or (values % 1 > 0).any():
        return None
    year, rest = np.divmod(values, 10 ** (digits - 4))
    year = np.where((year >= 1800) & (year < 2200), year, np.nan)
    if digits == 7:
        return np.where((rest >= 1) & (rest <= 366), seconds_of(year) + (rest - 1) * DAY, np.nan)
    if digits == 6 and (weeks or np.fmax.reduce(rest) in (52, 53)):
        return np.where(rest <= 53, (year - 1970) * YEAR + (rest - 1) * 7 * DAY, np.nan)
    if digits == 6:
        return seconds_of(year, rest)
    month_day, clock = np.divmod(rest * 10 ** (14 - digits), 1e6)
    seconds = seconds_of(year, *np.divmod(month_day, 100)) + _time_of_day(clock)
    return np.where((clock <= 240_000) & (clock % 100 < 60), seconds, np.nan)


def _time_of_day(digits: Floats) -> Floats:
    return digits // 10_000 * 3600 + digits // 100 % 100 * 60 + digits % 100


def _evenness(distinct: Floats) -> float:
    steps = np.diff(distinct)
    return float(np.mean(np.isclose(steps, tick_of(steps)))) if len(steps) else 0.0
