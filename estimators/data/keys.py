"""A table's keys: its clock, and what tells its trials apart. They put the rows in order."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from estimators.arrays import Flags, Floats, Integers
from estimators.data.clocks import Clock
from estimators.data.columns import Column


@dataclass(frozen=True, eq=False)
class Keys:
    rows: Integers  # the table's rows: trial by trial, and in time order
    trials: Integers  # for each of the table's rows
    marks: tuple[Column, ...] = ()  # the columns that tell trials apart
    clock: Clock | None = None
    notices: tuple[str, ...] = ()

    def marked_by(self, *columns: Column) -> "Keys":
        trials = self.trials
        for column in columns:
            trials = numbered(trials, _sortable(column))
        return replace(self, trials=trials, marks=(*self.marks, *columns))

    def grouped(self) -> "Keys":
        """With each trial's rows together, and the trials as they first come."""
        _, first, codes = np.unique(self.trials[self.rows], return_index=True, return_inverse=True)
        return replace(self, rows=self.rows[first[codes].argsort(kind="stable")])

    def split(self, begins: Flags, sign: int = 1) -> "Keys":
        """With a new trial at each step from one row to the next where `begins` is true."""
        trials = np.zeros_like(self.trials)
        trials[self.rows[1:]] = sign * (begins | ~self.within).cumsum()
        return replace(self, trials=trials)

    @cached_property
    def moved(self) -> bool:
        return len(self.rows) < len(self.trials) or bool((np.diff(self.rows) < 0).any())

    @cached_property
    def within(self) -> Flags:
        """For each step from one row to the next, whether it stays in its trial."""
        return np.diff(self.trials[self.rows]) == 0

    def steps(self, times: Floats) -> Floats:
        return np.diff(times[self.rows])[self.within]

    def noting(self, notice: str) -> "Keys":
        return replace(self, notices=(*self.notices, notice))


def numbered(trials: Integers, values: Floats) -> Integers:
    """One number for each pair of a trial and a value, rising with both."""
    distinct, codes = np.unique(values, return_inverse=True)
    return np.unique_inverse(trials * len(distinct) + codes).inverse_indices


def _sortable(column: Column) -> Floats:
    """Its values, with words in the order F1, F2, F10, and an empty row in the trial above it."""
    known = ~np.isnan(column.values)
    source = np.where(known, np.arange(len(known)), known.argmax())
    values = column.values[np.maximum.accumulate(source)]
    if column.kind != "words":
        return values
    padded = [re.sub(r"\d+", lambda digits: digits[0].zfill(20), word) for word in column.words]
    return np.argsort(padded, kind="stable").argsort()[values.astype(int)].astype(float)
