"""Tree distributions on finite alphabets."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import entr, xlogy

from estimators.arrays import Floats, Integers
from estimators.trees.distributions.tree import Seed, Tree, columns_of

if TYPE_CHECKING:
    import pandas as pd

MOST_JOINT_CELLS = 2**24
MOST_SYMBOLS_IN_ALL = 10_000  # the table of all pairs then takes 800 MB


class DiscreteTree(Tree):
    """P(x) = Π P(x_i | x_parent(i)).

    `tables[i]` is a root's probabilities, or a matrix with a row for each of the parent's symbols.
    `symbols[i]` names the variable's symbols, which are otherwise 0, 1, ...

    >>> noisy = [[0.9, 0.1], [0.1, 0.9]]
    >>> chain = DiscreteTree([-1, 0, 1], [[0.5, 0.5], noisy, noisy])
    >>> np.exp(chain.log_likelihood([[0, 0, 1]])).round(3).tolist()
    [0.045]
    """

    def __init__(
        self,
        parents: Sequence[int],
        tables: Sequence[ArrayLike],
        *,
        labels: Sequence[Hashable] | None = None,
        symbols: Sequence[ArrayLike] | None = None,
    ) -> None:
        super().__init__(parents, labels)
        if len(tables) != self.size:
            raise ValueError(f"{self.size} variables need {self.size} tables, not {len(tables)}")
        # A root has one row, as if its parent had one symbol.
        self.tables = [np.array(table, dtype=float, ndmin=2) for table in tables]
        self.sizes = np.array([table.shape[-1] for table in self.tables])
        named = map(np.arange, self.sizes) if symbols is None else map(np.array, symbols)
        self.symbols = list(named)
        if [len(names) for names in self.symbols] != self.sizes.tolist():
            raise ValueError("symbols must name each column of each variable's table")
        for node, (label, table) in enumerate(zip(self.labels, self.tables, strict=True)):
            parent = self.parents[node]
            shape = (int(self.sizes[parent]) if parent >= 0 else 1, table.shape[-1])
            if table.shape != shape:
                raise ValueError(f"the table of {label!r} has the shape {table.shape}, not {shape}")
            if (table < 0).any() or not np.allclose(table.sum(axis=1), 1):
                raise ValueError(f"each row of the table of {label!r} must be probabilities")
            table /= table.sum(axis=1, keepdims=True)

    @classmethod
    def random(
        cls, size: int, *, symbols: int = 2, concentration: float = 1.0, seed: Seed = None
    ) -> "DiscreteTree":
        """Each variable hangs from a random earlier one, by a table of Dirichlet rows."""
        generator = np.random.default_rng(seed)
        parents = [-1, *generator.integers(np.arange(1, size))]
        weights = np.full(symbols, concentration)
        tables = [generator.dirichlet(weights, symbols if node else 1) for node in range(size)]
        return cls(parents, tables)

    def sample(self, rows: int, *, seed: Seed = None) -> "pd.DataFrame":
        """Independent rows."""
        generator = np.random.default_rng(seed)
        codes = np.zeros((self.size + 1, rows), np.min_scalar_type(self.sizes.max()))
        for node in self.order:  # the spare last row of zeros is every root's parent
            uniform = generator.random(rows)
            for cumulative in self.tables[node].cumsum(axis=1).T[:-1]:
                codes[node] += uniform >= cumulative.take(codes[self.parents[node]])
        return self._frame([names.take(codes[node]) for node, names in enumerate(self.symbols)])

    def log_likelihood(self, data: Any) -> Floats:
        """Each row's log-probability: -∞ with an unknown symbol, and NaN with a missing value."""
        frame = columns_of(data, self.labels)
        codes = list(map(_places, self.symbols, (column for _, column in frame.items())))
        total = np.zeros(len(frame))
        for node, (parent, table) in enumerate(zip(self.parents, self.tables, strict=True)):
            logs = xlogy(1, np.pad(table, (0, 1)))  # an unknown symbol's code, -1, finds the pad
            total += logs[codes[parent] if parent >= 0 else 0, codes[node]]
        return np.where(frame.isna().any(axis=1), np.nan, total)

    def divergence_from(self, known: "DiscreteTree | ArrayLike") -> float:
        """D(known ‖ this tree) in nats. `known` is a tree, or a joint table with an axis each."""
        law: DiscreteTree | JointTable
        if isinstance(known, DiscreteTree):
            law, positions = known, self._positions_in(known)
        else:
            law, positions = JointTable(known), list(range(self.size))
            if len(law.sizes) != self.size:
                raise ValueError(f"the table has {len(law.sizes)} axes, for {self.size} variables")
        codes = [self._codes(node, law.symbols[place]) for node, place in enumerate(positions)]
        cross_entropy = 0.0
        for node, (parent, table) in enumerate(zip(self.parents, self.tables, strict=True)):
            if parent < 0:
                truth, rows = law.pair(positions[node], positions[node]).sum(axis=0), [0]
            else:
                truth, rows = law.pair(positions[parent], positions[node]), codes[parent]
            cross_entropy -= xlogy(truth, np.pad(table, (0, 1))[np.ix_(rows, codes[node])]).sum()
        return max(float(cross_entropy - law.entropy()), 0.0)

    def entropy(self) -> float:
        """In nats."""
        marginals = self._marginals
        by_node = zip(self.parents, self.tables, strict=True)
        return float(sum(marginals[parent] @ entr(table).sum(axis=1) for parent, table in by_node))

    def joint(self, positions: Sequence[int] | None = None) -> Floats:
        """The table of all variables, or of those at some positions, one axis each."""
        wanted = list(range(self.size) if positions is None else positions)
        if np.log(self.sizes[wanted]).sum() > np.log(MOST_JOINT_CELLS + 1):
            raise ValueError(f"the joint table would have over {MOST_JOINT_CELLS:,} cells")
        # below[node] is P(the wanted variables under it | its symbol), that symbol's axis last.
        below: dict[int, Floats] = {}
        axes = np.indices(self.sizes[wanted].tolist(), sparse=True)
        for node, codes in zip(wanted, axes, strict=True):
            below[node] = below.get(node, 1.0) * np.eye(self.sizes[node])[codes]
        for node in reversed(self.order):
            if node in below:
                parent = self.parents[node]
                below[parent] = below.get(parent, 1.0) * (below.pop(node) @ self.tables[node].T)
        return below[-1][..., 0]

    def pair(self, one: int, other: int) -> Floats:
        """The joint table of the variables at two positions, from a cache of all pairs."""
        return self.pairs[self._block(one), self._block(other)]

    @cached_property
    def pairs(self) -> Floats:
        """Every pair's joint table, as the blocks of one symmetric matrix."""
        total = int(self.sizes.sum())
        if total > MOST_SYMBOLS_IN_ALL:
            raise ValueError(f"{total:,} symbols in all are over the {MOST_SYMBOLS_IN_ALL:,} limit")
        pairs, placed = np.zeros((total, total)), np.zeros((1, total))
        for node in self.order:
            # Given its parent, a variable is independent of all that were placed before it.
            block, parent = self._block(node), self.parents[node]
            pairs[block] = self.tables[node].T @ (
                placed if parent < 0 else pairs[self._block(parent)]
            )
            pairs[:, block] = pairs[block].T
            pairs[block, block] = np.diag(self._marginals[node])
            placed[0, block] = self._marginals[node]
        return pairs

    @cached_property
    def _marginals(self) -> dict[int, Floats]:
        marginals = {-1: np.ones(1)}
        for node in self.order:
            marginals[node] = marginals[self.parents[node]] @ self.tables[node]
        return marginals

    def _block(self, node: int) -> slice:
        start = self.sizes[:node].sum()
        return slice(start, start + self.sizes[node])

    def _codes(self, node: int, symbols: Integers) -> list[int]:
        """Each symbol's place among ours, or -1. Bare positions 0, 1, ... go by position."""
        ours, theirs = self.symbols[node].tolist(), symbols.tolist()
        if theirs == list(range(len(ours))) and not set(ours) <= set(theirs):
            return theirs
        return [ours.index(symbol) if symbol in ours else -1 for symbol in theirs]


