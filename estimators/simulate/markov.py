"""Networks of finite Markov chains, whose directed information is known exactly."""

import itertools
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import entr

from estimators.arrays import Floats, Integers
from estimators.checks import whole_number
from estimators.compiling import compiled

MOST_STATES = 4096  # the transition matrix is dense
MOST_CELLS = 50_000_000


class MarkovNetwork:
    """Each signal draws its next symbol from a table, given its parents' last symbols.

    `tables[i]` has one axis for each of `parents[i]`, in that order, and a last axis for the new
    symbol. A signal with memory lists itself as a parent.

    >>> copy = MarkovNetwork([[], [0]], [[0.5, 0.5], [[1, 0], [0, 1]]])
    >>> round(float(copy.directed_information()[0, 1]), 6)
    0.693147
    """

    def __init__(self, parents: Sequence[Sequence[int]], tables: Sequence[ArrayLike]) -> None:
        if len(parents) != len(tables):
            raise ValueError(f"there are {len(parents)} lists of parents but {len(tables)} tables")
        self.parents = [tuple(map(int, listed)) for listed in parents]
        self.tables = [np.array(table, dtype=float, ndmin=1) for table in tables]
        self.size = len(self.tables)
        self.symbols = [table.shape[-1] for table in self.tables]
        for signal, (listed, table) in enumerate(zip(self.parents, self.tables, strict=True)):
            if not all(0 <= parent < self.size for parent in listed):
                raise ValueError(f"signal {signal} has a parent outside 0 to {self.size - 1}")
            shape = (*(self.symbols[parent] for parent in listed), self.symbols[signal])
            if table.shape != shape:
                raise ValueError(f"table {signal} has the shape {table.shape}, and needs {shape}")
            if (table < 0).any() or not np.allclose(table.sum(axis=-1), 1):
                raise ValueError(
                    f"table {signal} must hold probabilities that sum to 1 in each row"
                )

    @classmethod
    def random(
        cls,
        size: int,
        *,
        symbols: int = 2,
        density: float = 0.3,
        concentration: float = 1.0,
        seed: int | None = None,
    ) -> "MarkovNetwork":
        """Dirichlet tables, with weaker links the higher the `concentration`.

        Each signal depends on its own past, and on each other's with probability `density`.
        """
        generator = np.random.default_rng(seed)
        linked = (generator.random((size, size)) < density) | np.eye(size, dtype=bool)
        parents = [np.flatnonzero(row).tolist() for row in linked]
        if sum(symbols ** (len(listed) + 1) for listed in parents) > MOST_CELLS:
            raise ValueError("the tables would not fit in memory: lower the density")
        weights = np.full(symbols, concentration)
        tables = [generator.dirichlet(weights, (symbols,) * len(listed)) for listed in parents]
        return cls(parents, tables)

    def sample(
        self, rows: int, *, burn_in: int = 1000, seed: int | np.random.Generator | None = None
    ) -> Integers:
        """A (rows, m) recording of symbols from 0, after `burn_in` steps from all zeros."""
        strides = np.zeros((self.size, self.size), dtype=np.int64)
        for signal, listed in enumerate(self.parents):
            for axis, parent in enumerate(listed):
                strides[signal, parent] += math.prod(self.tables[signal].shape[axis + 1 :])
        cumulative = np.concatenate([table.cumsum(axis=-1).ravel() for table in self.tables])
        offsets = np.cumsum([0] + [table.size for table in self.tables])
        uniforms = np.random.default_rng(seed).random((1 + burn_in + rows, self.size))
        return _run(cumulative, offsets, strides, np.array(self.symbols), uniforms)[1 + burn_in :]

    def directed_information(
        self, order: int = 1, *, same_step: bool = False, given: Sequence[int] = ()
    ) -> Floats:
        """The exact information of the given order, [source, target], in nats.

        The signals in `given` are conditioned on, and have no row or column. A pair needs only its
        ancestors and theirs, so a large network is fine while these are few.
        """
        order = whole_number("order", order, 1)
        if not set(given) <= set(range(self.size)):
            raise ValueError(f"given must hold positions from 0 to {self.size - 1}, not {given}")
        nodes = [signal for signal in range(self.size) if signal not in given]
        pairs_among: dict[tuple[int, ...], list[tuple[int, int]]] = {}
        for source, target in itertools.permutations(nodes, 2):
            signals = self._ancestors([source, target, *given])
            pairs_among.setdefault(signals, []).append((source, target))
        information = np.zeros((self.size, self.size))
        for signals, pairs in pairs_among.items():
            states, transitions = self._chain(signals)
            stationary = _stationary(transitions)
            for source, target in pairs:
                shown = [self._indicators(states, group) for group in ([source], [target], given)]
                law = _law_of_pair(stationary, transitions, shown, order, same_step)
                information[source, target] = _conditional_information(law)
        return information[np.ix_(nodes, nodes)]

    def minorization(self, steps: int, *, order: int = 1) -> float:
        """The largest λ that meets Assumption 2 of Quinn et al. for d = `steps` transitions."""
        if steps <= order:
            raise ValueError(f"steps must exceed the order, {order}, or the start is still in view")
        # Only the oldest row of the window depends on the start; the others follow from it.
        _, transitions = self._chain(tuple(range(self.size)))
        return min(1.0, float(np.linalg.matrix_power(transitions, steps - order).min(axis=0).sum()))

    def _ancestors(self, signals: Sequence[int]) -> tuple[int, ...]:
        found, newest = set(signals), set(signals)
        while newest:
            newest = {parent for signal in newest for parent in self.parents[signal]} - found
            found |= newest
        return tuple(sorted(found))

    def _indicators(self, states: dict[int, Integers], signals: Sequence[int]) -> Floats:
        """[joint symbol of these signals, state]: 1 where the state has that symbol."""
        codes = np.zeros_like(next(iter(states.values())))
        for signal in signals:
            codes = codes * self.symbols[signal] + states[signal]
        return np.eye(codes.max() + 1)[codes].T

    def _chain(self, signals: tuple[int, ...]) -> tuple[dict[int, Integers], Floats]:
        """Each signal's symbol in each joint state, and the transition matrix of those states."""
        shape = [self.symbols[signal] for signal in signals]
        count = math.prod(shape)
        if count > MOST_STATES:
            raise ValueError(
                f"signals {list(signals)} have {count:,} joint states; "
                f"exact values need at most {MOST_STATES:,}"
            )
        codes: Integers = np.indices(shape).reshape(len(shape), -1)
        states = dict(zip(signals, codes, strict=True))
        transitions = np.ones((count, count))
        for signal in signals:
            rows = self.tables[signal][tuple(states[parent] for parent in self.parents[signal])]
            transitions *= rows[..., states[signal]]
        return states, transitions


