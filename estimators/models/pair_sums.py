"""The sums over rows that each pair's linear regressions need."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from estimators.arrays import Flags, Floats, Integers
from estimators.compiling import compiled
from estimators.data.sample import Group, Sample

RIDGE = 1e-13  # which lets a term that repeats another add nothing
ROWS_AT_ONCE = 256  # of all a pair's terms, in the nearest cache
UNROLLED = 64  # rows that a compiled loop takes at once; any rest would go one by one
# Sums in any order that still respect NaN, and slices that count no references.
KERNEL: dict[str, Any] = {"fastmath": {"contract", "reassoc", "nsz"}, "_nrt": False}


@dataclass(frozen=True)
class Moments:
    size: Integers  # [pair], the rows that have all its terms
    means: Floats  # [pair, term]
    covariances: Floats  # [pair, term, term]

    @cached_property
    def factor(self) -> Floats:
        """Cholesky's, which holds the fit of each term on all that come before it."""
        ridged = self.covariances.copy()
        diagonal = np.einsum("pkk->pk", ridged)
        diagonal += RIDGE * np.maximum(diagonal, 1)
        return np.asarray(np.linalg.cholesky(ridged), float)


class Residuals(NamedTuple):
    """Each pair's residual, scaled to the variance 1, as a weighted sum of its terms."""

    weights: Floats  # [pair, term]
    offsets: Floats  # [pair]

    def singles(self) -> "Residuals":
        return Residuals(*(part.astype("float32") for part in self))


class _Terms(NamedTuple):
    """A group's terms as the kernels read them. A row that a pair lacks comes out as NaN."""

    values: Floats  # all series end to end, with NaN for a missing value
    history: Integers  # [time], the longest lag that it has; -1 outside the sample
    places: Integers  # [pair, term], where the term's time 0 lies in `values`
    longest: Integers  # [pair], its longest lag


