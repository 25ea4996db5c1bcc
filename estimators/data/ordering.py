"""The ways in which a clock can order the rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from estimators.arrays import Flags, Floats, Integers
from estimators.checks import DataError, as_typed
from estimators.data import calendar, clocks, labels
from estimators.data.clocks import Clock
from estimators.data.columns import NO_TIME, Column, Table
from estimators.data.keys import Keys, numbered
from estimators.data.ticks import is_even, is_monotone, rises_and_falls, tick_of
from estimators.data.trials import may_mark, names_things

FEW_CLASHES = 0.01  # of the rows, as when summer time ends; more mean that a key is missing


class _Sorted(NamedTuple):
    """The rows in the clock's order, with each exact repeat left out."""

    keys: Keys
    repeats: int
    clashes: Flags  # the rows whose time the row before has too

    @property
    def settled(self) -> bool:
        return bool(self.clashes.sum() <= max(1, FEW_CLASHES * len(self.clashes)))


@dataclass(frozen=True)
class Ordering:
    table: Table
    free: list[Column]
    in_time: bool
    insist: bool  # the user named the clock

    def order_by(self, clock: Clock, keys: Keys) -> Keys | None:
        """The rows in its order, or None if it is no clock after all."""
        for column in clock.columns:
            column.check()
        unknown = ~np.isfinite(clock.times)
        if not unknown.any():
            return self._arranged(clock, keys)
        known = np.flatnonzero(~unknown)
        if len(known) > 1 and is_monotone(np.diff(clock.times[known])):
            times = np.interp(np.arange(len(unknown)), known, clock.times[known])
            return self._arranged(replace(clock, times=times), keys)
        lost = unknown & ~self.table.blank_where(clock.times)
        ordered = self._arranged(clock, replace(keys, rows=known)) if lost.mean() < 0.2 else None
        if ordered and lost.any():
            advice = f"; fill it in, {NO_TIME}"
            raise DataError("gives no time", clock.columns[-1].label, lost.argmax(), advice)
        return ordered

    def either_way(self, ordered: Keys, keys: Keys) -> Keys:
        """Of two counters of unknown names, time is the one along which the signals are smooth."""
        assert ordered.clock
        for mark in ordered.marks[len(keys.marks) :]:
            if not names_things(mark) and mark.kind == "numbers":
                turned = keys.marked_by(*ordered.clock.columns)
                swapped = self._sorted(clock := Clock((mark,), mark.values), turned, 1)
                near, far = (self._likeness(k.rows, 1, clock) for k in (ordered, swapped.keys))
                if swapped.settled and far > near + 0.1:
                    return self._arranged(clock, turned) or ordered
        return ordered

    def _arranged(self, clock: Clock, keys: Keys) -> Keys | None:
        keys = replace(keys.grouped(), clock=clock)
        steps = keys.steps(clock.times)
        rises, falls = rises_and_falls(steps)
        sure = self.insist or clock.unit == "date" or self._is_sure(clock, steps)
        if not rises + falls or not (clock.named or self.in_time or steps.all()):
            return None
        if rises == len(steps):
            return keys if sure or self.in_time or is_even(steps) else None

        sign = 1 if rises >= falls else -1
        by_time = self._sorted(clock, keys, sign)
        if not by_time.settled and (finer := self._with_further_key(clock, keys)):
            return finer
        if min(rises, falls) > max(rises, falls) / 2:
            return self._from_disorder(clock, keys, by_time, sign)
        if not (sure or is_even(sign * steps)):
            return None
        if sign < 0 and not sure:
            self._refuse_countdown(clock, steps)
        return self._from_runs(clock, keys, by_time, sign)

    def _from_runs(self, clock: Clock, keys: Keys, by_time: _Sorted, sign: int) -> Keys | None:
        """The clock mostly moves one way: forwards if `sign` is 1, and backwards if it is -1."""
        turns = sign * np.diff(clock.times[keys.rows]) < 0
        if clock.cyclic and turns[keys.within].any():
            return self._arranged(_unwound(clock, keys, sign), keys)
        if by_time.settled and not _interleaves(clock, keys, by_time.keys, sign):
            return _once_each(by_time, keys)
        if not self.in_time and calendar.names_a_part(clock.columns[0]) and clock.unit != "date":
            return None  # such as a car's model year
        if _in_blocks(clock, keys, by_time) and not by_time.settled:
            return self._coarse(clock, keys, sign)
        notice = f"{clock.title} starts again, so each of its runs is a trial."
        return self._arranged(clock, keys.split(turns, sign).noting(notice))

    def _from_disorder(self, clock: Clock, keys: Keys, by_time: _Sorted, sign: int) -> Keys | None:
        """The clock jumps about, so it must be a date, or keep to a grid once it is sorted."""
        known = self.insist or clock.unit == "date"
        if by_time.settled and (known or is_even(by_time.keys.steps(clock.times))):
            return _once_each(by_time, keys)
        if known and _in_blocks(clock, keys, by_time):
            return self._coarse(clock, keys, sign)
        if known:
            raise self._unsettled(clock, by_time.keys.rows[by_time.clashes.argmax()])
        column = clock.columns[0]
        if self.in_time and by_time.settled and labels.TIME.fullmatch(column.name) and clock.named:
            before, after = (self._likeness(k.rows, 1, clock) for k in (keys, by_time.keys))
            if after > max(0.15, 2 * abs(before)):
                raise may_be_clock(column, "puts the rows in an order that fits them better")
        return None

    def _likeness(self, rows: Integers, lag: int, clock: Clock) -> float:
        """The measurements' mean correlation with themselves, so many of these rows apart."""
        measured = [c for c in self.free if c.kind == "numbers" and not (c.whole or c.in_index)]
        signals = [c.values[rows[:20_000]] for c in measured if c not in clock.columns]
        likeness = []
        for signal in (signal for signal in signals if np.isfinite(signal).sum() > lag):
            centred = np.where(np.isfinite(signal), signal - signal[np.isfinite(signal)].mean(), 0)
            likeness.append(centred[lag:] @ centred[:-lag] / (centred @ centred or 1))
        return float(np.mean(likeness or 0))

    def _is_sure(self, clock: Clock, steps: Floats) -> bool:
        """A column named "time" may be a reaction time, but then it does not keep rising."""
        column = clock.columns[0]
        exactly = labels.TIME.fullmatch(column.name) or calendar.looks_like_years(column)
        fewer, more = sorted(rises_and_falls(steps))
        spelt = column.kind == "durations" or len(clock.columns) > 1
        return clock.named and bool(exactly or spelt) and fewer <= more / 10

    def _sorted(self, clock: Clock, keys: Keys, sign: int) -> _Sorted:
        rows = keys.rows[::sign]
        ordered = replace(keys, rows=rows[np.lexsort((clock.times[rows], keys.trials[rows]))])
        tied = np.append(False, ordered.within & (np.diff(clock.times[ordered.rows]) == 0))
        alike = np.flatnonzero(tied)
        for column in self.table.contents:
            if len(alike):
                one, other = (column.values[ordered.rows[alike - k]] for k in (0, 1))
                alike = alike[(one == other) | (np.isnan(one) & np.isnan(other))]
        ordered = replace(ordered, rows=np.delete(ordered.rows, alike))
        return _Sorted(ordered, len(alike), np.delete(tied, alike))

    def _with_further_key(self, clock: Clock, keys: Keys) -> Keys | None:
        """Where times repeat: the column that tells those rows apart, as a firm or an hour does."""
        others = [column for column in self.free if column not in (*clock.columns, *keys.marks)]
        possible = [column for column in others if may_mark(column, self.table)]
        possible.sort(key=lambda c: (not names_things(c), len(c.distinct)))
        singles = [(column,) for column in possible]
        for marks in (*singles, *combinations(possible[:5], 2)):
            if len(others) > len(marks) and self._tells_apart(marks, clock, keys):
                return self._arranged(clock, keys.marked_by(*sorted(marks, key=others.index)))
        if clock.named and (rest := [column for column in others if clocks.is_named_time(column)]):
            for finer in clocks.possible_clocks(rest, keys.trials):
                days = replace(keys, trials=numbered(keys.trials, clock.times))
                for within in (keys, days):
                    if self._runs_once(finer, within) and (found := self._arranged(finer, within)):
                        return found
        return None

    def _runs_once(self, clock: Clock, keys: Keys) -> bool:
        """Whether it tells the rows of each trial apart, and is no measurement by chance."""
        steps = keys.grouped().steps(clock.times)
        return bool(len(steps)) and bool((steps > 0).all() or (steps < 0).all())

    def _tells_apart(self, marks: Sequence[Column], clock: Clock, keys: Keys) -> bool:
        earliest = keys.rows[np.argsort(clock.times[keys.rows], kind="stable")[:1000]]
        cells = np.stack([keys.trials, clock.times, *(column.values for column in marks)])
        if np.unique(cells[:, earliest], axis=1).shape[1] < len(earliest) / 2.5:
            return False  # a quick look, with room for rows that are merely repeated
        ordered, _, clashes = self._sorted(clock, keys.marked_by(*marks), 1)
        steps = ordered.steps(clock.times)
        if clashes.mean() > FEW_CLASHES or len(steps) < len(ordered.rows) / 2:
            return False
        return all(map(names_things, marks)) or is_even(steps)

    def _coarse(self, clock: Clock, keys: Keys, sign: int) -> Keys:
        """Rows that share a time keep their order, as under a clock that counts whole seconds."""
        rows = keys.rows[::sign]
        rows = rows[np.lexsort((clock.times[rows], keys.trials[rows]))]
        sharing = round(len(rows) / (np.count_nonzero(np.diff(clock.times[rows])) + 1))
        if self.in_time and sharing > 1:
            near, far = (self._likeness(rows, lag, clock) for lag in (1, sharing))
            if far > max(0.15, 2 * abs(near)):  # the rows of one time are different subjects
                raise self._unsettled(clock, rows[1])
        if not np.array_equal(rows, keys.rows):
            keys = keys.noting(f"Put the rows in the order of {clock.title}.")
        notice = f"Rows share their time in {clock.title}, and were taken to follow one another."
        return replace(keys, rows=rows).noting(notice)

    def _refuse_countdown(self, clock: Clock, steps: Floats) -> None:
        """What falls evenly may be the time of a table with the newest row first, or a ramp."""
        column = clock.columns[0]
        timely = column is self.free[0] or not column.name or (clock.named and column.label != "T")
        if not (timely or np.median(steps) == -1):
            raise may_be_clock(column, "falls evenly")

    def _unsettled(self, clock: Clock, row: int) -> DataError:
        advice = (
            ", and no column tells such rows apart; name the column of the trials (--trial) or of "
            f"the signals (--long), {NO_TIME}"
        )
        return DataError("repeats a time", clock.columns[0].label, row, advice)