def _stationary(transitions: Floats) -> Floats:
    count = len(transitions)
    system = np.eye(count) - transitions.T + 1  # π(I - P) = 0 and Σπ = 1, in one square system
    if np.linalg.cond(system, 1) > 1e13:
        raise ValueError("the network has several stationary distributions, so no one information")
    return np.linalg.solve(system, np.ones(count)).clip(0)


def _law_of_pair(
    stationary: Floats, transitions: Floats, shown: list[Floats], order: int, same_step: bool
) -> Floats:
    """P(what is known of the source, all else that is known, the target's present).

    `shown` has the indicators of the source, of the target and of the given signals.
    """
    source, target, given = shown
    count, unseen = len(stationary), np.ones((1, len(stationary)))
    if math.prod(map(len, shown)) ** (order + 1) * count > MOST_CELLS:
        raise ValueError(f"order {order} has too many histories for an exact value")

    def seeing(law: Floats, *parts: Floats) -> Floats:
        seen = np.einsum("xzs,as,bs,cs->xazbcs", law, *parts)
        return seen.reshape(len(law) * len(parts[0]), -1, count)

    law = stationary.reshape(1, 1, count)
    for _ in range(order):
        law = seeing(law, source, target, given) @ transitions
    return seeing(law, source if same_step else unseen, unseen, given) @ target.T


def _conditional_information(law: Floats) -> float:
    """I(x; y | z) of a table with the axes x, z, y."""
    with_source = entr(law).sum() - entr(law.sum(axis=2)).sum()
    without = entr(law.sum(axis=0)).sum() - entr(law.sum(axis=(0, 2))).sum()
    difference = float(without - with_source)
    return difference if difference > 1e-13 else 0.0  # a true zero must not round to a tiny value


@compiled()
def _run(
    cumulative: Floats, offsets: Integers, strides: Integers, symbols: Integers, uniforms: Floats
) -> Integers:
    rows, size = uniforms.shape
    series = np.zeros((rows, size), dtype=np.int64)
    for time in range(1, rows):
        for signal in range(size):
            row = offsets[signal]
            for parent in range(size):
                row += strides[signal, parent] * series[time - 1, parent]
            for symbol in range(symbols[signal] - 1):
                series[time, signal] += uniforms[time, signal] >= cumulative[row + symbol]
    return series
