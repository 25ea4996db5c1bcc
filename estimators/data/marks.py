"""Numbers that stand for no value, such as -999."""

import math
import re
from dataclasses import replace

import numpy as np

from estimators.arrays import Floats
from estimators.checks import DataError
from estimators.data.columns import FEW_SYMBOLS, Column
from estimators.data.layout import Layout

_LIMITS = (32_767, 32_768, 65_535, 2**31 - 1, 2**31)  # of the integers that loggers keep
MOST_MARKS = 3  # at one end of a column


def without_marks(column: Column, layout: Layout) -> tuple[Column, list[float]]:
    """With NaN for the marks that the user names, and for those found, which are also returned."""
    if column.kind != "numbers":
        return column, []
    for mark in layout.marks[0]:
        with np.errstate(over="ignore"):
            column = _blanked(column, [mark, float(np.float32(mark))])
    found = [] if layout.keep_extremes else [*_marks_at(column, 1), *_marks_at(column, -1)]
    return _blanked(column, found), found


def _blanked(column: Column, marks: list[float]) -> Column:
    if not marks or not (marked := np.isin(column.values, marks)).any():
        return column
    return replace(column, values=np.where(marked, np.nan, column.values))


def _marks_at(column: Column, sign: int) -> list[float]:
    """Exact numbers far outside all others, at the low end (1) or the high end (-1)."""
    end = column.span[sign < 0]
    if math.isnan(end) or not (_is_customary(end) or _stands_apart(end, column.probe)):
        return []
    distinct, counts = np.unique(sign * column.values[~np.isnan(column.values)], return_counts=True)
    for count in range(min(MOST_MARKS, len(distinct) - 2), 0, -1):
        outer, rest = (sign * distinct[:count]).tolist(), distinct[count:]
        distance, width = rest[0] - distinct[count - 1], rest[-1] - rest[0]
        if all(map(_is_customary, outer)):
            plain = all(n > 1 or abs(mark) >= 999 for mark, n in zip(outer, counts, strict=False))
            if plain and _is_far(sign * outer[-1], rest, sign):
                return outer
        elif count == 1 and counts[0] > 1 and len(rest) > FEW_SYMBOLS and distance > width:
            typed = f"{'=' if 'e' in f'{end:.10g}' else ' '}{end:.10g}"
            advice = (
                f", and {counts[0]:,} times in all, far from its other values; if that means no "
                f"value, say --missing{typed}, and otherwise --keep-extremes"
            )
            raise DataError(
                f"has {end:.10g}", column.label, np.argmax(column.values == end), advice
            )
    return []


def _is_far(mark: float, rest: Floats, sign: int) -> bool:
    """A clipped sensor has values close to its limit. `mark` lies below the sorted `rest`."""
    distance = rest[0] - mark
    if len(rest) <= FEW_SYMBOLS:  # 99 may be a symbol like any other
        return bool(
            (abs(mark) >= 999 or sign * mark <= -99) and distance > 10 * (rest[-1] - rest[0])
        )
    if sign > 0 and mark < 0 <= rest[0]:
        return True
    bulk = rest[-1 - MOST_MARKS] - rest[0]  # without the marks at the other end
    return bool(distance > max(3 * (rest[4] - rest[0]), bulk / 10))


def _stands_apart(end: float, probe: Floats) -> bool:
    """Whether the sorted `probe` lies further from this end than it is wide."""
    if len(probe) <= FEW_SYMBOLS // 2:
        return False
    low, high = probe[int(probe[0] == end)], probe[-1 - int(probe[-1] == end)]
    return bool(max(low - end, end - high) > high - low)


def _is_customary(value: float) -> bool:
    """Such as -999, 99.9, 8888, -200, 1e20, or the -999.25 of well logs."""
    if abs(value) >= 1e15 or abs(value) in _LIMITS or value == -999.25:
        return True
    if abs(value) < 9:
        return False
    digits = f"{abs(value):.6e}".partition("e")[0].replace(".", "").rstrip("0")
    repeated = re.fullmatch(r"9{2,}[78]?|8{3,}|7{3,}", digits)
    return bool(repeated) or (value < 0 and len(digits) == 1)
