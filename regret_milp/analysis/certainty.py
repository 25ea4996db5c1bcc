"""Which arcs the intervals settle, whatever the true weights are."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from ..arrays import FloatTable, Mask
from ..exact.enumeration import spanning_trees
from ..instance import Edge, Instance
from ..reductions.canonical import canonical_graph
from ..reductions.decomposition import decompose, piece
from ..reductions.parts import midpoint_standing
from ..reductions.presolve import useful_arcs
from ..trees.graph import CostGraph
from ..trees.kruskal import bottlenecks
from ..trees.rooted import replacement_costs, rooted
from ..trees.worst_case import cheapest_tree, worst_case

CERTAIN, OPEN, EXCLUDED = "certain", "open", "excluded"

_BASE = 2**38
_ENUMERATION_BUDGET = 25_000  # enough for a complete graph on five nodes with a free root


@dataclass(frozen=True, eq=False, repr=False)
class Certainty:
    """A label for each arc of an instance. Side constraints play no part.

    A `certain` arc is in a best tree of every scenario, and an `excluded` one is in no best tree
    of any. These two labels are never wrong. Unless the test is `exact`, some `open` arcs may in
    truth be one or the other.
    """

    instance: Instance
    labels: NDArray[np.str_]  # in the order of the instance's arcs
    exact: bool = field(kw_only=True)

    def __getitem__(self, edge: Edge) -> str:
        return str(self.labels[self.instance.arc_numbers([edge])[0]])

    @property
    def certain(self) -> list[Edge]:
        return self._edges(CERTAIN)

    @property
    def open(self) -> list[Edge]:
        return self._edges(OPEN)

    @property
    def excluded(self) -> list[Edge]:
        return self._edges(EXCLUDED)

    def __repr__(self) -> str:
        counts = (f"{(self.labels == name).sum()} {name}" for name in (CERTAIN, OPEN, EXCLUDED))
        test = "exact" if self.exact else "by a sound test, which may leave too many open"
        return f"{', '.join(counts)} ({test})"

    def _edges(self, label: str) -> list[Edge]:
        return [self.instance.edge(arc) for arc in np.flatnonzero(self.labels == label).tolist()]


def arc_certainty(instance: Instance) -> Certainty:
    """Label each arc certain, excluded or open.

    The test is exact for undirected instances, and for directed ones that leave few trees in doubt.
    """
    graph = canonical_graph(instance)
    certain, possible, exact = (_directed if graph.directed else _undirected)(graph)
    # A free root's extra arcs are numbered after the instance's own.
    labels = np.full(len(instance.lower) + graph.nodes, EXCLUDED)
    labels[graph.origin[possible]] = OPEN
    labels[graph.origin[certain]] = CERTAIN
    return Certainty(instance, labels[: len(instance.lower)], exact=exact)


def _undirected(graph: CostGraph) -> tuple[Mask, Mask, bool]:
    """An edge is certain if it is in a cheapest tree when it alone is at its upper cost."""
    tree = cheapest_tree(graph, graph.lower)
    bearable = bottlenecks(graph, tree, graph.lower)
    hung = rooted(graph, tree)
    bearable[hung.arc[1:]] = replacement_costs(graph, hung, np.arange(graph.arcs), hung)[1:]
    return graph.upper <= bearable, useful_arcs(graph), True


def _directed(graph: CostGraph) -> tuple[Mask, Mask, bool]:
    """The cheapest trees of any scenario are those made of a cheapest tree of each piece."""
    pieces = decompose(graph).pieces
    trees, regret, _ = midpoint_standing(pieces)
    unbeaten = regret == 0
    for index in np.flatnonzero(unbeaten & (np.diff(pieces.arcs_before) > 1)).tolist():
        tree = trees[slice(*pieces.nodes_before[index : index + 2])] - pieces.arcs_before[index]
        unbeaten[index] = worst_case(piece(pieces, index), tree).regret == 0  # kernels round
    certain = graph.mask(pieces.origin[trees[np.repeat(unbeaten, np.diff(pieces.nodes_before))]])
    possible, budget = graph.mask(pieces.origin), _ENUMERATION_BUDGET
    for index in np.flatnonzero(np.diff(pieces.arcs_before) > 1).tolist():
        part = piece(pieces, index)
        budget -= _enumeration_work(part)
        if budget < 0:
            break
        certain[part.origin], possible[part.origin] = _enumerated(part)
    return certain, possible, budget >= 0


def _enumeration_work(graph: CostGraph) -> int:
    """A bound on the number of trees, times their size."""
    return math.prod(np.diff(graph.first[1:]).tolist()) * graph.nodes


def _enumerated(graph: CostGraph) -> tuple[Mask, Mask]:
    """It is enough to try the scenarios that put one tree at its lower costs, the rest at upper."""
    trees = np.array([graph.mask(tree) for tree in spanning_trees(graph)], float)
    # How much more the row's tree costs than the column's, in the row's scenario: `excess` is the
    # sum's leading digits, rounded down, and `more` whether anything was rounded off.
    excess, more = np.zeros((len(trees), len(trees))), np.zeros((len(trees), len(trees)), np.bool_)
    for lower, upper in _digits(np.array([graph.lower, graph.upper])):
        excess += (trees * lower) @ (1 - trees).T - (1 - trees) @ (trees * upper).T
        carried = np.floor(excess / _BASE)
        excess, more = carried, more | (excess > carried * _BASE)
    best = ((excess < 0) | ((excess == 0) & ~more)).all(axis=1)
    matched = (excess >= 0)[best] @ trees
    return (matched > 0).all(axis=0), trees[best].sum(axis=0) > 0


def _digits(costs: FloatTable) -> Iterator[FloatTable]:
    """In a base that doubles add exactly, the least digit first.

    Short decimals count as they were typed, so that 0.1 + 0.2 ties with 0.3.
    """
    exact = costs.ravel().tolist()
    typed = [Decimal(f"{cost:.15g}") for cost in exact]
    ratios = [
        cost.as_integer_ratio() for cost in (typed if [*map(float, typed)] == exact else exact)
    ]
    common = math.lcm(*(denominator for _, denominator in ratios))
    sizes = np.array([abs(top) * (common // bottom) for top, bottom in ratios], object)
    while sizes.any():
        yield np.sign(costs) * (sizes % _BASE).astype(float).reshape(costs.shape)
        sizes //= _BASE