def _in_blocks(clock: Clock, keys: Keys, by_time: _Sorted) -> bool:
    """Whether the rows of each time stand together."""
    changes = [np.count_nonzero(order.steps(clock.times)) for order in (keys, by_time.keys)]
    return bool(changes[0] == changes[1])


def _once_each(by_time: _Sorted, before: Keys) -> Keys:
    """The sorted rows, with word of what was done to them."""
    ordered, repeats, clashes = by_time
    assert ordered.clock
    title = ordered.clock.title
    if (before.steps(ordered.clock.times) < 0).any():
        ordered = ordered.noting(f"Put the rows in the order of {title}.")
    else:  # so the trials keep the order in which they came
        first = np.unique(before.trials, return_index=True, return_inverse=True)
        order = first[1][first[2]][ordered.rows].argsort(kind="stable")
        ordered, clashes = replace(ordered, rows=ordered.rows[order]), clashes[order]
    if repeats:
        ordered = ordered.noting(f"Counted once {repeats:,} row(s) that repeat another exactly.")
    if clashes.any():
        clashes = clashes | np.roll(clashes, -1)
        notice = f"Left out {clashes.sum():,} rows that differ, but share their time in {title}."
        ordered = replace(ordered, rows=ordered.rows[~clashes]).noting(notice)
    return ordered


