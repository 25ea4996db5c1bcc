"""Greedy cuts, for undirected graphs.

The cheapest tree's cost is supermodular in the set of raised edges. So if edges are raised one at
a time in any order, the rises that they cause are the coefficients of a valid cut, and raising them
by falling x gives the tightest. The same holds in each band of costs, and for each class of edges
that interact in it, so each of those has a term of its own.
"""

from collections import deque
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from regret_milp.arrays import Floats, Ints, Mask
from regret_milp.kernels import kernel
from regret_milp.linear import Entries, ones_at
from regret_milp.trees.graph import CostGraph
from regret_milp.trees.rooted import exchange_labels, rooted
from regret_milp.trees.worst_case import cheapest_tree

from ..lp.program import TreeProgram
from ..tolerances import LEAST_GAIN
from .rival import CuttingPlanes

_MOST_BANDS = 16
_NODES_A_BAND = 8
_STEPS_AT_A_TIME = 10_000_000


class GreedyCuts(CuttingPlanes):
    """A piece is the part of one edge's interval that lies in one band; each belongs to a term."""

    name = "greedy"

    def __init__(self, program: TreeProgram, tree: Ints, graph: CostGraph | None = None) -> None:
        """`graph` may have other costs than the program's own, in the same order."""
        super().__init__(program)
        graph = self.graph = graph or program.problem
        self.all_raised = cheapest_tree(graph, graph.upper)
        none_raised = cheapest_tree(graph, graph.lower)
        self._split_into_pieces(none_raised)
        terms = self.term.max(initial=-1) + 1
        base = self.base = graph.lower[none_raised].sum()
        self.recent: deque[Floats] = deque(maxlen=20)
        most = np.bincount(self.term, self.top - self.bottom, terms)
        self.add_terms(np.append(np.zeros(terms), base), np.append(most, base))
        self.centre = graph.mask(tree).astype(float)
        self._add(self._rises(self.centre), np.ones(terms, np.bool_))

    def separate(self, violation: float) -> int:
        x, terms = self.program.usage, self.program.rival_values[: self.columns - 1]
        self.centre = (self.centre + x) / 2
        # The centre breaks the many ties in x, and so steadies the cuts.
        rise = self._rises(x + LEAST_GAIN * self.centre)
        excess = terms - np.bincount(self.term, rise * x[self.edge], len(terms))
        violated = excess > max(violation / max(len(terms), 1), LEAST_GAIN)
        if excess[violated].sum() <= violation:
            return 0
        self._add(rise, violated)
        return int(violated.sum())

    def planes(self) -> Iterator[tuple[float, Floats]]:
        for rise in self.recent:
            yield self.base, np.bincount(self.edge, rise, self.graph.arcs).astype(float)

    def _split_into_pieces(self, tree: Ints) -> None:
        graph = self.graph
        ends = np.unique(np.append(graph.lower[tree], graph.upper[self.all_raised]))
        ends = np.append(ends, ends[-1] + 1)
        bands = min(_MOST_BANDS, 1 + graph.nodes // _NODES_A_BAND)
        levels = np.unique(ends[np.linspace(0, len(ends) - 1, bands + 1).astype(int)])
        in_tree, pieces = graph.mask(tree), []
        for band, (low, high) in enumerate(pairwise(levels)):
            self.program.run.check()
            bottom, top = np.maximum(graph.lower, low), np.minimum(graph.upper, high)
            label = exchange_labels(
                graph._replace(lower=np.where(bottom < high, bottom, np.inf)), tree, in_tree
            )
            # An edge with no link has a constant rise, so all of those can share one term.
            label = np.where(np.bincount(label)[label] == 1, -1 - band, label + band * graph.arcs)
            edges = (bottom < top).nonzero()[0]
            pieces.append((edges, bottom[edges], top[edges], label[edges]))
        self.edge, self.bottom, self.top, label = map(np.concatenate, zip(*pieces, strict=True))
        self.term = np.unique(label, return_inverse=True)[1]

    def _rises(self, x: Floats) -> Floats:
        graph, order = self.graph, np.argsort(x, kind="stable")
        hung, level = rooted(graph, self.all_raised), np.zeros(len(order))
        cost = np.append(0.0, graph.upper[hung.arc[1:]])
        while len(order):  # long cycles make this quadratic
            self.program.run.check()
            order = order[_lower_edges(graph, order, hung.parent, cost, level) :]
        return np.clip(level[self.edge], self.bottom, self.top) - self.bottom

    def _add(self, rise: Floats, terms: Mask) -> None:
        self.program.run.check()
        self.recent.append(rise)
        pieces = (terms[self.term] & (rise > 0)).nonzero()[0]
        line = (np.cumsum(terms) - 1)[self.term[pieces]]
        own = terms.nonzero()[0]
        arcs = self.program.ways.on_arcs(Entries(line, self.edge[pieces], -rise[pieces]))
        self.program.add_cuts(np.zeros(len(own)), arcs, ones_at(np.arange(len(own)), own))


@kernel
def _lower_edges(graph: CostGraph, order: Ints, parent: Ints, cost: Floats, level: Floats) -> int:
    """Lower the first edges of `order`, note the `level` that each must beat, and count them.

    `parent` is the cheapest tree so far, with the `cost` above each node. Lowering an edge needs
    only the dearest edge on its cycle, which is far cheaper to find than the replacement that
    raising it would need.
    """
    seen_by, steps = np.full(graph.nodes, -1), 0
    for done, edge in enumerate(order):
        if steps > _STEPS_AT_A_TIME:
            return done
        one, other = graph.tail[edge], graph.head[edge]
        # Climb from both ends by turns, until one meets the other's trail.
        meeting, waiting = one, other
        seen_by[waiting] = edge
        while meeting < 0 or seen_by[meeting] != edge:
            if meeting >= 0:
                seen_by[meeting] = edge
            meeting, waiting = (parent[waiting] if waiting >= 0 else -1), meeting
        dearest, start, level[edge] = -1, -1, -np.inf
        for end in (one, other):
            node = end
            while node != meeting:
                if cost[node] > level[edge]:
                    dearest, start, level[edge] = node, end, cost[node]
                node, steps = parent[node], steps + 1
        if level[edge] > graph.lower[edge]:
            above, carried, node = one + other - start, graph.lower[edge], start
            while above != dearest:
                carried, cost[node] = cost[node], carried
                following, parent[node] = parent[node], above
                above, node = node, following
    return len(order)
