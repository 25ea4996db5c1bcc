"""Each pair's table of z, the terms that both fits have, x, those added, and y, the present."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlogy

from estimators.arrays import Floats, Integers
from estimators.data.moments import before
from estimators.data.sample import Group, Sample, Terms
from estimators.models.counting import cell_sums
from estimators.models.counting.bitsets import Words, add_shared_rows, indicator_bits

MOST_DENSE_CELLS = 600  # above this, visiting each row beats visiting each cell's bits


def joint_code(columns: Sequence[NDArray], rows: int) -> Integers:
    """One code, below the number of rows, for each pattern of codes that the columns show."""
    code: Integers = np.zeros(rows, np.uint8)
    patterns = 1
    for column in columns:
        symbols = int(column.max()) + 1
        patterns *= symbols
        kind = np.min_scalar_type(patterns)
        code = code.astype(kind, copy=False) * symbols + column.astype(kind, copy=False)
        if patterns > rows:
            seen, code = np.unique(code, return_inverse=True)
            patterns = len(seen)
    return code


def pattern_codes(sample: Sample) -> Callable[[Terms], Integers]:
    """The joint code of any terms, remembered for the pairs that share them."""

    @lru_cache(maxsize=2 * len(sample.labels) + 8)
    def code_of(terms: Terms) -> Integers:
        return joint_code([sample.term(*term) for term in terms], sample.size)

    return code_of


class Tables:
    """Small tables are counted by bits, a target's all at once, and the others row by row."""

    def __init__(self, sample: Sample) -> None:
        self.sample, self._code_of = sample, pattern_codes(sample)
        self._symbols = int(sample.values.max()) + 1
        self._bits = lru_cache(maxsize=None)(self._packed)
        self._sorted = lru_cache(maxsize=1)(self._sorted_cells)
        strata = 1 if sample.conditions is None else int(sample.conditions.max()) + 1
        cells = strata * self._symbols ** (sample.order + len(sample.source_lags) + 1)
        self._small = cells <= MOST_DENSE_CELLS

    def sums(self, group: Group) -> tuple[Floats, Floats]:
        """For one target's pairs, the sums of `cell_sums` [pair, sum], and [pair, batch]."""
        sample, (sources, targets) = self.sample, group.pairs
        batches = len(sample.batch_edges) - 1
        if not self._by_bits(group):
            each = [self._row_sums(terms, group.kept, group.whole) for terms in group.terms]
            return np.array([sums for sums, _ in each]), np.array([totals for _, totals in each])
        counts = self._counts(targets[0], tuple(sample.source_lags), batched=True)
        if sample.same_step:  # the source's past moves from x to z
            split = counts.reshape(*counts.shape[:4], -1, self._symbols).transpose(0, 1, 4, 2, 3, 5)
            counts = np.ascontiguousarray(split).reshape(
                batches, -1, *counts.shape[2:4], self._symbols
            )
        sums, totals = (
            np.zeros((counts.shape[3], cell_sums.SUMS)),
            np.zeros((counts.shape[3], batches)),
        )
        cell_sums.dense_sums(counts, sums, totals)
        return sums[sources], totals[sources]

    def entropies(self, target: int, lags: Sequence[int] | None = None) -> tuple[Floats, Floats]:
        """For each source, N times the entropy of y given z and its near `lags`; and N."""
        lags = tuple(self.sample.source_lags if lags is None else lags)
        counts = self._counts(target, lags, batched=False)[0].view(np.int64)
        margins, f = counts.sum(axis=1), self._count_log_count
        entropies = f.take(margins).sum(axis=0) - f.take(counts).sum(axis=(0, 1))
        return entropies.sum(axis=1), margins.sum(axis=(0, 2))

    def best_lags(self, group: Group) -> Integers:
        """The one term of the source that adds most to those before the source's."""
        lags, (sources, targets) = group.lags[:, group.own : -1], group.pairs
        if lags.shape[1] == 1:
            return lags[:, 0]
        if self._by_bits(group):
            each = [self.entropies(targets[0], [lag]) for lag in lags[0].tolist()]
            gains = np.array([-total / np.maximum(size, 1) for total, size in each]).T[sources]
        else:
            gains = np.array([self._single_gains(terms, group) for terms in group.terms])
        return lags[np.arange(len(lags)), gains.argmax(axis=1)]

    def _by_bits(self, group: Group) -> bool:
        return self._small and group.lags.max() <= self.sample.order

    @cached_property
    def _count_log_count(self) -> Floats:
        return xlogy(np.arange(self.sample.size + 1), np.arange(self.sample.size + 1))

    def _counts(self, target: int, lags: tuple[int, ...], *, batched: bool) -> Words:
        """Indexed [batch, z, y, source, x], where x is the source at these lags."""
        sample = self.sample
        sources, word_edges = self._bits(lags, batched)
        cells, words = self._bits((0,), batched)[0][:, target].copy(), len(sources)
        if sample.order:
            past = self._bits(tuple(range(1, sample.order + 1)), batched)[0][:, target]
            cells = (past[:, :, None] & cells[:, None]).reshape(words, -1)
        if sample.conditions is not None:
            strata = self._bits(None, batched)[0][:, 0]
            cells = (strata[:, :, None] & cells[:, None]).reshape(words, -1)
        flat = sources.reshape(words, -1)
        counts = np.zeros((len(word_edges) - 1, cells.shape[1], flat.shape[1]), np.uint64)
        add_shared_rows(cells, flat, word_edges, counts)
        return counts.reshape(len(counts), -1, self._symbols, *sources.shape[1:])

    def _packed(self, lags: tuple[int, ...] | None, batched: bool) -> tuple[Words, Integers]:
        """Which rows show each pattern of a signal's lags, or else each code of the conditions.

        The bits are indexed [word, signal, pattern]. A row with a missing value shows none.
        """
        sample = self.sample
        edges = sample.batch_edges if batched else np.array([0, sample.size])
        if lags is None:
            codes = sample.term(len(sample.values), 0)[None]
            patterns = int(sample.series[-1].max()) + 1
        else:
            patterns = self._symbols ** len(lags)
            codes = sample.at_lag(lags[0]).astype(np.min_scalar_type(patterns))
            for lag in lags[1:]:
                codes *= self._symbols
                codes += sample.at_lag(lag)
            if sample.missing is not None:
                for lag in lags:
                    codes[before(sample.missing, sample.rows, lag)] = patterns
        bits, word_edges = indicator_bits(codes.T, np.arange(patterns, dtype=codes.dtype), edges)
        return np.ascontiguousarray(bits.mT), word_edges

    def _single_gains(self, terms: Terms, group: Group) -> list[float]:
        own, present = terms[: group.own], terms[-1]
        each = [
            self._row_sums((*own, term, present), group.own, group.whole)[0]
            for term in terms[group.own : -1]
        ]
        return [
            (2 * sums[cell_sums.TOTAL] - sums[cell_sums.NULL_MEAN]) / sums[cell_sums.ROWS]
            for sums in each
        ]

    def _row_sums(self, terms: Terms, kept: int, whole: bool) -> tuple[Floats, Floats]:
        rows, batches, runs, groups = self._sorted(
            (*terms[:kept], terms[-1]), () if whole else terms
        )
        sums, totals = np.zeros(cell_sums.SUMS), np.zeros(len(self.sample.batch_edges) - 1)
        x = self._code_of(terms[kept:-1]).take(rows).astype(np.uint32)
        if len(rows):
            cell_sums.sparse_sums(x, batches, runs, groups, sums, totals)
        return sums, totals

    def _sorted_cells(self, terms: Terms, needed: Terms) -> tuple[Integers, ...]:
        """The rows with all `needed` terms, by (z, y); their batches; and the edges of runs."""
        sample = self.sample
        past = self._code_of(terms[:-1])
        cells = joint_code([past, sample.term(*terms[-1])], sample.size)
        rows = np.argsort(cells, kind="stable")
        if needed:
            rows = rows[sample.usable(needed)[rows]]
        runs = _run_edges(cells[rows])
        return rows, self._batch_of[rows], runs, _run_edges(past[rows[runs[:-1]]])

    @cached_property
    def _batch_of(self) -> Integers:
        sizes = np.diff(self.sample.batch_edges)
        return np.repeat(np.arange(len(sizes), dtype=np.uint32), sizes)


def _run_edges(ascending: Integers) -> Integers:
    return np.flatnonzero(
        np.concatenate([[True], ascending[1:] != ascending[:-1], [True]])[: len(ascending) + 1]
    )