def _interleaves(clock: Clock, keys: Keys, ordered: Keys, sign: int) -> bool:
    """Whether sorting would shuffle trials together whose times differ only by their jitter."""
    steps, after = sign * keys.steps(clock.times), ordered.steps(clock.times)
    if clock.unit == "date" or not (steps < 0).any():
        return False
    return tick_of(after[after > 0]) < 0.6 * tick_of(steps[steps > 0])


def _unwound(clock: Clock, keys: Keys, sign: int) -> Clock:
    """Going round from the last value to the first is one more step; any other turn is kept."""
    steps = np.diff(clock.times[keys.rows])
    tick = tick_of(np.abs(steps[sign * steps > 0]))
    span = np.ptp(clock.times[keys.rows])
    period = 86_400 if clock.unit == "s" and span <= 86_400 else span + tick
    turns = keys.within & (sign * steps < -0.85 * (period - tick))
    times = clock.times.copy()
    times[keys.rows[1:]] += np.where(turns, sign * tick - steps, 0).cumsum()
    return replace(clock, times=times, cyclic=False)


def may_be_clock(column: Column, reason: str) -> DataError:
    typed = as_typed(column.label)
    advice = f"; if it is the clock, say --time {typed}, and otherwise --drop {typed}"
    return DataError(reason, column.label, None, advice)
