"""Discrete distributions as the search sees them: by their pairs, and four variables at a time."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence

import numpy as np

from estimators.arrays import Floats, Integers
from estimators.compiling import compiled
from estimators.trees.distributions.discrete import MOST_SYMBOLS_IN_ALL, DiscreteTree
from estimators.trees.exponents import crossover
from estimators.trees.exponents.search import Pair

MOST_SYMBOLS = 32  # a crossover's table has up to the fourth power of this
CELLS_AT_ONCE = 2_000_000


class DiscreteLaw(ABC):
    """Has every pair's table, as the blocks of `pairs`."""

    def __init__(self, sizes: Integers, labels: Sequence[Hashable]) -> None:
        if sizes.max() > MOST_SYMBOLS:
            raise ValueError(
                f"{labels[int(sizes.argmax())]!r} has {sizes.max():,} symbols; an exponent "
                f"takes at most {MOST_SYMBOLS}"
            )
        if sizes.sum() > MOST_SYMBOLS_IN_ALL:
            raise ValueError(
                f"{sizes.sum():,} symbols in all; the limit is {MOST_SYMBOLS_IN_ALL:,}"
            )
        self.sizes, self.starts = sizes, sizes.cumsum() - sizes
        self.finalists = int(np.clip(20_000 // np.median(sizes) ** 4, 5, 200))
        self.pairs = self._all_pairs()
        self._density = crossover.density(self.pairs, *[self.pairs.diagonal()] * 2)
        self.information = np.maximum(self._by_pair(self.pairs * self._density), 0)

    @abstractmethod
    def _all_pairs(self) -> Floats: ...

    @abstractmethod
    def _table(self, variables: tuple[int, ...]) -> Floats:
        """The joint table of any four variables, which may repeat."""

    def _tables(self, edge: Pair, near: Integers, far: Integers) -> Floats:
        """A stack of crossovers' tables, for rivals of one shape."""
        return np.array([self._table((*edge, *rival)) for rival in zip(near, far, strict=True)])

    @np.errstate(over="ignore")
    def reach(self, budget: float) -> tuple[Floats, Floats]:
        # I(Q) is within D(Q ‖ P) of E_Q[s], and t·E_Q[s] ≤ D(Q ‖ P) + ln E_P[exp(t·s)] for any t.
        def bound(tilt: float) -> Floats:
            return (
                budget + np.log(self._by_pair(self.pairs * np.exp(tilt * self._density)))
            ) / tilt

        floor = np.full_like(self.information, -np.inf)
        ceiling = -floor
        for tilt in np.sqrt(budget) * 3.0 ** np.arange(6):
            floor, ceiling = np.maximum(floor, bound(-tilt)), np.minimum(ceiling, bound(tilt))
        return np.maximum(floor - budget, 0), ceiling + budget

    def rough_rates(self, edge: Pair, near: Integers, far: Integers, cutoff: float) -> Floats:
        rates = np.empty(len(near))
        shapes = self.sizes[near] * (MOST_SYMBOLS + 1) + self.sizes[far]
        for shape in np.unique(shapes):
            alike = np.flatnonzero(shapes == shape)
            cells = self.sizes[[*edge, near[alike[0]], far[alike[0]]]].prod()
            for part in np.array_split(alike, 1 + len(alike) * cells // CELLS_AT_ONCE):
                tables = self._tables(edge, near[part], far[part])
                rates[part] = crossover.rough_rates(tables, cutoff)
        return rates

    def rates(self, edge: Pair, rival: Pair) -> tuple[float, float]:
        table = np.ascontiguousarray(self._table((*edge, *rival)))
        return crossover.exact_rate(table), crossover.euclidean_rate(table)

    def _by_pair(self, cells: Floats) -> Floats:
        return np.add.reduceat(np.add.reduceat(cells, self.starts, axis=1), self.starts, axis=0)


class RowLaw(DiscreteLaw):
    """Weighted rows of codes [variable, row]: a sample, or the cells of a joint table."""

    def __init__(self, codes: Integers, weights: Floats, labels: Sequence[Hashable]) -> None:
        sizes = codes.max(axis=1).astype(np.int64) + 1
        self._codes, self._weights = np.ascontiguousarray(codes, dtype=np.uint8), weights
        super().__init__(sizes, labels)

    def _all_pairs(self) -> Floats:
        variables = np.repeat(np.arange(len(self.sizes)), self.sizes)
        symbols = (np.arange(len(variables)) - self.starts[variables]).astype(np.uint8)[:, None]
        pairs = np.zeros((len(variables), len(variables)))
        for start in range(0, len(self._weights), 2048):
            rows = slice(start, start + 2048)
            shown = (self._codes[variables, rows] == symbols) * np.sqrt(self._weights[rows])
            pairs += shown @ shown.T
        return pairs / self._weights.sum()

    def _table(self, variables: tuple[int, ...]) -> Floats:
        table = np.zeros(self.sizes[list(variables)])
        a, b, c, d = (self._codes[variable] for variable in variables)
        _tally(a, b, c, d, self._weights, table)
        return table / table.sum()


class TreeLaw(DiscreteLaw):
    """A tree distribution, whose joint table is never made."""

    def __init__(self, tree: DiscreteTree) -> None:
        self._tree = tree
        super().__init__(tree.sizes, tree.labels)

    def _all_pairs(self) -> Floats:
        return self._tree.pairs

    def _table(self, variables: tuple[int, ...]) -> Floats:
        return self._tree.joint(variables)

    def _tables(self, edge: Pair, near: Integers, far: Integers) -> Floats:
        one, other = edge
        # Across an edge, each side depends on the other only through its own end of that edge.
        to_near, to_far = self._given(one, near), self._given(other, far)
        return np.ascontiguousarray(
            self._tree.pair(one, other)[:, :, None, None]
            * to_near[:, :, None, :, None]
            * to_far[:, None, :, None, :]
        )

    def _given(self, end: int, variables: Integers) -> Floats:
        """P(variable | end), indexed [variable, end's symbol, variable's symbol]."""
        rows = self.starts[end] + np.arange(self.sizes[end])[:, None]
        columns = self.starts[variables, None, None] + np.arange(self.sizes[variables[0]])
        return self.pairs[rows, columns] / np.maximum(self.pairs[rows, rows], 1e-300)


@compiled()
def _tally(
    a: Integers, b: Integers, c: Integers, d: Integers, weights: Floats, table: Floats
) -> None:
    for row in range(len(weights)):
        table[a[row], b[row], c[row], d[row]] += weights[row]
