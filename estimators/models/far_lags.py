"""Lags beyond the order: a cheap screen of all pairs, and then an exact fit of what it finds.

Most records need none. In the others each pair, and each signal with itself, gets at most one far
lag, so that a long delay costs the other pairs nothing.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import chdtri

from estimators.arrays import Floats, Integers
from estimators.data.moments import before
from estimators.data.sample import Group, Pairs, Sample, far_lags, within_strata
from estimators.models.gaussian import EXACT, best_lags, regress, standardized
from estimators.models.order import HIGHEST_CHOSEN_ORDER, spread_out
from estimators.models.pair_sums import PairSums

SHORTEST_REACH, LONGEST_REACH = 64, 256  # for many signals, and for few
FALSE_ALARMS = 0.002  # the chance of any far lag where there is none
MOST_CHANNELS = 100
MOST_VALUES = 400_000  # that the screen reads
AROUND_PEAK = np.arange(-3, 2)  # a smooth source's echo peaks a few steps after its delay


class Peaks(NamedTuple):
    """Of the squared correlations between two signals' innovations, times their rows."""

    lags: Integers  # [source, target], the strongest beyond the order
    heights: Floats  # its height, or 0 where it does not stand out
    near: Floats  # the greatest height within the order


def with_far_lags(sample: Sample) -> Sample:
    """Or as it is, where none shows."""
    channels, owner = as_channels(sample)
    reach = reach_of(channels)
    if reach <= sample.order:
        return sample
    threshold = chance_height(len(owner) ** 2 * reach)
    peaks = peaks_of(innovations(channels), sample.order, reach, threshold)
    # A near link echoes at longer lags, so only some of the peaks below a near one get a fit.
    prominence = peaks.heights / np.maximum(peaks.near, 1)
    count = max(np.count_nonzero(prominence > 1), 2 * len(owner) + 20)
    sources, targets = np.nonzero(prominence > 1 / 4)
    best = np.argsort(-prominence[sources, targets], kind="stable")[:count]
    pairs, channels = (sources[best], targets[best]), replace(channels, far=peaks.lags)
    if not _order_falls_short(channels, peaks, pairs, threshold):
        return sample

    lags, heights = _fitted(channels, pairs)
    far = np.zeros((len(sample.labels), len(sample.labels)), int)
    nearest = sample.order + 1 - far_lags(0, sample.symbolic).min()
    for index in np.argsort(heights):
        if heights[index] > threshold:
            far[owner[pairs[0][index]], owner[pairs[1][index]]] = max(lags[index], nearest)
    return replace(sample, far=far, tried=reach) if far.any() else sample


