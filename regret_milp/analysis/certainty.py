"""Which arcs the intervals settle, whatever the true weights are."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Mask
from ..exact.enumeration import spanning_trees
from ..instance import Edge, Instance
from ..reductions.canonical import canonical_graph
from ..reductions.decomposition import decompose
from ..reductions.presolve import useful_arcs
from ..trees.graph import ROOT, CostGraph
from ..trees.kruskal import bottlenecks
from ..trees.rooted import replacement_costs, rooted
from ..trees.worst_case import cheapest_tree, midpoint_tree, worst_case

CERTAIN, OPEN, EXCLUDED = "certain", "open", "excluded"

_FEW_PARENTS = 8  # a node with more is seldom dominated, and would make that test slow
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
    certain, parts = _reduced(graph)
    possible, exact, budget = certain.copy(), True, _ENUMERATION_BUDGET
    for part in sorted(parts, key=_enumeration_work):
        arcs = part.origin
        budget -= _enumeration_work(part)
        if budget >= 0:
            certain[arcs], possible[arcs] = _enumerated(part)
        else:
            exact, possible[arcs] = False, True
            certain[arcs] = np.diff(part.first)[part.head] == 1
            tree = midpoint_tree(part)
            certain[arcs[tree]] |= worst_case(part, tree).regret == 0
    return certain, possible, exact


def _reduced(graph: CostGraph) -> tuple[Mask, list[CostGraph]]:
    """Drop arcs that no cheapest tree uses, split what is left, and repeat on each part.

    Neither step changes any scenario's cheapest trees. They are the arcs that are left with no
    alternative, and a cheapest tree of each part.
    """
    forced, finished = np.zeros(graph.arcs, np.bool_), []
    waiting = [(graph, np.arange(graph.arcs))]
    while waiting:
        whole, numbers = waiting.pop()
        parts, join = decompose(whole)
        forced[numbers[join(np.zeros(0, np.int64))]] = True
        for part in parts:
            arcs, keep = numbers[part.origin], useful_arcs(part)
            if keep.all():
                keep = ~_into_dominator(part)
            if keep.all():
                finished.append(part._replace(origin=arcs))
            else:
                waiting.append((part.subgraph(keep), arcs[keep]))
    return forced, finished


def _enumeration_work(graph: CostGraph) -> int:
    """A bound on the number of trees, times their size."""
    return math.prod(np.diff(graph.first[1:]).tolist()) * graph.nodes


def _enumerated(graph: CostGraph) -> tuple[Mask, Mask]:
    """It is enough to try the scenarios that put one tree at its lower costs, the rest at upper."""
    trees = np.array([graph.mask(tree) for tree in spanning_trees(graph)], float)

    def unshared(own: Floats, other: Floats) -> Floats:
        return (trees * own) @ (1 - trees).T + (1 - trees) @ (trees * other).T

    # How much more the row's tree costs than the column's, in the row's scenario.
    excess = unshared(graph.lower, -graph.upper)
    rounding = graph.nodes * np.finfo(float).eps * unshared(abs(graph.lower), abs(graph.upper))
    best = (excess <= rounding).all(axis=1)
    matched = (excess >= -rounding)[best] @ trees
    return (matched > 0).all(axis=0), trees[best].sum(axis=0) > 0


def _into_dominator(graph: CostGraph) -> Mask:
    """Arcs whose head is on every path from the root to their tail: they close a cycle."""
    # Letting the root reach more nodes directly can only hide such arcs.
    near_root = np.diff(graph.first) > _FEW_PARENTS
    near_root[graph.head[graph.tail == ROOT]] = True
    if near_root[1:].all():
        return np.zeros(graph.arcs, np.bool_)
    import networkx as nx

    links = nx.DiGraph((ROOT, node) for node in np.flatnonzero(near_root).tolist())
    links.add_edges_from(np.c_[graph.tail, graph.head][~near_root[graph.head]].tolist())
    dominator = nx.immediate_dominators(links, ROOT)
    nodes = np.arange(1, graph.nodes)
    above = np.array([dominator[node] for node in nodes.tolist()])
    hung = rooted(graph._replace(tail=above, head=nodes), nodes - 1)
    offset = hung.place[graph.tail] - hung.place[graph.head]
    return (offset >= 0) & (offset < hung.size[graph.head])