class PairSums:
    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self._large = sample.size * sample.pairs * (sample.order + 1) > 10**7
        self._history = np.full(sample.values.shape[1], -1)
        known = sample.history
        self._history[sample.rows] = sample.order if known is None else known[sample.rows]
        self._values, self._margin = sample.series.ravel(), 0
        if sample.missing is not None or sample.far is not None:
            self._margin = len(self._history)  # for far lags to reach into
            self._values = np.append(np.zeros(self._margin), self._values)
        if sample.missing is not None:
            self._values[self._margin + np.flatnonzero(sample.missing)] = np.nan

    def moments(self, group: Group) -> Moments:
        """Whole pairs share theirs. Every other pair sums over the rows that it has."""
        count, terms = group.lags.shape
        if group.whole:
            means, covariances = self.sample.moments
            steps = np.array(covariances.strides) // covariances.itemsize
            first, second = (group.lags * steps[k] + group.series * steps[k + 2] for k in (0, 1))
            among = covariances.take(first[:, :, None] + second[:, None])
            return Moments(np.full(count, self.sample.size), means[group.lags, group.series], among)
        starts = np.unique(self.sample.rows // ROWS_AT_ONCE) * ROWS_AT_ONCE
        products = np.zeros((count, terms + 1, terms + 1))
        _add_products(self._terms(group), starts, _aligned_rows(terms + 1, ROWS_AT_ONCE), products)
        size = products[:, -1, -1].astype(int)
        products /= np.maximum(size, 1)[:, None, None]
        means = products[:, -1, :-1]
        return Moments(size, means, products[:, :-1, :-1] - means[:, :, None] * means[:, None])

    def influences(
        self, group: Group, alone: Residuals, helped: Residuals
    ) -> tuple[Floats, Floats]:
        """Σψ² [pair] and each batch's Σψ [pair, batch], where ψ = (u² - e²) / 2."""
        rows = self.sample.rows
        edges = np.append(rows[self.sample.batch_edges[:-1]], rows[-1] + 1)
        # e is written in terms of u, which saves a pass over the present.
        ratio = helped.weights[:, -1:] / alone.weights[:, -1:]
        beside = np.hstack([helped.weights[:, :-1] - ratio * alone.weights[:, :-1], ratio])
        helped = Residuals(beside, helped.offsets - ratio[:, 0] * alone.offsets)
        shared = group.whole and group.kept == group.own
        renewed = (np.diff(group.pairs[1], prepend=-1) != 0) | (not shared)
        terms, fits = self._terms(group), _Fits(alone, helped, renewed)
        # A variance needs few digits. Single precision has them unless large weights cancel.
        if self._large and max(np.abs(alone.weights).max(), np.abs(beside).max()) < 100:
            terms = terms._replace(values=self._singles)
            fits = _Fits(alone.singles(), helped.singles(), renewed)
        sums = np.zeros((len(edges), len(ratio)))
        scratch = _aligned_rows(2, np.diff(edges).max(), terms.values.dtype)
        _add_influences(terms, edges, fits, scratch, sums)
        return sums[-1], sums[:-1].T

    @cached_property
    def _singles(self) -> np.ndarray:
        return self._values.astype(np.float32)

    def _terms(self, group: Group) -> _Terms:
        places = self._margin + group.series * len(self._history) - group.lags
        return _Terms(self._values, self._history, places, group.lags.max(axis=1))


def _aligned_rows(count: int, length: int, kind: DTypeLike = float) -> Floats:
    """Each starts a cache line, where vector loads are twice as fast."""
    padded = -(-length // UNROLLED) * UNROLLED
    memory = np.empty(count * padded + 16, kind)
    return memory[-memory.ctypes.data % 64 // memory.itemsize :][: count * padded].reshape(
        count, padded
    )


@compiled(**KERNEL)
def _add_products(terms: _Terms, starts: Integers, scratch: Floats, products: Floats) -> None:
    """Of each pair's terms and then 1, over the rows that have them all."""
    count = terms.places.shape[1]
    has = scratch[count]
    for start in starts:
        history = terms.history[start : start + ROWS_AT_ONCE]
        rows = len(history)
        for pair in range(len(products)):
            longest = terms.longest[pair]
            for t in range(rows):
                has[t] = 1.0 if history[t] >= longest else 0.0
            for a in range(count):
                x = terms.values[terms.places[pair, a] + start :]
                for t in range(rows):
                    has[t] = has[t] if x[t] == x[t] else 0.0
            for a in range(count):
                x, out = terms.values[terms.places[pair, a] + start :], scratch[a]
                for t in range(rows):
                    value = x[t]
                    out[t] = value if has[t] else 0.0
            for a in range(count + 1):
                for b in range(a + 1):
                    x, y, total = scratch[a], scratch[b], products[pair, a, b]
                    for t in range(rows):
                        total += x[t] * y[t]
                    products[pair, a, b] = products[pair, b, a] = total


class _Fits(NamedTuple):
    alone: Residuals  # u
    helped: Residuals  # e, whose last term is u
    renewed: Flags  # [pair], whether u differs from that of the pair before


@compiled(**KERNEL)
def _add_influences(
    terms: _Terms, edges: Integers, fits: _Fits, scratch: Floats, sums: Floats
) -> None:
    """[batch, pair], Σψ in each batch; and in a last row, Σψ²."""
    zero, one, lacking = scratch.dtype.type(0), scratch.dtype.type(1), scratch.dtype.type(np.nan)
    values, own, last = terms.values, scratch[0], terms.places.shape[1] - 1
    for batch in range(len(edges) - 1):
        start, size = edges[batch], edges[batch + 1] - edges[batch]
        rows = min(-(-size // UNROLLED) * UNROLLED, len(terms.history) - start)
        for pair in range(sums.shape[1]):
            places = terms.places[pair]
            if fits.renewed[pair]:
                history, longest = terms.history[start:], terms.longest[pair]
                offset = fits.alone.offsets[pair]
                for t in range(rows):
                    own[t] = offset if (history[t] >= longest) & (t < size) else lacking
                for k in range(last + 1):
                    a, x = fits.alone.weights[pair, k], values[places[k] + start :]
                    for t in range(rows):
                        own[t] += a * x[t]
            weights, offset = fits.helped.weights[pair], fits.helped.offsets[pair]
            c, rest = weights[last], own
            total = total_square = zero
            for k in range(0, last, 2):  # two terms a pass
                a, x = weights[k], values[places[k] + start :]
                b, y = weights[k + 1] if k + 1 < last else zero, values[places[k + 1] + start :]
                if k + 2 < last:
                    out = scratch[1]
                    if k == 0:
                        for t in range(rows):
                            out[t] = c * own[t] + a * x[t] + b * y[t]
                    else:
                        for t in range(rows):
                            out[t] += a * x[t] + b * y[t]
                    c, rest = one, out
                else:
                    for t in range(rows):
                        error = offset + c * rest[t] + a * x[t] + b * y[t]
                        twice = own[t] * own[t] - error * error
                        twice = twice if twice == twice else zero
                        total += twice
                        total_square += twice * twice
            sums[batch, pair] = total / 2
            sums[-1, pair] += total_square / 4