def as_channels(sample: Sample, most: int = MOST_VALUES) -> tuple[Sample, Integers]:
    """Some of the rows, as numbers that linear fits can read; and each channel's signal."""
    rows = spread_out(sample.rows, most // len(sample.labels), 4)
    known = sample.history
    assert known is not None
    # Each stretch brings the rows before it, for its first lags.
    firsts = rows[np.diff(rows, prepend=-2) > 1][:, None]
    kept = np.union1d(rows, np.maximum(firsts - np.arange(sample.order + 1), 0))
    restarts = np.diff(kept, prepend=-2) > 1
    position = np.arange(len(kept))
    history = np.minimum(known[kept], position - np.maximum.accumulate(position * restarts))
    values = (sample if sample.symbolic else sample.net_of_conditions).values.take(kept, axis=1)
    owner = np.arange(len(values))
    symbols = values.max(axis=1).astype(int) if sample.symbolic else 0
    if np.max(symbols) > 1 and np.sum(symbols) <= MOST_CHANNELS:
        owner = owner.repeat(symbols)
        codes = np.arange(len(owner)) - np.searchsorted(owner, owner) + 1
        values = values[owner] == codes[:, None]
    if sample.symbolic and sample.conditions is not None:
        values = within_strata(values, sample.conditions[0, kept])
    missing = None if sample.missing is None else sample.missing.take(kept, axis=1)[owner]
    channels = Sample(
        standardized(values),
        tuple(owner),
        np.searchsorted(kept, rows),
        sample.order,
        missing,
        history=history,
    )
    return channels, owner


def reach_of(sample: Sample) -> int:
    """The longest lag that leaves a pair a good part of its rows."""
    assert sample.history is not None
    history = sample.history[sample.rows]
    reach = np.clip(2**16 // len(sample.labels) ** 2, SHORTEST_REACH, LONGEST_REACH)
    return int(min(reach, np.quantile(history, 0.75), sample.size // 4))


def chance_height(trials: int) -> float:
    return float(chdtri(1, FALSE_ALARMS / trials))


def innovations(sample: Sample) -> np.ndarray:
    """What each signal's own past leaves, with the variance 1; and 0 where it is not known."""
    result = np.zeros(sample.values.shape, np.float32)
    lags, rows = range(sample.order + 1), sample.rows
    at_once = 100_000 // (sample.size * len(lags)) + 1
    for some in (slice(start, start + at_once) for start in range(0, len(result), at_once)):
        window = np.stack([before(sample.values[some], rows, lag) for lag in lags], axis=1)
        known = np.ones((len(window), 1, sample.size), bool)
        if sample.missing is not None:
            known[:, 0] = ~np.any([before(sample.missing[some], rows, lag) for lag in lags], axis=0)
        sizes = np.maximum(np.count_nonzero(known, axis=2), 1)
        window -= (np.vecdot(window, known) / sizes)[..., None]
        if sample.missing is not None:
            window *= known
        products = window @ window.mT / sizes[..., None]
        weights = np.linalg.solve(
            products[:, 1:, 1:] + EXACT * np.eye(sample.order), products[:, 1:, :1]
        )
        left = window[:, 0] - (weights.mT @ window[:, 1:])[:, 0]
        scale = (sizes > 2 * len(lags)) / np.sqrt(np.vecdot(left, left)[:, None] / sizes + EXACT)
        result[some, rows] = left * scale
    return result


def peaks_of(series: np.ndarray, order: int, reach: int, threshold: float) -> Peaks:
    """All pairs at all lags, by Fourier transforms of blocks and one matrix product a frequency."""
    signals, block = len(series), 1 << (reach - 1).bit_length()
    blocks = np.pad(series, ((0, 0), (0, -series.shape[1] % block))).reshape(signals, -1, block)
    # Only with a norm does numpy keep to single precision, which is four times as fast.
    now = np.fft.rfft(blocks * (2 * block), 2 * block, norm="forward")
    now = np.ascontiguousarray(now.transpose(2, 1, 0))  # [frequency, block, signal]
    earlier = now.conj()  # each block, with the one before it wrapped around
    earlier[:, 1:] += (
        earlier[:, :-1] * np.resize(np.array([1, -1], np.float32), block + 1)[:, None, None]
    )
    shares = np.count_nonzero(series, axis=1) / series.shape[1]
    rows = np.maximum(np.outer(shares, shares) * series.shape[1], 1)

    peaks = Peaks(np.zeros((signals, signals), int), *np.zeros((2, signals, signals)))
    for some in np.array_split(np.arange(signals), min(1 + signals**2 * block // 2**19, signals)):
        spectra = earlier[:, :, some].mT @ now
        squares = np.fft.irfft(spectra.transpose(1, 2, 0))[..., 1 : reach + 1] ** 2
        lags = squares[..., order:].argmax(axis=2) + order
        heights = np.take_along_axis(squares, lags[..., None], 2)[..., 0] / rows[some]
        high = heights > threshold
        own = (some[:, None] == np.arange(signals))[high]
        level = _level(squares[high], order * own, lags[high]) / rows[some][high]
        high[high] = heights[high] > threshold * level
        peaks.lags[some], peaks.heights[some] = lags + 1, heights * high
        peaks.near[some] = squares[..., :order].max(axis=2, initial=0) / rows[some]
    return peaks


def _level(squares: Floats, first: Integers, peak: Integers) -> Floats:
    """What a peak must stand out from: the median of all lags, and of those that lead up to it.

    A shared cycle lifts every lag, and a slowly fading memory the early ones. Neither is a delay.
    """
    lags = np.arange(squares.shape[1])
    leading = np.where((first[:, None] <= lags) & (lags < peak[:, None]), squares, np.inf)
    before = np.sort(leading)[np.arange(len(peak)), (peak - first) // 2]
    return np.maximum(np.median(squares, axis=1), before)


def _order_falls_short(sample: Sample, peaks: Peaks, pairs: Pairs, threshold: float) -> bool:
    """Whether some peak is no mere echo of a path through its target's best near source.

    It must also come within a tenth of that source, and beat it at a lag that the choice of the
    order has weighed.
    """
    near = peaks.near * ~np.eye(len(peaks.near), dtype=bool)
    news = peaks.heights > near.max(axis=0) * np.where(peaks.lags > HIGHEST_CHOSEN_ORDER, 0.1, 1)
    sources, targets = (ends[news[pairs]] for ends in pairs)
    rivals = near.argmax(axis=0)[targets]
    return bool(len(sources) and _fitted(sample, (sources, targets), rivals)[1].max() > threshold)


def _fitted(sample: Sample, pairs: Pairs, *rivals: Integers) -> tuple[Integers, Floats]:
    """The lag near each peak that adds most to the near lags, and its deviance over its variance.

    The near lags are those of each pair, and of its rival if it has one.
    """
    assert sample.far is not None
    sums, (sources, targets) = PairSums(sample), pairs
    signals = np.column_stack([targets, *rivals, sources, sources, targets])
    near = np.tile(np.arange(1, sample.order + 1), (len(signals), 2 + len(rivals)))

    def with_lags(lags: Integers) -> Group:
        counts, kept = [*[sample.order] * (2 + len(rivals)), lags.shape[1], 1], near.shape[1]
        every = np.column_stack([near, lags, np.zeros_like(targets)])
        return Group(pairs, signals.repeat(counts, axis=1), every, kept, kept, whole=False)

    wide = with_lags(np.maximum(sample.far[pairs][:, None] + AROUND_PEAK, sample.order + 1))
    lags = best_lags(wide, sums.moments(wide))
    group = with_lags(lags[:, None])
    moments = sums.moments(group)
    (alone, before), (helped, after) = (regress(moments, group.kept + more) for more in (0, 1))
    deviance = moments.size * np.log(np.maximum(before, EXACT) / np.maximum(after, EXACT))
    # Rare events and shared volatility make more of chance than a normal law would.
    spread = sums.influences(group, alone, helped)[0] / np.maximum(deviance, 1)
    # A signal that repeats itself exactly, such as a stimulus, would leave nothing to explain.
    repeats = (after < EXACT) & np.isin(targets, targets[(sources == targets) & (after < EXACT)])
    enough = moments.size > 5 * group.lags.shape[1]
    return lags, deviance / np.maximum(spread, 1) * (enough & ~repeats)
