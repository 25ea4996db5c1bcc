"""The quick search on small directed parts, all in one kernel.

Such a search takes a tenth as long as making an incumbent and a scaled problem for it in Python.
"""

import numpy as np

from regret_milp.arrays import Floats, FloatTable, Ints
from regret_milp.kernels import kernel, subkernel
from regret_milp.reductions.decomposition import Pieces, piece
from regret_milp.reductions.parts import Parts, Standing, keep
from regret_milp.reductions.scaling import SCALED_REGRET
from regret_milp.trees.condensing import TRUSTED_SPREAD
from regret_milp.trees.graph import ROOT, CostGraph
from regret_milp.trees.structures import singletons
from regret_milp.trees.worst_case import scored

from .lagrangian import Problem, Stack, explore
from .quick_search import NODE_WEIGHTS

_MOST_NODES = 40
_STEP, _MOST_STEPS = 0.999, 1e4  # whole regrets differ by 1, which must stand out from rounding
_ROOT_WEIGHTS = 1 / (np.arange(9)[:, None] + [1, 2])
_DEPTH, _MOST_SEARCH_NODES = 30, 200


def search_small_parts(parts: Parts) -> None:
    run, unsolved = parts.whole.run, parts.unsolved()

    def search(pieces: Pieces, standing: Standing, indices: Ints) -> None:
        gained = np.zeros(1)
        run.nodes += _search(pieces, standing, indices, NODE_WEIGHTS, run.gap, gained)
        run.tally.add_branching(gained[0])

    parts.solve_in_batches(
        search, unsolved[np.diff(parts.pieces.nodes_before)[unsolved] <= _MOST_NODES]
    )


@kernel
def _search(
    pieces: Pieces,
    standing: Standing,
    indices: Ints,
    weights: FloatTable,
    gap: float,
    gained: Floats,
) -> int:
    """Returns the nodes of all searches, and adds to `gained` what branching did for the bound."""
    nodes = 0
    for index in indices:
        graph, regret = piece(pieces, index), standing.regret[index]
        size, whole_numbers = 0.0, regret < _MOST_STEPS
        for arc in range(len(graph.lower)):
            size = max(size, max(graph.upper[arc], -graph.lower[arc]))
            whole_numbers &= graph.lower[arc] % 1 == 0 and graph.upper[arc] % 1 == 0
        if not graph.nodes * size < TRUSTED_SPREAD * regret < np.inf:
            continue
        tree = standing.trees[pieces.nodes_before[index] : pieces.nodes_before[index + 1]].copy()
        for place in range(len(tree)):
            tree[place] -= pieces.arcs_before[index]
        share = 1 - (_STEP / regret if whole_numbers else 0.9 * gap)
        problem, stack = _root(_scaled(graph, size, regret), tree, share)
        height, _ = explore(problem, stack, 1, _ROOT_WEIGHTS.copy(), 1)
        at_root = stack.bound[0] / SCALED_REGRET * regret if height else np.inf
        height, done = explore(problem, stack, height, weights, _MOST_SEARCH_NODES)
        keep(pieces, standing, index, scored(graph, graph.lower.copy(), problem.best))
        if not height:
            proved = 1.0 if whole_numbers else min(problem.floor[0] / problem.regret[0], 1.0)
            standing.bound[index] = proved * standing.regret[index]
            gained[0] += max(standing.bound[index] - max(at_root, regret / 2), 0.0)
        nodes += done
    return nodes


@subkernel
def _root(graph: CostGraph, tree: Ints, share: float) -> tuple[Problem, Stack]:
    shape, scenario = (_DEPTH, len(graph.lower)), graph.lower.copy()
    stack = Stack(np.empty(shape), np.empty(shape), np.zeros(_DEPTH), np.zeros(_DEPTH))
    for arc in range(shape[1]):
        stack.cost[0, arc], stack.x[0, arc] = graph.upper[arc], 0.0
    for arc in tree:
        stack.x[0, arc] = 1.0
    x, regret, floor = np.zeros(shape[1]), np.full(1, SCALED_REGRET), np.full(1, np.inf)
    return Problem(graph, graph, graph.origin, x, scenario, share, tree, regret, floor), stack


@subkernel
def _scaled(graph: CostGraph, size: float, regret: float) -> CostGraph:
    """A free root's arcs become so dear that no cheapest tree would use two."""
    lower, upper = graph.lower.copy(), graph.upper.copy()
    for arc in range(len(lower)):
        extra = 4 * graph.nodes * size if graph.free_root and graph.tail[arc] == ROOT else 0.0
        lower[arc] = (lower[arc] + extra) / regret * SCALED_REGRET
        upper[arc] = (upper[arc] + extra) / regret * SCALED_REGRET
    arcs = singletons(len(lower))
    return CostGraph(
        graph.nodes, graph.tail, graph.head, lower, upper, graph.first, arcs, True, graph.free_root
    )
