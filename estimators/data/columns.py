"""A table's columns as numbers, before it is known which of them are signals."""

import math
import re
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import starmap
from typing import Any, Literal

import numpy as np

from estimators.arrays import Flags, Floats, Integers
from estimators.checks import DataError, as_typed, listed, no_signal
from estimators.data import dates
from estimators.data.forms import as_tables
from estimators.data.labels import ROW_NUMBER, plain_name
from estimators.data.layout import Layout

FEW_SYMBOLS = 10
MOST_SIGNALS = 5_000
_QUANTITY = re.compile(r"[^\w#]?[-+]?(\d*[.,]\d+ ?\D{0,6}|\d+ \D{1,6})")
NO_TIME = "or take the rows as they stand (--no-time)"


@dataclass(frozen=True, eq=False)
class Column:
    """Words are numbered, dates and durations are seconds, and NaN is a missing value."""

    label: Hashable
    values: Floats = field(repr=False)  # may be the caller's own: do not write
    kind: Literal["numbers", "words", "dates", "durations"] = "numbers"
    words: Any = field(default=None, repr=False)  # the text of each number
    fault: DataError | None = None  # which matters only if the column is used
    in_index: bool = False

    @cached_property
    def name(self) -> str:
        return plain_name(self.label)

    @cached_property
    def span(self) -> tuple[float, float]:
        """The least and the greatest value, and NaN if there is none."""
        return float(np.fmin.reduce(self.values)), float(np.fmax.reduce(self.values))

    @cached_property
    def probe(self) -> Floats:
        """The distinct values of a few rows, spread over the table."""
        some = self.values[:: max(len(self.values) // 256, 1) | 1]
        return np.unique(some[~np.isnan(some)])

    @cached_property
    def distinct(self) -> Floats:
        return np.unique(self.values[~np.isnan(self.values)])

    @cached_property
    def whole(self) -> bool:
        """Whether it could name things, by words or by whole numbers."""
        if self.kind != "numbers" or not np.isfinite(self.span).all():
            return self.kind == "words"
        return not (self.probe % 1).any() and not (self.distinct % 1).any()

    def check(self) -> None:
        """For a column whose values are to be used."""
        if self.fault:
            raise self.fault

    def texts(self, values: Floats) -> list[Any]:
        """These values of a whole column as labels."""
        numbers = values.astype(np.int64)
        return (numbers if self.words is None else self.words[numbers]).tolist()

    def first_word(self) -> tuple[str, int]:
        """And its row."""
        row = int(np.argmin(np.isnan(self.values)))
        return self.words[int(self.values[row])], row


@dataclass(frozen=True, eq=False)
class Table:
    columns: list[Column]
    parts: Integers  # for each row, which of the tables handed over it came from
    matrix: Floats | None = None  # all the columns, if they are the rows of one array of our own

    @cached_property
    def labels(self) -> list[Hashable]:
        return [column.label for column in self.columns]

    @cached_property
    def _by_label(self) -> dict[Hashable, Column]:
        return dict(zip(self.labels, self.columns, strict=True))

    def __getitem__(self, label: Hashable) -> Column:
        return self._by_label[label]

    @property
    def contents(self) -> list[Column]:
        """Without what only numbers the rows."""
        return [c for c in self.columns if not (c.in_index or ROW_NUMBER.fullmatch(c.name))]

    def blank_where(self, values: Floats) -> Flags:
        """The rows with nothing in them, of those where `values` has nothing."""
        blank = np.isnan(values)
        for column in self.contents if blank.any() else ():
            blank &= np.isnan(column.values)
        return blank


def as_table(data: Any, layout: Layout) -> Table:
    tables = as_tables(data, layout.axes)
    _check_shapes(tables, turned=layout.axes is not None)
    parts = np.repeat(np.arange(len(tables)), [len(table) for table in tables])
    if all(isinstance(table, np.ndarray) and table.dtype.kind in "biuf" for table in tables):
        matrix = _transposed(np.concatenate(tables) if len(tables) > 1 else tables[0])
        columns: Iterable[Column] = starmap(Column, enumerate(matrix))
    else:
        matrix, columns = None, _from_frames(tables, layout)
    return Table([_finite(column, layout) for column in columns], parts, matrix)


def _finite(column: Column, layout: Layout) -> Column:
    if not any(map(math.isinf, column.span)):
        return column
    infinite = np.isinf(column.values)
    fault = None
    for row in np.flatnonzero(infinite & ~np.isin(column.values, layout.marks[0]))[:1]:
        advice = f"; if that means no value, say --missing={column.values[row]}"
        fault = DataError("is infinite", column.label, row, advice)
    return replace(column, values=np.where(infinite, np.nan, column.values), fault=fault)


def _check_shapes(tables: list[Any], turned: bool) -> None:
    columns = tables[0].shape[1] if tables else 0
    for number, table in enumerate(tables, start=1):
        if table.shape[1] != columns:
            raise ValueError(
                f"trial {number} has shape {table.shape}, but trial 1 has {columns} columns"
            )
    rows = (sum if turned else max)([0, *map(len, tables)])
    if rows < max(columns, 1):
        raise ValueError(
            f"too few rows: {rows:,} for {columns:,} columns. If the data are transposed, so that "
            "each row is a signal, say --axes signal,time"
        )


def _transposed(table: np.ndarray) -> Floats:
    values = np.empty(table.shape[::-1])
    for start in range(0, len(table), 256):  # in pieces that stay in the cache
        values[:, start : start + 256] = table[start : start + 256].T
    return values


def _from_frames(tables: list[Any], layout: Layout) -> Iterator[Column]:
    import pandas as pd

    frames = [pd.DataFrame(table) for table in tables]
    labels = frames[0].columns
    if labels.has_duplicates:
        raise ValueError(f"two columns are named {listed(labels[labels.duplicated()].unique())}")
    for number, frame in enumerate(frames, start=1):
        if absent := [label for label in labels if label not in frame.columns]:
            raise ValueError(f"trial {number} has no column {listed(absent)}")
    table = pd.concat(frames) if frames[1:] else frames[0]
    if not all(isinstance(f.index, pd.RangeIndex) and f.index.name is None for f in frames):
        for level, name in enumerate(table.index.names):
            label = name if name is not None else f"level {level}" if level else "index"
            if label not in table.columns.tolist():
                cells = pd.Series(table.index.get_level_values(level))
                yield Column(label, *_as_numbers(label, cells, layout), in_index=True)  # type: ignore[misc]
    for label, (_, cells) in zip(table.columns.tolist(), table.items(), strict=True):
        yield Column(label, *_as_numbers(label, cells, layout))


def _as_numbers(label: Hashable, cells: Any, layout: Layout) -> tuple[Any, ...]:
    """A column's values, kind, words and fault."""
    import pandas as pd

    if isinstance(cells.dtype, pd.PeriodDtype):
        cells = cells.dt.to_timestamp()
    if cells.dtype.kind in "biuf":
        return (np.ascontiguousarray(cells.to_numpy(dtype=float, na_value=np.nan)),)
    if cells.dtype.kind in "mM":
        return dates.stamp_seconds(cells), "dates" if cells.dtype.kind == "M" else "durations"
    if cells.dtype.kind == "c":
        return np.zeros(len(cells)), "numbers", None, no_signal(label, "holds complex numbers")
    text = cells.astype("string").str.strip()
    codes, distinct = pd.factorize(text.mask(text.isin(["", *layout.marks[1]])))
    head = distinct[:20].tolist()
    if 2 * sum(map(dates.looks_like_time, head)) > len(head):
        return _as_times(label, codes, pd.Series(distinct), layout.dates)
    numbers = pd.to_numeric(distinct, errors="coerce").to_numpy(float, na_value=np.nan, copy=True)
    is_word = np.isnan(numbers)
    numbers[~is_word] = distinct[~is_word].to_numpy(object).astype(float)  # to the last digit
    rows = np.flatnonzero(np.append(is_word, False)[codes])
    if len(rows) and _are_names(distinct, numbers, len(rows) / (codes >= 0).sum()):
        return np.where(codes < 0, np.nan, codes), "words", distinct.to_numpy(object)
    fault = None
    for row in rows[:1]:
        word = distinct[codes[row]]
        advice = f"; if that means no value, say --missing {as_typed(word)}"
        if re.search(r"\d", word):
            advice = f"; write plain numbers, or leave the column out (--drop {as_typed(label)})"
        fault = DataError(f"holds numbers, but has the text {word!r}", label, row, advice)
    return np.append(numbers, np.nan)[codes], "numbers", None, fault


def _are_names(distinct: Any, numbers: Floats, worded_rows: float) -> bool:
    """Or else the column holds measurements: with a slip, a mark, or a unit as in 12.3K."""
    words = np.isnan(numbers).sum()
    if words == len(numbers):
        return words <= FEW_SYMBOLS or not all(map(_QUANTITY.fullmatch, distinct[:20]))
    few_numbers = len(numbers) - words <= FEW_SYMBOLS and (numbers % 1 > 0).sum() <= words
    return bool(few_numbers and worded_rows > 0.05)


def _as_times(label: Hashable, codes: Integers, text: Any, order: str | None) -> tuple[Any, ...]:
    fault = None
    try:
        seconds, dated = dates.read_times(text, order)
    except dates.AmbiguousDates as error:
        seconds, dated = np.zeros(len(text)), True
        advice = (
            ", where day and month can be swapped to another order of the rows; say --dates dmy "
            f"or --dates mdy, name another clock (--time), {NO_TIME}"
        )
        fault = DataError(f"has dates such as {error.args[0]!r}", label, None, advice)
    for bad in np.flatnonzero(np.isnan(seconds))[:1]:
        advice = f", which is no time like the others; mend it, {NO_TIME}"
        fault = DataError(f"has {text[bad]!r}", label, np.argmax(codes == bad), advice)
    return np.append(seconds, np.nan)[codes], "dates" if dated else "durations", None, fault
