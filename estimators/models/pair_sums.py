"""The sums over rows that each pair's linear regressions need."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numba import njit

from estimators.arrays import Flags, Floats, Integers
from estimators.data.sample import Sample

MOST_NUMBERS_AT_ONCE = 500_000
UNROLLED = 32  # rows that a compiled loop takes at once; any rest would go one by one
# Sums in any order that still respect NaN, and slices that count no references.
KERNEL: dict[str, Any] = {"fastmath": {"contract", "reassoc", "nsz"}, "_nrt": False}
Pairs = tuple[Integers, Integers]  # sources and targets


class Terms(NamedTuple):
    """The variables of each pair, as [pair, term]: the target's past, the source, the present."""

    signals: Integers
    lags: Integers


class Residuals(NamedTuple):
    """Each pair's residual, scaled to the variance 1, as a weighted sum of its terms."""

    weights: Floats  # [pair, term]
    offsets: Floats  # [pair]


def pair_groups(sample: Sample) -> Iterator[Pairs]:
    """All ordered pairs, by target, in groups whose covariances stay small."""
    targets, sources = np.nonzero(~np.eye(len(sample.labels), dtype=bool))
    size = MOST_NUMBERS_AT_ONCE // (2 * sample.order + 2) ** 2 + 1
    for start in range(0, len(targets), size):
        yield sources[start : start + size], targets[start : start + size]


def pair_terms(sample: Sample, pairs: Pairs) -> Terms:
    counts = [sample.order, len(sample.source_lags), 1]
    signals = np.column_stack([pairs[1], *pairs]).repeat(counts, axis=1)
    lags = [*range(1, sample.order + 1), *sample.source_lags, 0]
    return Terms(signals, np.tile(lags, (len(signals), 1)))


def pair_moments(sample: Sample, terms: Terms) -> tuple[Floats, Floats]:
    """The terms' means [pair, term] and covariances [pair, term, term]."""
    (means, covariances), (signals, lags) = sample.moments, terms
    steps = np.array(covariances.strides) // covariances.itemsize
    first, second = lags * steps[0] + signals * steps[2], lags * steps[1] + signals * steps[3]
    return means[lags, signals], covariances.take(first[:, :, None] + second[:, None])


def influence_sums(sample: Sample, terms: Terms, alone: Residuals, helped: Residuals) -> Floats:
    """Σψ in each batch and then Σψ², as [pair, batch + 1], where ψ = (u² - e²) / 2."""
    unusable = np.full(sample.values.shape[1], np.nan)
    unusable[sample.rows] = 0
    edges = np.append(sample.rows[sample.batch_edges[:-1]], sample.rows[-1] + 1)
    # e is written in terms of u, which saves a pass over the present.
    ratio = helped.weights[:, -1:] / alone.weights[:, -1:]
    beside = np.hstack([helped.weights[:, :-1] - ratio * alone.weights[:, :-1], ratio])
    pairs = _Weighted(
        places=terms.signals * len(unusable) - terms.lags,
        new_target=np.diff(terms.signals[:, -1], prepend=-1) != 0,
        alone=alone,
        helped=Residuals(beside, helped.offsets - ratio[:, 0] * alone.offsets),
    )
    sums, scratch = np.zeros((len(ratio), len(edges))), _aligned_rows(2, np.diff(edges).max())
    _add_influences(sample.values.ravel(), unusable, edges, pairs, scratch, sums)
    return sums


def _aligned_rows(count: int, length: int) -> Floats:
    """Each starts a cache line, where vector loads are twice as fast."""
    padded = -(-length // UNROLLED) * UNROLLED
    memory = np.empty(count * padded + 8)
    return memory[-memory.ctypes.data % 64 // 8 :][: count * padded].reshape(count, padded)


class _Weighted(NamedTuple):
    places: Integers  # [pair, term], where the term's row 0 lies in the flat values
    new_target: Flags  # [pair], whether u differs from that of the pair before
    alone: Residuals
    helped: Residuals  # whose last term is u


@njit(cache=True, **KERNEL)
def _add_influences(
    values: Floats,
    unusable: Floats,
    edges: Integers,
    pairs: _Weighted,
    scratch: Floats,
    sums: Floats,
) -> None:
    """A row that a pair cannot use comes out as NaN, and adds nothing."""
    own, last = scratch[0], pairs.places.shape[1] - 1
    for batch in range(len(edges) - 1):
        start, size = edges[batch], edges[batch + 1] - edges[batch]
        rows = min(-(-size // UNROLLED) * UNROLLED, len(unusable) - start)
        for pair in range(len(sums)):
            places = pairs.places[pair]
            if pairs.new_target[pair]:
                marks, offset = unusable[start:], pairs.alone.offsets[pair]
                for t in range(rows):
                    own[t] = marks[t] + offset if t < size else np.nan
                for k in range(last + 1):
                    a, x = pairs.alone.weights[pair, k], values[places[k] + start :]
                    for t in range(rows):
                        own[t] += a * x[t]
            weights, offset = pairs.helped.weights[pair], pairs.helped.offsets[pair]
            c, rest = weights[last], own
            total = total_square = 0.0
            for k in range(0, last, 2):  # two terms a pass
                a, x = weights[k], values[places[k] + start :]
                b, y = weights[k + 1] * (k + 1 < last), values[places[k + 1] + start :]
                if k + 2 < last:
                    out = scratch[1]
                    if k == 0:
                        for t in range(rows):
                            out[t] = c * own[t] + a * x[t] + b * y[t]
                    else:
                        for t in range(rows):
                            out[t] += a * x[t] + b * y[t]
                    c, rest = 1.0, out
                else:
                    for t in range(rows):
                        error = offset + c * rest[t] + a * x[t] + b * y[t]
                        twice = own[t] * own[t] - error * error
                        twice = twice if twice == twice else 0.0
                        total += twice
                        total_square += twice * twice
            sums[pair, batch] = total / 2
            sums[pair, -1] += total_square / 4
