"""A clock's tick, and each row's place on the grid of ticks."""

from typing import NamedTuple

import numpy as np

from estimators.arrays import Flags, Floats, Integers
from estimators.data.dates import DAY, YEAR

PAUSE = 20  # typical steps, from which an uneven clock is taken to have stood still
_UNITS = {"year": YEAR, "month": YEAR / 12, "week": 7 * DAY, "day": DAY, "h": 3600, "min": 60}


class Tick(NamedTuple):
    """The time from one row to the next, such as (10, "min"). The unit may be unknown."""

    length: float
    unit: str


class Grid(NamedTuple):
    steps: Integers  # each row's place; within a trial, a rise of more than 1 is a gap
    tick: Tick | None  # None where the rows are unevenly spaced, or share their times
    even: bool


def rises_and_falls(steps: Floats) -> tuple[int, int]:
    return int(np.count_nonzero(steps > 0)), int(np.count_nonzero(steps < 0))


def is_monotone(steps: Floats) -> bool:
    return not all(rises_and_falls(steps))


def tick_of(steps: Floats) -> float:
    """Of positive steps, of which four in five may pass over absent rows."""
    tick = np.quantile(steps, 0.2, method="lower")
    for _ in range(3):  # with jitter, that quantile falls short
        tick = steps[(steps > tick / 2) & (steps < 1.6 * tick)].mean()
    return float(tick)


def is_even(steps: Floats) -> bool:
    """Whether the steps that go forward keep to a grid, as those between random events do not."""
    if not len(steps := steps[steps > 0]):
        return False
    ticks = steps / tick_of(steps)
    single, whole = np.mean(np.abs(ticks - 1) < 0.25), np.mean(np.abs(ticks - ticks.round()) < 0.1)
    return bool(single >= 0.4 or (single >= 0.2 and whole >= 0.9))


def on_grid(times: Floats, trials: Integers, unit: str) -> Grid:
    """`times` rise within each trial. The unit "date" stands for seconds since 1970."""
    within = np.diff(trials) == 0
    moves = within & (np.diff(times) > 0)
    if not moves.any():
        return Grid(places(trials), None, True)
    even, rows_a_tick = is_even(np.diff(times)[moves]), round(within.sum() / moves.sum(), 1)
    measure = tick_of if even and rows_a_tick == 1 else np.median
    tick = float(measure(np.diff(times)[moves]))
    open_times = _without_weekends(times, tick, unit == "date") if even else times
    ticks = np.diff(open_times)[moves] / tick
    if even and unit != "date" and _is_rounded(ticks, tick):
        tick, ticks = tick * ticks[ticks < 2.5].mean(), np.where(ticks < 2.5, 1, ticks)
    is_gap = _lasting(ticks) if even else ticks > PAUSE
    rises = np.ones(len(within), np.int64)
    rises[np.flatnonzero(moves)[is_gap]] = np.clip(ticks[is_gap] * rows_a_tick, 2, 1e12).round()
    late = np.minimum((open_times - open_times.min()) / tick * rows_a_tick, 1e12)
    steps = places(trials, rises, late.round().astype(np.int64))
    named = _named(tick, unit, open_times is not times) if even and rows_a_tick == 1 else None
    return Grid(steps, named, even)


def places(
    trials: Integers, rises: Integers | None = None, late: Integers | None = None
) -> Integers:
    """Rows counted within their trial, from where `late` puts its first."""
    counted = np.arange(len(trials)) if rises is None else np.append(0, rises.cumsum())
    begins = np.diff(trials, prepend=trials[:1] - 1) != 0
    first = np.flatnonzero(begins)[begins.cumsum() - 1]
    return counted - counted[first] + (0 if late is None else late[first])


def _without_weekends(times: Floats, tick: float, dated: bool) -> Floats:
    """Friday leads to Monday where two days of the week, side by side, never have a row."""
    day = DAY if dated else tick
    if tick > 1.5 * day or not (7 if dated else 21) < np.ptp(times) / day < 1e12:
        return times
    # Daily rows are counted from the first, since a change of time zone may cross midnight.
    days = (np.rint((times - times[0]) / day) if tick > day / 2 else times // day).astype(np.int64)
    closed = np.bincount(days % 7, minlength=7) == 0
    if closed.sum() != 2 or not (closed & np.roll(closed, 1)).any():
        return times
    return times - day * (days // 7 * 2 + closed.cumsum()[days % 7])


def _is_rounded(ticks: Floats, tick: float) -> bool:
    """60 Hz, written with two decimals, steps by 0.02, 0.01, 0.02, 0.02, 0.01 and so on."""
    if tick > 0.011 or abs(np.log10(tick) - round(np.log10(tick))) > 1e-3:
        return False
    waits = np.diff(np.flatnonzero(ticks.round() == 2))
    if len(waits) < max(10, len(ticks) / 10) or np.mean(ticks > 2.5) > 0.01:
        return False
    return bool(np.mean(np.abs(waits - np.median(waits)) <= 1) > 0.95)


def _lasting(ticks: Floats) -> Flags:
    """After a gap the clock stays ahead, whereas a late stamp is made up for at once."""
    ahead = np.pad(np.append(0, (ticks - 1).cumsum()), 2, mode="edge")
    long = np.flatnonzero(ticks > 1.5)
    nearby = ahead[long[:, None] + np.arange(6)]
    is_gap = ticks > 2.5
    is_gap[long] |= nearby[:, 3:].min(axis=1) - nearby[:, :3].max(axis=1) > 0.3
    return is_gap


def _named(tick: float, unit: str, working_days: bool) -> Tick:
    if unit in ("date", "s"):
        for name, seconds in _UNITS.items():
            count = round(tick / seconds)
            if count and abs(tick / seconds - count) < (0.03 if seconds > DAY else 0.002) * count:
                return Tick(count, "working day" if working_days and name == "day" else name)
        tick, unit = (tick * 1000, "ms") if tick < 1 else (tick, "s")
    return Tick(float(f"{tick:.4g}"), unit)
