"""The columns that may be a table's clock."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from estimators.arrays import Floats, Integers
from estimators.checks import DataError, listed
from estimators.data import calendar, labels
from estimators.data.columns import FEW_SYMBOLS, NO_TIME, Column
from estimators.data.ticks import is_monotone, rises_and_falls

_WEEKDAYS = ((0, 6), (1, 7), (0, 4), (1, 5))
_UNIT = re.compile(
    r"\b(?:(?P<s>s|secs?|seconds?)|(?P<ms>ms|msec|milliseconds?)|(?P<h>h|hours?)|(?P<min>min|minutes?)"
    r"|(?P<day>days?|m?jd)|(?P<week>weeks?)|(?P<month>months?)|(?P<year>years?|yr))\b"
)


@dataclass(frozen=True, eq=False)
class Clock:
    columns: tuple[Column, ...]
    times: Floats
    unit: str = ""  # "date" for seconds since 1970
    named: bool = True  # whether its name or spelling says so, and not only its steps
    cyclic: bool = False  # it comes round, as the time of day does

    @property
    def title(self) -> str:
        return listed(column.label for column in self.columns)


def possible_clocks(columns: Sequence[Column], trials: Integers) -> Iterator[Clock]:
    """The likeliest first. Whether one really orders the rows is for `keys` to find."""
    dated = [(c, c.values if c.kind == "dates" else _as_dates(c)) for c in columns]
    found = [calendar.with_time_of_day(c, days, columns) for c, days in dated if days is not None]
    found += filter(None, [calendar.from_parts(columns)])
    clocks = list(map(_of_calendar, found))
    yield from _most_orderly([clock for clock in clocks if not clock.cyclic])
    rest = [c for c, days in dated if days is None and not numbers_rows(c)]
    named = [_single(c) for c in rest if is_named_time(c)]
    yield from [clock for clock in clocks if clock.cyclic] + _most_orderly(named)
    for column in rest:
        _refuse_unread(column)
    counters = [c for c in rest if not is_named_time(c) and _may_be_time(c, trials)]
    # Of a trial's number and the time within it, the second moves in more rows.
    counters.sort(key=lambda column: -np.count_nonzero(np.diff(column.values)))
    yield from (replace(_single(column), named=False) for column in counters)


def given_clock(columns: Sequence[Column], others: Sequence[Column]) -> Clock:
    """The clock that the user names, which may be one column or several."""
    first = columns[0]
    if first.kind == "words" and not columns[1:]:
        word, row = first.first_word()
        raise DataError(f"is to be the clock, but has the text {word!r}", first.label, row)
    days = first.values if first.kind == "dates" else _as_dates(first)
    if days is not None:
        found = calendar.with_time_of_day(first, days, columns if columns[1:] else others)
    elif not columns[1:]:
        return _single(first)
    else:
        found = calendar.from_parts(columns) or calendar.Calendar((), first.values, False)
    if len(found.columns) < len(columns):
        raise ValueError(
            f"the columns {listed(c.label for c in columns)} do not make one time; name a date "
            "and a time of day, or year, month, day and so on"
        )
    return _of_calendar(found)


def _of_calendar(found: calendar.Calendar) -> Clock:
    unit = "date" if found.dated else "s"
    return Clock(found.columns, found.seconds, unit, cyclic=not found.dated)


def is_named_time(column: Column) -> bool:
    if column.kind != "numbers":
        return column.kind != "words"
    if labels.ENTITY.fullmatch(column.name) or labels.COUNTDOWN.fullmatch(column.name):
        return False
    return _says_time(column) or calendar.looks_like_years(column)


def numbers_rows(column: Column) -> bool:
    """As pandas and R do, and databases. Such numbers may tell of an earlier order, or of none."""
    named = labels.ROW_NUMBER.fullmatch(column.name) or labels.IDENTIFIER.fullmatch(column.name)
    return bool(named) and column.whole and not calendar.looks_like_years(column)


def counts_along(values: Floats, trials: Integers, *, strictly: bool = False) -> bool:
    """Whether the values move as only a clock does. `strictly` allows no pause and no restart."""
    fewer, more = sorted(rises_and_falls(np.diff(values[:1000])))  # which rules out most signals
    if fewer > 0.6 * more + 1:
        return False
    steps = np.diff(values)[np.diff(trials) == 0]
    steps = steps[~np.isnan(steps)]
    if np.count_nonzero(steps < 0) > np.count_nonzero(steps > 0):
        steps = -steps
    rises, falls = steps[steps > 0], np.count_nonzero(steps < 0)
    if len(rises) < 3 or (strictly and len(rises) < len(steps)):
        return False
    if not (falls or strictly) and _keeps_pace(steps):
        return True
    tick = np.median(rises)
    # Rounded times step unevenly, but by a few amounts; a steep trend steps by many.
    rounded = len(np.unique((rises / tick).round(3))) <= min(30, len(steps) / 4)
    on_tick = np.abs(rises - tick) <= tick * (1e-3 if strictly else 0.4 if rounded else 0.05)
    if len(rises) + falls == len(steps) and len(rises) >= 2 * falls:
        # A chain of a few symbols may mostly step up by one, but not always.
        few = falls and len(np.unique(values)) <= FEW_SYMBOLS
        return bool(on_tick.mean() >= (1 if few else 0.5 if rounded and not strictly else 0.8))
    if on_tick.sum() >= 0.8 * len(steps) and len(np.unique(values)) > FEW_SYMBOLS:
        return True
    # A year or a month moves up one tick after evenly long waits.
    waits = np.diff(np.flatnonzero(steps))
    even = len(waits) >= 3 and waits.std() <= 0.1 * waits.mean()
    return bool(even and len(rises) > 4 * falls and on_tick.all())


def _keeps_pace(steps: Floats) -> bool:
    """A rough clock makes up for each long step, whereas a running total wanders off."""
    if len(steps) < 200 or np.count_nonzero(steps) < len(steps) / 4:
        return False
    stretches = steps[: len(steps) // 20 * 20].reshape(-1, 20).sum(axis=1)
    return bool(stretches.var() < 2 * steps.var())  # a tenth of what chance would give


def _as_dates(column: Column) -> Floats | None:
    """Numbers that spell dates, or that count from 1970 in seconds or their thousandths."""
    if (packed := calendar.packed_dates(column)) is not None:
        return packed
    if column.kind != "numbers" or len(column.probe) < 2 or not column.probe[0] > 3e8:
        return None
    scale = 1000.0 ** (np.log10(column.probe[0] / 3e8) // 3)
    if column.span[1] / scale > 4e9 or scale > 1e9 or labels.IDENTIFIER.fullmatch(column.name):
        return None
    is_time = _says_time(column) or is_monotone(np.diff(column.values))
    return column.values / scale if is_time else None


def _says_time(column: Column) -> bool:
    return bool(labels.TIME.fullmatch(column.name) or labels.ABOUT_TIME.fullmatch(column.name))


def _may_be_time(column: Column, trials: Integers) -> bool:
    other = (labels.SIGNAL, labels.WEEKDAY, labels.COUNTDOWN)
    if column.kind != "numbers" or any(pattern.fullmatch(column.name) for pattern in other):
        return False
    if not counts_along(column.values, trials) or column.span in _WEEKDAYS:
        return False
    # Trials of one row each are steps in time.
    single_rows = labels.TRIAL.fullmatch(column.name) and np.diff(column.values).all()
    return not labels.ENTITY.fullmatch(column.name) or bool(single_rows)


def _single(column: Column) -> Clock:
    if column.kind == "durations":
        return Clock((column,), column.values, "s", cyclic=column.span[1] <= 86_400)
    packed = calendar.packed_time_of_day(column, surely=False) if column.name == "time" else None
    if packed is not None:
        return Clock((column,), packed, "s", cyclic=True)
    unit = match.lastgroup if (match := _UNIT.search(column.name)) else ""
    plain = not labels.TIME.fullmatch(column.name) or calendar.names_a_part(column)
    cyclic = column.span in calendar.CYCLES and (plain or "index" in column.name)
    named = column.label != "T"  # as often a temperature
    return Clock((column,), column.values, unit or "", named, cyclic)


def _most_orderly(clocks: list[Clock]) -> list[Clock]:
    """The fine before the coarse, and then those in whose order the rows already are."""
    if len(clocks) < 2:
        return clocks
    sizes = {clock: len(np.unique(clock.times)) for clock in clocks}

    def doubt(clock: Clock) -> tuple[bool, bool, bool, int]:
        faulty = any(column.fault for column in clock.columns)
        coarse = sizes[clock] < max(sizes.values()) / 2
        return faulty, coarse, not is_monotone(np.diff(clock.times)), -sizes[clock]

    return sorted(clocks, key=doubt)


def _refuse_unread(column: Column) -> None:
    """A column named "date" that we cannot read may hold the rows in any order."""
    if _says_time(column) and column.kind == "words" and len(column.words) > FEW_SYMBOLS:
        word, row = column.first_word()
        if re.search(r"\d", word):
            advice = f", which is no time that can be read; write it as 2024-01-31, {NO_TIME}"
            raise DataError(f"has {word!r}", column.label, row, advice)
