"""Arrays, DataFrames and trials, as one table of numbers."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from estimators.arrays import Flags, Floats, Integers
from estimators.checks import DataError, listed, no_signal

FEW_SYMBOLS = 10
MOST_SIGNALS = 5_000
DATE = (
    r"\d{4}[-/.]\d\d?([-/.]\d\d?.*)?|\d\d?[-/.]\d\d?[-/.]\d{2,4}.*|\d\d?:\d\d.*|\d{4}-?[QW]\d\d?"
    r"|(\d\d?[- ])?(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[- .]+\d.*"
)


@dataclass(frozen=True, eq=False)
class Recording:
    """Columns as numbers. Words and dates are numbered, and NaN is a missing value."""

    values: Floats  # (m, n), one column a row; never the caller's own array
    labels: tuple[Hashable, ...]
    starts: Integers  # the first row of each trial
    labelled: bool  # whether the labels are the user's own, and not just positions
    words: dict[Hashable, tuple[str, int]] = field(default_factory=dict)  # the first, and its row
    dates: frozenset[Hashable] = frozenset()
    notices: tuple[str, ...] = ()
    origins: Integers | None = None  # where each row was handed over, once rows have moved

    @cached_property
    def unfinished(self) -> Integers:
        """The columns whose sum is not finite, so that only they need a search for gaps."""
        return np.flatnonzero(~np.isfinite(np.einsum("st->s", self.values)))

    def without(self, labels: Sequence[Hashable]) -> "Recording":
        kept = [label not in labels for label in self.labels]
        return replace(
            self,
            values=self.values[kept],
            labels=tuple(label for label in self.labels if label not in labels),
            words={label: word for label, word in self.words.items() if label not in labels},
        )

    def taking(self, rows: Integers) -> "Recording":
        origins = rows if self.origins is None else self.origins[rows]
        return replace(self, values=self.values.take(rows, axis=1), origins=origins)

    def error(self, reason: str, label: Hashable, index: Any, advice: str = "") -> DataError:
        """About the row that now stands at `index`."""
        row = index if self.origins is None else self.origins[index]
        return DataError(reason, label, row, advice)

    def noting(self, notice: str) -> "Recording":
        return replace(self, notices=(*self.notices, notice))


def as_recording(data: Any) -> Recording:
    """Read a table whose rows are time, or a list or 3-D array of such tables, one a trial."""
    several = isinstance(data, list | tuple) and len(data) > 0 and np.ndim(data[0]) == 2
    trials = list(data) if several or getattr(data, "ndim", 0) == 3 else [data]
    trials = [_as_table(trial) for trial in trials]
    _check_shapes(trials)
    starts = np.cumsum([0] + [len(trial) for trial in trials[:-1]])
    labelled = hasattr(trials[0], "columns")
    if all(isinstance(trial, np.ndarray) and trial.dtype.kind in "biuf" for trial in trials):
        values = _transposed(np.concatenate(trials) if len(trials) > 1 else trials[0])
        recording = Recording(values, tuple(range(len(values))), starts, labelled)
    else:
        recording = _from_frames(trials, starts, labelled)
    for column in recording.unfinished:
        if (infinite := np.isinf(recording.values[column])).any():
            raise recording.error("is infinite", recording.labels[column], infinite.argmax())
    return recording


def _as_table(data: Any) -> Any:
    if hasattr(data, "iloc") and data.ndim == 2:
        return data
    if isinstance(data, Mapping) or hasattr(data, "columns") or np.asarray(data).dtype.names:
        import pandas as pd

        return pd.DataFrame(data if not hasattr(data, "columns") else _by_column(data))
    if np.ma.isMaskedArray(data):
        return np.ma.filled(data.astype(float), np.nan)
    return np.asarray(data)


def _by_column(table: Any) -> dict[Hashable, np.ndarray]:
    return {label: np.asarray(table[label]) for label in table.columns}


def _check_shapes(trials: list[Any]) -> None:
    if not trials or trials[0].ndim != 2:
        shape = trials[0].shape if trials else (0,)
        raise ValueError(
            f"the data must be a table with a column for each signal, not of shape {shape}"
        )
    columns = trials[0].shape[1]
    for number, trial in enumerate(trials, start=1):
        if trial.shape[1:] != (columns,):
            raise ValueError(
                f"trial {number} has shape {trial.shape}, but trial 1 has {columns} columns"
            )
    rows = max(map(len, trials))
    if rows < columns:
        raise ValueError(
            f"too few rows: {rows:,} for {columns:,} columns. If the data are transposed, turn "
            "them so that each row is a time or a sample and each column a signal"
        )
    if columns > MOST_SIGNALS:
        raise ValueError(f"the data have {columns:,} columns, and the limit is {MOST_SIGNALS:,}")


def _transposed(table: np.ndarray) -> Floats:
    values = np.empty(table.shape[::-1])
    for start in range(0, len(table), 256):  # in pieces that stay in the cache
        values[:, start : start + 256] = table[start : start + 256].T
    return values


def _from_frames(trials: list[Any], starts: Integers, labelled: bool) -> Recording:
    import pandas as pd

    frames = [pd.DataFrame(trial) for trial in trials]
    columns = frames[0].columns
    if columns.has_duplicates:
        raise ValueError(f"two columns are named {listed(columns[columns.duplicated()].unique())}")
    for number, frame in enumerate(frames, start=1):
        if absent := [label for label in columns if label not in frame.columns]:
            raise ValueError(f"trial {number} has no column {listed(absent)}")
    table = pd.concat(frames, ignore_index=True)
    values = np.empty(table.shape[::-1])
    words, dates = {}, set()
    for out, (label, column) in zip(values, table.items(), strict=True):
        if column.dtype.kind == "c":
            raise no_signal(label, "holds complex numbers")
        if column.dtype.kind in "biuf":
            out[:] = column.to_numpy(dtype=float, na_value=np.nan)
            continue
        text = column.astype("string").str.strip().replace("", pd.NA)
        codes, distinct = pd.factorize(text)
        numbers = pd.to_numeric(distinct, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
        is_word = np.isnan(numbers)
        if column.dtype.kind in "mM" or (is_word.any() and distinct.str.fullmatch(DATE).all()):
            dates.add(label)
        elif is_word.any():
            words[label] = _first_word(label, codes, distinct, is_word)
        out[:] = np.append(np.arange(len(numbers)) if is_word.any() else numbers, np.nan)[codes]
    return Recording(values, tuple(columns.tolist()), starts, labelled, words, frozenset(dates))


def _first_word(label: Hashable, codes: Integers, distinct: Any, is_word: Flags) -> tuple[str, int]:
    """A column's first word and its row, after checking that it is no slip among numbers."""
    rows = np.flatnonzero(np.append(is_word, False)[codes])
    word = distinct[codes[rows[0]]]
    if (~is_word).sum() > FEW_SYMBOLS or (not is_word.all() and len(rows) <= len(codes) / 20):
        raise DataError(f"holds numbers, but has the text {word!r}", label, rows[0])
    return word, rows[0]
