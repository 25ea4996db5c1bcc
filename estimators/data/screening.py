"""Columns that are no signals: clocks, identifiers, remarks, constants and copies."""

from collections.abc import Hashable, Sequence

import numpy as np

from estimators.arrays import Floats
from estimators.checks import no_signal
from estimators.data import calendar, clocks, labels
from estimators.data.columns import FEW_SYMBOLS, Column
from estimators.data.dates import MONTHS, WEEKDAYS
from estimators.data.key_search import numbers_in_disorder
from estimators.data.keys import Keys
from estimators.data.ticks import is_monotone, rises_and_falls
from estimators.data.trials import names_things

FEWEST_VALUES = 10
_CLOCK, _NAME = "counts rows or time, and is no signal", "names rows or trials, and is no signal"
_CONSTANT, _EMPTY, _FIXED = "is constant", "has hardly any values", "is constant in each trial"
# What is said of one such column, and of several.
NO_SIGNALS = {
    _CLOCK: "dates, times and row numbers are not signals",
    _NAME: "names and identifiers are not signals",
    _CONSTANT: "constant or nearly empty columns tell nothing",
    _EMPTY: "constant or nearly empty columns tell nothing",
    _FIXED: "what never changes within a trial is no signal",
}


def reason_to_leave_out(
    column: Column, keys: Keys, in_time: bool, columns: Sequence[Column]
) -> str | None:
    """One of `NO_SIGNALS`, or None for a signal."""
    if column in keys.marks:
        return _NAME
    if column.kind in ("dates", "durations") or (keys.clock and column in keys.clock.columns):
        return _CLOCK
    if _is_idle(column):
        return _EMPTY
    if column.fault:  # for which a signal will be refused
        return _NAME if labels.IDENTIFIER.fullmatch(column.name) else None
    if column.span[0] == column.span[1]:
        return _CONSTANT
    if not labels.SIGNAL.fullmatch(column.name) and _tells_time(column, keys, in_time):
        return _CLOCK
    if _identifies(column, columns, in_time):
        return _NAME
    # Among independent rows, a trait of the subjects is a variable, unless it is another name.
    renames = keys.marks and names_things(column) and len(column.distinct) > (~keys.within).sum()
    return _FIXED if (in_time or renames) and _is_fixed(column, keys) else None


def _is_idle(column: Column) -> bool:
    """Empty, or a sparse column of remarks."""
    if column.fault:
        return bool(labels.REMARK.fullmatch(column.name))
    if column.kind == "numbers" and not np.isnan(column.values[:FEWEST_VALUES].sum()):
        return False
    present, rows = int(np.count_nonzero(~np.isnan(column.values))), len(column.values)
    if column.kind == "words":
        return present < rows / 4 or bool(labels.REMARK.fullmatch(column.name))
    return present < min(FEWEST_VALUES, rows / 4)


def _tells_time(column: Column, keys: Keys, in_time: bool) -> bool:
    if column.kind == "words":
        names = {word[:3].lower() for word in column.words[:100]}
        calendar_words = len(names) > 3 and (names <= set(WEEKDAYS) or names <= set(MONTHS))
        return calendar_words and (in_time or _advances(column.values[keys.rows]))
    weekday = labels.WEEKDAY.fullmatch(column.name)
    if weekday or calendar.names_a_part(column):
        if in_time and weekday:
            return True
        varied = len(column.distinct) > 2 and (np.diff(column.values) < 0).any()
        if (in_time or varied or keys.clock) and _advances(column.values[keys.rows]):
            return True
    timely = in_time and labels.TIME.fullmatch(column.name) and column.label != "T"
    if timely and is_monotone(keys.steps(column.values)):
        return True
    orders = [(column.values, keys.trials)]
    if keys.moved:
        orders.append((column.values[keys.rows], keys.trials[keys.rows]))
    return any(clocks.counts_along(*order, strictly=not in_time) for order in orders)


def _advances(values: Floats) -> bool:
    fewer, more = sorted(rises_and_falls(np.diff(values)))
    return more > 2 * fewer


def _identifies(column: Column, columns: Sequence[Column], in_time: bool) -> bool:
    if labels.TRIAL.fullmatch(column.name) and column.name != "run" and column.whole:
        return True
    if labels.IDENTIFIER.fullmatch(column.name) and column.whole:
        return len(column.distinct) > FEW_SYMBOLS
    named = labels.ROW_NUMBER.fullmatch(column.name) or labels.ENTITY.fullmatch(column.name)
    if named and column.whole and len(column.distinct) == len(column.values):
        return True
    if column.kind == "words":
        return len(column.words) > max(FEW_SYMBOLS, 0.9 * len(column.values))
    if not in_time and _is_serial(column, first=column is columns[0]):
        return True
    if not (numbers_in_disorder(column) and column.whole):
        return False
    ranks = sum(map(numbers_in_disorder, columns[:10]))
    return ranks < max(2, len(columns[:10]) / 2)


def _is_serial(column: Column, first: bool) -> bool:
    """Whole numbers that all differ, and that rise closely or are a first column of long codes."""
    rows, (least, most) = len(column.values), column.span
    if len(column.probe) < min(rows, 128) or rows < 50 or not column.whole:
        return False
    rising = most - least < 10 * rows and (np.diff(column.values) > 0).all()
    equally_long = least >= 1e5 and len(f"{least:.0f}") == len(f"{most:.0f}")
    codes = first and (equally_long or np.median(column.probe) >= 1e6)
    return bool(rising or codes) and len(column.distinct) == rows


def _is_fixed(column: Column, keys: Keys) -> bool:
    first = column.values[keys.rows[:2]]
    return (
        first[0] == first[-1]
        and not keys.within.all()
        and not (np.abs(keys.steps(column.values)) > 0).any()
    )


def check_signals(values: Floats, labels: tuple[Hashable, ...]) -> None:
    """Refuse a constant column, or a copy of another in any units or with renamed symbols."""
    probe = slice(None, None, max(values.shape[1] // 64, 1))
    alike: dict[bytes, list[int]] = {}
    for column, signal in enumerate(values):
        if (signal[probe] == signal[0]).all() and signal.min() == signal.max():
            raise no_signal(labels[column], "is constant")
        earlier = alike.setdefault(_shape(signal[probe]).round(4).tobytes(), [])
        for other in earlier:
            if _is_copy(signal, values[other]):
                raise no_signal(labels[column], f"duplicates column {labels[other]!r}")
        earlier.append(column)


def _is_copy(signal: Floats, other: Floats) -> bool:
    if not np.array_equal(signal == signal[0], other == other[0]):
        return False
    return np.allclose(_shape(signal), _shape(other), rtol=0, atol=1e-9)


def _shape(signal: Floats) -> Floats:
    """What is left of a signal without its units, or without the names of its few symbols."""
    if len(set(signal[:128].tolist())) <= FEW_SYMBOLS:
        distinct, first, codes = np.unique(signal, return_index=True, return_inverse=True)
        if len(distinct) <= min(FEW_SYMBOLS, len(signal) // 2 + 1):
            return first[codes].astype(float)
    shifted = signal - signal[0]
    shifted /= np.abs(shifted).max()
    return shifted * np.sign(shifted[np.flatnonzero(shifted)[0]]) + 0.0
