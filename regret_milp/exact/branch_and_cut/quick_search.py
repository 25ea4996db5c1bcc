"""A short search with no LP. It settles most small directed problems, and trims the others."""

import numpy as np

from regret_milp.arrays import FloatTable, Ints, Mask
from regret_milp.heuristics.local_search import improve_tree
from regret_milp.heuristics.neighbourhood.candidates import promising_arcs

from .bounding import Bounder
from .lagrangian import Problem, Stack, explore

_STEPS_A_PHASE = 3  # at the root; after each phase the arcs that are ruled out are dropped
NODE_WEIGHTS = np.array([[0.7, 0.5], [0.7, 0.3]])
_DEPTH = 100
_MOST_NODES_UNAIDED = 60  # above this, the search is slow to find a good tree by itself
# A unit of work is about 40 ns. All turns together take about a quarter as long as the LP would.
_WORK_A_PAIR, _MOST_WORK = 40, 800_000
_PROMISING_HEIGHTS = range(22, 2, -2)  # after each turn; a taller stack is unlikely to run out


def quick_search(bounder: Bounder) -> Mask:
    """The arcs that a better tree may still use. Not for side rows."""
    incumbent, graph, rules = bounder.incumbent, bounder.incumbent.graph, bounder.incumbent.rules
    assert incumbent.tree is not None
    if graph.nodes > _MOST_NODES_UNAIDED:
        near = promising_arcs(graph) & rules.allowed
        incumbent.offer(improve_tree(graph, incumbent.tree, near, rules.required, incumbent.run))
    search = _QuickSearch(bounder)
    for phase, depth in enumerate((1, 1, _DEPTH)):
        steps = phase * _STEPS_A_PHASE + np.arange(_STEPS_A_PHASE)
        search.advance(1 / (steps[:, None] + [1, 2]), 1)
        if not search.height:
            return graph.mask(search.arcs[:0])
        search.restart(depth)
    work = min(_WORK_A_PAIR * graph.nodes**2, _MOST_WORK)
    nodes = 1 + work // (20 * graph.nodes + len(search.arcs))
    incumbent.run.root_nodes = -1
    for tallest in _PROMISING_HEIGHTS:
        incumbent.run.nodes += search.advance(NODE_WEIGHTS, nodes)
        if not 0 < search.height <= tallest:
            break
    incumbent.run.root_nodes = incumbent.run.nodes  # the LP starts from the root again
    return graph.mask(search.arcs)


class _QuickSearch:
    def __init__(self, bounder: Bounder) -> None:
        incumbent = bounder.incumbent
        assert incumbent.tree is not None
        graph, required = incumbent.graph, incumbent.rules.required
        self.bounder, self.graph, self.height = bounder, graph, 1
        is_open = incumbent.rules.allowed.copy()
        for arc in required.nonzero()[0]:
            is_open[(graph.head == graph.head[arc]) & ~required] = False
        cost, x = np.where(is_open, graph.upper, np.inf), graph.mask(incumbent.tree).astype(float)
        self.stack = Stack(cost[None], x[None], np.zeros(1), np.zeros(1))
        self.arcs: Ints = np.arange(graph.arcs)
        self.restart(1)

    def restart(self, depth: int) -> None:
        """From the root, on the arcs that it leaves open, with room for `depth` nodes."""
        incumbent, graph, old = self.bounder.incumbent, self.graph, self.stack
        assert incumbent.tree is not None
        left = old.cost[0] < np.inf
        self.arcs = self.arcs[left]
        cost, x = np.empty((2, depth, len(self.arcs)))
        cost[0], x[0] = old.cost[0, left], old.x[0, left]
        self.stack = Stack(cost, x, old.constant.repeat(depth), old.bound.repeat(depth))
        number = np.full(graph.arcs, -1)
        number[self.arcs] = np.arange(len(self.arcs))
        self.problem = Problem(
            graph,
            own=graph.subgraph(self.arcs),
            number=number,
            x=np.zeros(graph.arcs),
            scenario=graph.lower.copy(),
            share=self.bounder.cutoff / incumbent.regret,
            best=incumbent.tree.copy(),
            regret=np.array([incumbent.regret]),
            floor=np.array([np.inf]),
        )

    def advance(self, weights: FloatTable, nodes: int) -> int:
        bounder, problem = self.bounder, self.problem
        bounder.incumbent.run.check()
        self.height, done = explore(problem, self.stack, self.height, weights, nodes)
        if problem.regret[0] < bounder.incumbent.regret:
            bounder.incumbent.offer(problem.best)
        bounder.discard(problem.floor[0])
        bounder.prove(self.stack.bound[: self.height].min(initial=np.inf))
        return done
