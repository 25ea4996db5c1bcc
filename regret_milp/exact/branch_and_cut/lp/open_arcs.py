"""The arcs open to the chosen tree, and the fixings of one node of the search."""

import numpy as np

from regret_milp.arrays import Ints, Mask
from regret_milp.linear import Entries
from regret_milp.trees.graph import CostGraph, both_ways

OFF, FREE, ON = -1, 0, 1
State = np.ndarray[tuple[int], np.dtype[np.int8]]
"""OFF, FREE or ON for each open arc. ON means that the arc, or else its reverse, is in the tree."""


class Orientation:
    """A problem as a digraph: an undirected edge is an arc each way, and a directed one itself.

    One arc into each node says, in n sparse rows, what would otherwise take a long chain of dense
    subtour rows. "Edge" means the problem's own, and "arc" the digraph's.
    """

    def __init__(self, problem: CostGraph) -> None:
        self.problem = problem
        graph = self.graph = both_ways(problem)
        self.arcs_of = np.full((problem.arcs, 1 if problem.directed else 2), -1)
        backwards = graph.head != problem.head[graph.origin]
        self.arcs_of[graph.origin, 1 * backwards] = np.arange(graph.arcs)

    def on_arcs(self, entries: Entries) -> Entries:
        """Coefficients on edges, as coefficients on the arcs that stand for them."""
        entry, way = (self.arcs_of[entries.across] >= 0).nonzero()
        arcs = self.arcs_of[entries.across[entry], way]
        return Entries(entries.line[entry], arcs, entries.value[entry])

    def cheapest_into_each_node(self, count: int) -> Ints:
        graph = self.graph
        return (np.arange(graph.arcs) - graph.first[graph.head] < count).nonzero()[0]


class OpenArcs:
    """The open arcs, numbered from 0, so that a `State` is short once most arcs are ruled out."""

    def __init__(self, ways: Orientation, is_open: Mask) -> None:
        self.ways, self.is_open = ways, is_open
        self.graph = ways.graph.subgraph(is_open)
        self.arcs = self.graph.origin
        self.number = np.where(is_open, np.cumsum(is_open) - 1, -1)

    def edges(self, choices: Mask) -> Ints:
        return self.ways.problem.mask(self.ways.graph.origin[self.arcs[choices]]).nonzero()[0]

    def split(self, state: State, edge: int, side: int) -> State:
        """One side of a branch. On side 1 the tree has the edge, or in a digraph a cheaper arc into
        the same node: ruling out just one of many like arcs would only move x to the next."""
        state = state.copy()
        if not self.ways.problem.directed:
            self.fix_edge(state, edge, ON if side else OFF)
            return state
        head = self.ways.graph.head[edge]
        start, stop = self.graph.first[head : head + 2]
        dearer = self.arcs.searchsorted(edge, "right")
        state[slice(dearer, stop) if side else slice(start, dearer)] = OFF
        return state

    def fix_edge(self, state: State, edge: int, side: int) -> None:
        arcs = [arc for arc in self.ways.arcs_of[edge] if arc >= 0 and self.is_open[arc]]
        ways = [choice for choice in self.number[arcs] if state[choice] != OFF]
        if side == ON and not ways:
            state[:] = OFF
        elif side == ON and len(ways) == 1:
            head = self.graph.head[ways[0]]
            others = state[self.graph.first[head] : self.graph.first[head + 1]]
            others[others == FREE] = OFF
        state[ways] = side