class JointTable:
    """A checked table of probabilities or counts, one axis a variable."""

    def __init__(self, table: ArrayLike) -> None:
        try:
            cells = np.array(table, dtype=float)
        except (TypeError, ValueError):
            raise ValueError("a joint table must be an array of numbers") from None
        if not (valid := np.isfinite(cells) & (cells >= 0)).all():
            place = tuple(np.argwhere(~valid)[0].tolist())
            raise ValueError(f"the joint table has {cells[place]} at {place}, not a probability")
        total = cells.sum()
        if abs(total - 1) > 1e-5 and (total == 0 or (cells % 1).any()):
            raise ValueError(f"the joint table must sum to 1 or hold counts; it sums to {total:g}")
        self.cells = cells / total
        self.sizes = np.array(cells.shape)
        self.symbols = [np.arange(size) for size in cells.shape]

    def pair(self, one: int, other: int) -> Floats:
        if one == other:
            return np.diag(np.einsum(self.cells, range(self.cells.ndim), [one]))
        return np.einsum(self.cells, range(self.cells.ndim), [one, other])

    def entropy(self) -> float:
        return float(entr(self.cells).sum())


def _places(symbols: np.ndarray, column: "pd.Series") -> Integers:
    """Each value's place among the symbols, or -1."""
    import pandas as pd

    known = pd.Index(symbols)
    # Of "1", "2" and "3+", a few rows may show only those that read as numbers.
    if "O" in (known.dtype.kind, column.dtype.kind):
        known, column = known.astype("string"), column.convert_dtypes().astype("string")
    return known.get_indexer(column)
