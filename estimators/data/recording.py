"""Signals as one table of numbers, with their rows in time order."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from estimators.arrays import Floats, Integers
from estimators.checks import DataError
from estimators.data.columns import Column, as_table
from estimators.data.layout import Layout
from estimators.data.ticks import Tick


@dataclass(frozen=True, eq=False)
class Recording:
    """Words are numbered, and NaN is a missing value."""

    values: Floats  # (m, n), one signal a row; never the caller's own array
    labels: tuple[Hashable, ...]
    starts: Integers  # the first row of each trial, and the first after each gap
    words: dict[Hashable, tuple[str, int]] = field(default_factory=dict)  # the first, and its row
    notices: tuple[str, ...] = ()
    origins: Integers | None = None  # where each row was handed over; -1 if in several places
    trials: Integers | None = None  # each row's trial, from 0
    steps: Integers | None = None  # each row's place in time, counting the rows that are absent
    tick: Tick | None = None
    from_events: bool = False  # whether the values count spikes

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
        return replace(
            self,
            values=self.values.take(rows, axis=1),
            origins=rows if self.origins is None else self.origins[rows],
            trials=None if self.trials is None else self.trials[rows],
            steps=None if self.steps is None else self.steps[rows],
        )

    def error(self, reason: str, label: Hashable, index: Any, advice: str = "") -> DataError:
        """About the row that now stands at `index`."""
        row = index if self.origins is None else self.origins[index]
        return DataError(reason, label, None if row < 0 else row, advice)

    def noting(self, notice: str) -> "Recording":
        return replace(self, notices=(*self.notices, notice))


def recording_of(
    signals: Sequence[Column], rows: Integers, matrix: Floats | None = None, **more: Any
) -> Recording:
    """These rows of the signals. `matrix` spares the copy if it holds just that."""
    whole = len(rows) == len(signals[0].values) and not (np.diff(rows) < 0).any()
    in_place = [c.label for c in signals if c.values.base is matrix]
    if matrix is None or not whole or in_place != list(range(len(matrix))):
        matrix = np.empty((len(signals), len(rows)))
        for out, column in zip(matrix, signals, strict=True):
            out[:] = column.values if whole else column.values[rows]
    words = {column.label: column.first_word() for column in signals if column.kind == "words"}
    return Recording(matrix, tuple(column.label for column in signals), words=words, **more)


def as_recording(data: Any) -> Recording:
    """Every column of a table as a signal, with the rows as they stand."""
    table = as_table(data, Layout())
    columns = [column for column in table.columns if not column.in_index]
    for column in columns:
        column.check()
    return recording_of(columns, np.arange(len(table.parts)), starts=np.zeros(1, int))
