"""Signals whose record is short for their memory, and the information that it may not yet show.

Such a signal has wandered over only part of its range, so its true variance exceeds the one seen,
as if its level had a random offset. An offset that a source and its target share is information
that no resampling of the record can reveal. Here its size is bounded from the slowest cosine
components of each signal. The k-th has the variance w + A / (c² + π²k²) if the signal is white
noise plus an autoregression that forgets c = n(1 - ρ) times in the record.

A record in which no signal shows a drift gets no allowance. Once one does, any other may share it.

The constants were tuned by simulation: rerun benchmarks/coverage_study.py after any change.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from estimators.arrays import Flags, Floats, Integers
from estimators.intervals.persistence import Persistence, own_predictions

COMPONENTS = 48
FORGETTINGS = np.geomspace(0.05, 400, 27)  # c; the longest memory allowed for is 20 records
STRENGTHS = np.append(0, np.geomspace(0.1, 1e5, 31))  # the first component's slow part, over w
PLAUSIBLE = 7.5  # a deviance from the best fit that does not rule a model out
LIKELY = 3.0  # ... and one that does not even count against it
HIDDEN_MEMORY = 100  # rows; allowed for in a signal that shows no sign of drift
SHARED_MEMORY = 3000  # ... or up to this, if another signal shows it
LONGEST_OVER_SHORTEST = 160  # of the memory allowed for, and the shortest likely one
SLOW, BRIEF = 8, 60  # a drift shows where a c below the one is likely, and none above the other
TINY = 1e-100


@dataclass(frozen=True, eq=False)
class Drift:
    """What unseen offsets could add to each pair's information."""

    gains: Floats  # [source, target], the most that the target's offset leaves to explain
    shares: Floats  # the offset's share of what each source has to tell
    shown: Flags  # the signals whose record shows a drift

    def raised(self, upper: Floats) -> Floats:
        # A source that hardly drifts can shift its partial correlation only a little.
        shifted = (np.sqrt(upper) + np.sqrt(self.shares[:, None] * self.gains)) ** 2
        return np.minimum(upper + self.gains, shifted)


@dataclass(frozen=True, eq=False)
class _Spectra:
    """What the slowest components of each signal allow."""

    offsets: Floats  # [signal, c], the largest variance of the offset at that c or any above it
    least: Integers  # the index of the least c to allow for
    shown: Flags


def measure_drift(own: Persistence) -> Drift:
    """Bound each signal's offset, and what it can do as a source and as a target."""
    freedom, unexplained, absorbed = own.freedom, own.unexplained, own.absorbed
    leak = 1 - own.weights.sum(axis=1, keepdims=True)
    levels = _spectra(own.blocks[0], freedom, own.rows)
    if not levels.shown.any():
        return Drift(np.zeros(1), np.zeros(1), levels.shown)
    sharable = np.searchsorted(FORGETTINGS, own.rows / SHARED_MEMORY)
    least = np.minimum(levels.least, max(levels.least[levels.shown].min(), sharable))
    # The offset's part in the error of the target's own prediction: no source can remove more.
    missed = levels.offsets * leak**2 / (1 + levels.offsets * absorbed)
    sums_up = leak < 0.5
    if sums_up.any() and not own.symbolic:
        # A target that sums up its source takes the offset in its slope instead.
        in_slope = _spectra(own.blocks[0] - own.blocks[1], freedom, own.rows).offsets
        # Further lags predict the slope's offset as they do the slope, as in filtered signals.
        in_slope *= unexplained / own_predictions(own.covariances[:, :2, :2])[1]
        missed = np.maximum(missed, sums_up * in_slope)
    gains = freedom * np.log1p(missed / unexplained) / 2
    offsets = levels.offsets[np.arange(len(gains)), least]
    # A shared offset has the memory of the source.
    return Drift(gains.T[least], offsets / (offsets + unexplained[:, 0]), levels.shown)


def _spectra(means: Floats, freedom: Floats, rows: int) -> _Spectra:
    """Whittle's likelihood over a grid of c and A / w, with w profiled out and channels pooled."""
    blocks = means.shape[2]
    count = min(COMPONENTS, blocks // 2)
    components = means @ _cosines(blocks, count)
    power = (components**2).sum(axis=1) + TINY

    precisions, log_shapes, offset_over_noise = _grid(count)
    noise = np.tensordot(power, precisions, (1, 2)) / count  # w, indexed [signal, c, strength]
    deviance = freedom[:, :, None] * (count * np.log(noise) + log_shapes)
    deviance -= deviance.min(axis=(1, 2), keepdims=True)
    offsets = ((deviance <= PLAUSIBLE) * noise * offset_over_noise).max(axis=2)

    # No record can rule out a faint drift of endless memory, so c gets a floor. It sinks as the
    # evidence against white noise and against short memories grows.
    by_forgetting, against_white = deviance.min(axis=2), deviance[:, 0, 0]
    floor = np.maximum(
        ((by_forgetting <= LIKELY) * FORGETTINGS).max(axis=1) / LONGEST_OVER_SHORTEST,
        rows / HIDDEN_MEMORY * np.exp(-against_white / LIKELY),
    )
    lowest = np.searchsorted(FORGETTINGS[:-1], floor)
    chance = 2 * np.log(len(means))  # the most that so many signals would show
    shown = by_forgetting[:, FORGETTINGS < SLOW].min(axis=1) <= LIKELY
    shown &= by_forgetting[:, FORGETTINGS > BRIEF].min(axis=1) > 1 + chance
    return _Spectra(
        offsets=np.maximum.accumulate(offsets[:, ::-1], axis=1)[:, ::-1],
        least=np.maximum(lowest, (by_forgetting <= PLAUSIBLE).argmax(axis=1)),
        shown=shown & (against_white > PLAUSIBLE + chance),
    )


@lru_cache(maxsize=1)
def _cosines(blocks: int, count: int) -> Floats:
    angles = np.outer(np.arange(blocks) + 0.5, np.arange(1, count + 1)) * np.pi / blocks
    return np.cos(angles) * np.sqrt(2) / blocks


@lru_cache(maxsize=1)
def _grid(count: int) -> tuple[Floats, Floats, Floats]:
    """At each [c, strength], in units of w: the components' precisions, their summed log
    variances, and the variance of the record's mean."""
    c = FORGETTINGS[:, None]
    slow_parts = STRENGTHS * (c**2 + np.pi**2)  # A
    shapes = 1 + slow_parts[:, :, None] / (c**2 + (np.pi * np.arange(1, count + 1)) ** 2)[:, None]
    return 1 / shapes, np.log(shapes).sum(axis=2), slow_parts * (c + np.expm1(-c)) / c**3
