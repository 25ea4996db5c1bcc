"""A table's keys: its clock, and what tells its trials apart. They put the rows in order."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from estimators.arrays import Flags, Floats, Integers
from estimators.checks import DataError, as_typed
from estimators.data import calendar, clocks, labels
from estimators.data.clocks import Clock
from estimators.data.columns import NO_TIME, Column, Table
from estimators.data.layout import Layout
from estimators.data.ticks import is_even, is_monotone, rises_and_falls, tick_of

FEW_CLASHES = 0.01  # of the rows, as when summer time ends; more mean that a key is missing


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


def find_keys(table: Table, layout: Layout, kept: Sequence[Column], *, in_time: bool) -> Keys:
    """`kept` are columns that must not be taken for keys."""
    names = labels.named(layout.trial, table.labels, "trial column")
    names += labels.named(layout.long, table.labels)[:1]
    given = [table[name] for name in names]
    free = [column for column in table.columns if column not in (*given, *kept)]
    keys = _marked(table, given, free, in_time=in_time, long=layout.long is not None)
    free = [column for column in free if column not in keys.marks]
    if layout.time is False or not free:
        return _in_file_order(keys)
    search = _Search(table, free, in_time, insist=layout.time is not None)
    if layout.time is not None:
        named = [table[name] for name in labels.named(layout.time, table.labels, "clock column")]
        return search.order_by(clocks.given_clock(named, free), keys) or _in_file_order(keys)
    try:
        for clock in clocks.possible_clocks(free, keys.trials):
            if ordered := search.order_by(clock, keys):
                return ordered
        if in_time:
            _refuse_other_order(free, keys)
    except DataError as error:  # which is no fault where the order or that column does not matter
        if in_time and error.column not in labels.spelt_out(layout.drop, table.labels):
            raise
        return find_keys(table, layout, [*kept, table[error.column]], in_time=in_time)
    return _by_row_numbers(free, _in_file_order(keys))


def numbered(trials: Integers, values: Floats) -> Integers:
    """One number for each pair of a trial and a value, rising with both."""
    distinct, codes = np.unique(values, return_inverse=True)
    return np.unique_inverse(trials * len(distinct) + codes).inverse_indices


def _marked(
    table: Table, given: list[Column], free: list[Column], *, in_time: bool, long: bool
) -> Keys:
    keys = Keys(np.arange(len(table.parts)), table.parts)
    found = [column for column in free if _marks_trials(column, table.parts, in_time, long)]
    found.sort(key=lambda column: np.count_nonzero(np.diff(column.values)))
    for column in (*given, *found):
        if column.fault:
            raise column.fault
        for row in np.flatnonzero(np.isnan(column.values) & ~_blank(table, column.values))[:1]:
            raise DataError("marks the trials, but is empty", column.label, row)
        finer = keys.marked_by(column)
        if column in given or long or finer.trials.max() < len(keys.rows) / 2:
            keys = finer
    return keys


def _marks_trials(column: Column, parts: Integers, in_time: bool, long: bool) -> bool:
    """By its name, and by staying put or taking turns. A "run" that is on or off is a signal."""
    identifies, entity = (p.fullmatch(column.name) for p in (labels.IDENTIFIER, labels.ENTITY))
    if not (entity or column.kind == "words") or column.kind in ("dates", "durations"):
        return False
    values = column.values[known := ~np.isnan(column.values)]
    stretches, distinct = int(np.count_nonzero(np.diff(values))) + 1, len(column.distinct)
    if distinct > len(values) / 2 or (column.name == "epoch" and column.span[0] > 3e8):
        return False
    if labels.TRIAL.fullmatch(column.name) or (long and entity):
        on_or_off = column.name == "run" and stretches > distinct and distinct < 3
        return not on_or_off and (stretches <= len(values) / 2 or stretches > 0.9 * len(values))
    if distinct < 2 or not known.all() or calendar.names_a_part(column):
        return False
    if not (in_time or identifies):  # among independent rows, a country is a variable
        return False
    in_turn = entity and np.array_equal(values[distinct:], values[:-distinct])
    return bool(in_turn or (stretches == distinct and distinct <= len(values) / 4))


def _in_file_order(keys: Keys) -> Keys:
    """With no clock, a trial lasts until its mark changes, unless the marks take turns."""
    if not keys.marks:
        return keys
    return keys.grouped() if keys.within.mean() < 0.5 else keys.split(~keys.within)


@dataclass(frozen=True)
class _Search:
    """Tries the ways in which a clock can order the rows."""

    table: Table
    free: list[Column]
    in_time: bool
    insist: bool  # the user named the clock

    def order_by(self, clock: Clock, keys: Keys) -> Keys | None:
        for fault in filter(None, (column.fault for column in clock.columns)):
            raise fault
        unknown = ~np.isfinite(clock.times)
        if not unknown.any():
            return self._arranged(clock, keys)
        known = np.flatnonzero(~unknown)
        if len(known) > 1 and is_monotone(np.diff(clock.times[known])):
            times = np.interp(np.arange(len(unknown)), known, clock.times[known])
            return self._arranged(replace(clock, times=times), keys)
        lost = unknown & ~_blank(self.table, clock.times)
        ordered = self._arranged(clock, replace(keys, rows=known)) if lost.mean() < 0.2 else None
        if ordered and lost.any():
            advice = f"; fill it in, {NO_TIME}"
            raise DataError("gives no time", clock.columns[-1].label, lost.argmax(), advice)
        return ordered

    def _arranged(self, clock: Clock, keys: Keys) -> Keys | None:
        keys = replace(keys.grouped(), clock=clock)
        steps = keys.steps(clock.times)
        rises, falls = rises_and_falls(steps)
        sure = self.insist or clock.unit == "date" or self._is_sure(clock, steps)
        if not rises + falls or (not (clock.named or self.in_time) and not steps.all()):
            return None
        if rises == len(steps):
            return keys if sure or self.in_time or is_even(steps) else None
        sign = 1 if rises >= falls else -1
        in_runs = min(rises, falls) <= max(rises, falls) / 2
        ordered, repeats, clashes = self._sorted(clock, keys, sign)
        settled = clashes.sum() <= max(1, FEW_CLASHES * len(ordered.rows))
        if not settled and (finer := self._with_further_key(clock, keys)):
            return finer
        even = is_even(ordered.steps(clock.times))
        if not (sure or (is_even(sign * steps) if in_runs else even)):
            return None
        if sign < 0 and not sure and in_runs:
            self._refuse_countdown(clock, steps)
        if in_runs and rises and falls and clock.cyclic:
            return self._arranged(_unwound(clock, keys, sign), keys)
        if settled and not (in_runs and _interleaves(clock, keys, ordered, sign)):
            trusted = in_runs or even or self.insist or clock.unit == "date"
            return _once_each(ordered, repeats, clashes, sign, keys) if trusted else None
        if not self.in_time and (calendar.names_a_part(clock.columns[0]) and clock.unit != "date"):
            return None  # such as a car's model year
        if rises + falls == np.count_nonzero(ordered.steps(clock.times)) and not settled:
            return self._coarse(clock, keys, sign)
        if in_runs and rises and falls:
            restarts = keys.split(sign * np.diff(clock.times[keys.rows]) < 0, sign)
            notice = f"{clock.title} starts again, so each of its runs is a trial."
            return self._arranged(clock, restarts.noting(notice))
        if clock.unit == "date" or self.insist:
            raise self._unsettled(clock, ordered.rows[clashes.argmax()])
        return None

    def _is_sure(self, clock: Clock, steps: Floats) -> bool:
        """A column named "time" may be a reaction time, but then it does not keep rising."""
        column = clock.columns[0]
        exactly = labels.TIME.fullmatch(column.name) or calendar.looks_like_years(column)
        fewer, more = sorted(rises_and_falls(steps))
        spelt = column.kind == "durations" or len(clock.columns) > 1
        return clock.named and bool(exactly or spelt) and fewer <= more / 10

    def _sorted(self, clock: Clock, keys: Keys, sign: int) -> tuple[Keys, int, Flags]:
        """In time order, with exact repeats counted and left out; and rows whose time is taken."""
        rows = keys.rows[::sign]
        ordered = replace(keys, rows=rows[np.lexsort((clock.times[rows], keys.trials[rows]))])
        tied = np.append(False, ordered.within & (np.diff(clock.times[ordered.rows]) == 0))
        alike = np.flatnonzero(tied)
        for column in self.table.columns:
            if len(alike) and not (column.in_index or labels.ROW_NUMBER.fullmatch(column.name)):
                one, other = (column.values[ordered.rows[alike - k]] for k in (0, 1))
                alike = alike[(one == other) | (np.isnan(one) & np.isnan(other))]
        ordered = replace(ordered, rows=np.delete(ordered.rows, alike))
        return ordered, len(alike), np.delete(tied, alike)

    def _with_further_key(self, clock: Clock, keys: Keys) -> Keys | None:
        """Where times repeat: the column that tells those rows apart, as a firm or an hour does."""
        others = [column for column in self.free if column not in (*clock.columns, *keys.marks)]
        possible = [column for column in others if _may_mark(column, self.table)]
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
        signals = [c for c in self.free if c.kind == "numbers" and not c.whole and not c.in_index]
        if self.in_time and sharing > 1 and signals:
            near, far = (
                np.mean([_likeness(column.values[rows[:20_000]], lag) for column in signals])
                for lag in (1, sharing)
            )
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
            raise _may_be_clock(column, "falls evenly")

    def _unsettled(self, clock: Clock, row: int) -> DataError:
        advice = (
            ", and no column tells such rows apart; name the column of the trials (--trial) or of "
            f"the signals (--long), {NO_TIME}"
        )
        return DataError("repeats a time", clock.columns[0].label, row, advice)


def _once_each(ordered: Keys, repeats: int, clashes: Flags, sign: int, before: Keys) -> Keys:
    """The sorted rows, with word of what was done to them."""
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


def _may_mark(column: Column, table: Table) -> bool:
    if not column.whole or column.fault or not 2 <= len(column.distinct) <= len(table.parts) / 2:
        return False
    lost = np.isnan(column.values) & ~_blank(table, column.values)
    if lost.any() or labels.WEEKDAY.fullmatch(column.name):
        return False
    if clocks.is_named_time(column) or calendar.names_a_part(column):
        return False
    return names_things(column) or column.span not in calendar.CYCLES


def names_things(column: Column) -> bool:
    named = labels.ENTITY.fullmatch(column.name) or labels.SIGNAL.fullmatch(column.name)
    return bool(named) or column.kind == "words"


def _refuse_other_order(columns: Sequence[Column], keys: Keys) -> None:
    """With no clock, a column that numbers the rows in another order may be one, or may not."""
    found = [c for c in columns if not c.in_index and numbers_in_disorder(c)]
    if len(found) >= max(2, len(columns) / 2):
        return  # they are ranks
    for column in found:
        falling = (keys.steps(column.values) < 0).all()
        identifies = labels.ENTITY.fullmatch(column.name) and not falling
        if not (identifies or labels.COUNTDOWN.fullmatch(column.name)):
            raise _may_be_clock(column, "numbers the rows in another order")


def numbers_in_disorder(column: Column) -> bool:
    """Whether its values are all different and, if they were sorted, would step evenly."""
    rows, (least, most) = len(column.values), column.span
    repeats = len(column.probe) < min(rows, 128)
    if column.kind != "numbers" or rows < 20 or repeats or not 0 < most - least < np.inf:
        return False
    places = (column.probe - least) / (most - least) * (rows - 1)
    dense = not (column.probe % 1).any() and rows - 1 <= most - least <= 3 * rows
    if not (dense or np.allclose(places, places.round(), rtol=0, atol=0.01)):
        return False
    distinct = column.distinct
    return (
        len(distinct) == rows
        and is_even(np.diff(distinct))
        and bool((np.diff(column.values) < 0).any())
    )


def _by_row_numbers(columns: Sequence[Column], keys: Keys) -> Keys:
    """Rising row numbers show where rows were taken out, and where tables were joined."""
    for column in columns:
        if labels.ROW_NUMBER.fullmatch(column.name) and column.whole and column.kind == "numbers":
            steps = keys.steps(column.values)
            if len(steps) and np.mean(steps > 0) > 0.75 and is_even(steps):
                keys = keys.split(~(np.diff(column.values[keys.rows]) > 0))
                return replace(keys, clock=Clock((column,), np.nan_to_num(column.values), "row"))
    return keys


def _may_be_clock(column: Column, reason: str) -> DataError:
    typed = as_typed(column.label)
    advice = f"; if it is the clock, say --time {typed}, and otherwise --drop {typed}"
    return DataError(reason, column.label, None, advice)


def _sortable(column: Column) -> Floats:
    """Its values, with words in the order F1, F2, F10, and an empty row in the trial above it."""
    known = ~np.isnan(column.values)
    source = np.where(known, np.arange(len(known)), known.argmax())
    values = column.values[np.maximum.accumulate(source)]
    if column.kind != "words":
        return values
    padded = [re.sub(r"\d+", lambda digits: digits[0].zfill(20), word) for word in column.words]
    return np.argsort(padded, kind="stable").argsort()[values.astype(int)].astype(float)


def _blank(table: Table, values: Floats) -> Flags:
    """The rows with nothing in them, of those where `values` has nothing."""
    blank = np.isnan(values)
    for column in table.columns:
        if blank.any() and not (column.in_index or labels.ROW_NUMBER.fullmatch(column.name)):
            blank &= np.isnan(column.values)
    return blank


def _likeness(signal: Floats, lag: int) -> float:
    centred = np.nan_to_num(signal - np.nanmean(signal))
    return float(centred[lag:] @ centred[:-lag] / (centred @ centred or 1))
