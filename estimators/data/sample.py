"""Checked signals, the rows of them that have a past, and the terms that each pair is fitted on."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from estimators.arrays import Flags, Floats, Integers
from estimators.data.moments import before, lagged_moments

FEWEST_ROWS = 10
Terms = tuple[tuple[int, int], ...]  # each a row of `Sample.series` and a lag
Pairs = tuple[Integers, Integers]  # sources and targets


class Group(NamedTuple):
    """Pairs whose fits have one shape. A term is a row of `Sample.series` at a lag.

    The terms are the conditions, the target's past, the source, and last the target's present.
    """

    pairs: Pairs
    series: Integers  # [pair, term]
    lags: Integers  # [pair, term]
    own: int  # how many terms come before the source's
    kept: int  # how many of them the smaller of the two fits has
    whole: bool  # whether these pairs have near lags only, and every row

    @property
    def added(self) -> int:
        return self.lags.shape[1] - 1 - self.kept

    @property
    def terms(self) -> list[Terms]:
        """Pair by pair."""
        return [tuple(map(tuple, pair)) for pair in np.dstack([self.series, self.lags]).tolist()]


def far_lags(centre: Integers | int, symbolic: bool) -> NDArray:
    """A far lag comes with its two neighbours, except in a table, which they would outgrow."""
    return np.add.outer(centre, [0] if symbolic else [-1, 0, 1])


def within_strata(values: NDArray, strata: Integers) -> Floats:
    """Each value less its signal's mean in its stratum."""
    sizes = np.maximum(np.bincount(strata), 1)
    return np.array([each - (np.bincount(strata, each) / sizes)[strata] for each in values])


@dataclass(frozen=True, eq=False)
class Sample:
    """What a model is fitted to. No lag of a row in `rows` crosses a break in the record."""

    values: NDArray  # (m, n), one signal a row, with no NaN; unsigned integers code symbols
    labels: tuple[Hashable, ...]
    rows: Integers  # the N usable times, ascending
    order: int  # every pair has the lags up to this; 0 for independent rows
    missing: Flags | None = None  # (m, n), where a value is a mere 0 that no pair may use
    far: Integers | None = None  # [source, target], a lag beyond `order`, or 0; [j, j] is j's own
    history: Integers | None = None  # (n,), the unbroken rows before each; needed with `far`
    conditions: NDArray | None = None  # (c, n), which both fits have, in the form of `values`
    tried: int = 1  # how many lags `far` was chosen from
    same_step: bool = False  # measure what the source's present adds to the two pasts

    @property
    def size(self) -> int:
        return len(self.rows)

    @property
    def pairs(self) -> int:
        """How many intervals must hold at once."""
        ordered = len(self.labels) * (len(self.labels) - 1)
        return ordered if self.order else ordered // 2

    @property
    def symbolic(self) -> bool:
        return self.values.dtype.kind == "u"

    def with_same_step(self) -> "Sample":
        """It keeps what has been computed so far, none of which depends on that."""
        present = replace(self, same_step=True)
        vars(present).update(vars(self), same_step=True)
        return present

    @cached_property
    def series(self) -> NDArray:
        """The signals, and then the conditions."""
        return self.values if self.conditions is None else np.vstack([self.values, self.conditions])

    @cached_property
    def moments(self) -> tuple[Floats, Floats]:
        """Means [lag, series] and covariances [lag, lag, series, series]. Do not write."""
        return lagged_moments(self.series, self.rows, self.order)

    @cached_property
    def net_of_conditions(self) -> "Sample":
        """The values less their fit on the conditions. Symbols become numbers, by their codes."""
        if self.conditions is None:
            return self
        if self.symbolic:
            return replace(
                self, values=within_strata(self.values, self.conditions[0]), conditions=None
            )
        design = np.vstack([np.ones(self.values.shape[1]), self.conditions])
        known = design[:, self.rows]
        products, values = known @ known.T, self.values.copy()
        for signal, out in enumerate(values):
            lacking = known[:, ~self.usable(((signal, 0),))]  # where the values are 0
            own = products - lacking @ lacking.T + 1e-9 * self.size * np.eye(len(design))
            out -= np.linalg.solve(own, known @ out[self.rows]) @ design
        if self.missing is not None:
            values[self.missing] = 0
        return replace(self, values=values, conditions=None)

    @cached_property
    def batch_edges(self) -> Integers:
        """Edges in `rows` of the 2.5 N^(1/3) contiguous batches behind a long-run variance."""
        count = round(2.5 * self.size ** (1 / 3))
        return np.arange(count + 1) * self.size // count

    @property
    def longest_lag(self) -> int:
        if self.far is None:
            return self.order
        return int(far_lags(self.far.max(), self.symbolic).max())

    @property
    def far_ends(self) -> tuple[Integers, Integers] | tuple[None, None]:
        """The first and the last of each pair's far lags, or 0."""
        if self.far is None:
            return None, None
        lags = far_lags(self.far, self.symbolic) * (self.far > 0)[..., None]
        return lags[..., 0], lags[..., -1]

    @property
    def source_lags(self) -> list[int]:
        """Those of every pair. Between independent rows a source acts through its present."""
        return [*range(1, self.order + 1), *[0] * (self.same_step or not self.order)]

    def groups(
        self, size: int, *, by_target: bool = False, one_way: bool = False
    ) -> Iterator[Group]:
        """All pairs, both ways or one, at most `size` in a group, and perhaps of one target."""
        signals = len(self.labels)
        pairs = np.tri(signals, k=-1, dtype=bool) if one_way else ~np.eye(signals, dtype=bool)
        targets, sources = np.nonzero(pairs)
        # A pair's kind is three bits: its target has a far lag, its source has, it has gaps.
        kinds = 8 * targets * by_target
        if self.far is not None:
            kinds += 4 * (self.far[targets, targets] > 0) + 2 * (self.far[sources, targets] > 0)
        if self.missing is not None:
            gappy = self.missing.max(axis=1)
            kinds += gappy[sources] | gappy[targets]
        by_kind = np.argsort(kinds, kind="stable")
        for alike in np.split(by_kind, np.flatnonzero(np.diff(kinds[by_kind])) + 1):
            for some in np.split(alike, range(size, len(alike), size)):
                yield self.group((sources[some], targets[some]), whole=kinds[some[0]] % 8 == 0)

    def group(self, pairs: Pairs, *, whole: bool = False) -> Group:
        """The terms of pairs that are alike in having far lags or none."""
        sources, targets = pairs
        near, present = np.arange(1, self.order + 1), np.zeros(1, int)
        given: list[tuple[Integers | int, Integers]]
        given = [(condition, present) for condition in range(len(self.values), len(self.series))]
        own = [*given, (targets, near), (targets, self._far(targets, targets))]
        past = [(sources, near), (sources, self._far(sources, targets))]
        now = [(sources, present)] if 0 in self.source_lags else []
        parts = [*own, *past, *now, (targets, present)]
        ends = list(accumulate(lags.shape[-1] for _, lags in parts))
        series, lags = np.empty((2, len(targets), ends[-1]), int)
        for (whose, some), end in zip(parts, ends, strict=True):
            series[:, end - some.shape[-1] : end] = np.reshape(whose, (-1, 1))
            lags[:, end - some.shape[-1] : end] = some
        kept = len(own) + len(past) * bool(now)
        return Group(pairs, series, lags, ends[len(own) - 1], ends[kept - 1], bool(whole))

    def _far(self, sources: Integers, targets: Integers) -> Integers:
        if self.far is None or not self.far[sources[0], targets[0]]:
            return np.zeros(0, int)
        return far_lags(self.far[sources, targets], self.symbolic)

    def term(self, series: int, lag: int) -> NDArray:
        """One term in each of `rows`. It may be a view: do not write."""
        return before(self.series[series], self.rows, lag)

    def usable(self, terms: Terms) -> Flags:
        """Which of `rows` have all these terms."""
        usable = np.ones(self.size, bool)
        if self.history is not None:
            usable &= before(self.history, self.rows, 0) >= max(lag for _, lag in terms)
        for index, lag in terms:
            if self.missing is not None and index < len(self.missing):
                usable &= ~before(self.missing[index], self.rows, lag)
        return usable

    def require_rows(self, group: Group, sizes: Integers, parameters: int) -> None:
        """Refuse a pair whose two columns seldom have values together."""
        worst, needed = sizes.argmin(), FEWEST_ROWS + parameters - 2
        if sizes[worst] < needed:
            ends = [each[worst] for each in group.pairs]
            named = " and ".join(repr(self.labels[end]) for end in ends)
            cause = f"too few rows: {sizes[worst]} have all that {named} need, of at least {needed}"
            if self.missing is not None and self.missing[ends].any():
                label = self.labels[max(ends, key=self.missing.sum(axis=1).take)]
                cause += f"; leave out the one with more missing values (--drop {label})"
            raise ValueError(cause)

    def at_lag(self, lag: int) -> NDArray:
        """Every signal `lag` steps before each of `rows`. It may be a view: do not write."""
        return before(self.values, self.rows, lag)

    def window(self) -> NDArray:
        """The present and every lag, indexed [lag, signal, row]."""
        return np.stack([self.at_lag(lag) for lag in range(self.order + 1)])
