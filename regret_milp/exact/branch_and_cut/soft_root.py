"""The root of a digraph's search by the set LP: its bound, and the trees that its x suggests."""

import numpy as np

from regret_milp.arrays import Mask
from regret_milp.heuristics.local_search import improve_tree
from regret_milp.trees.worst_case import cheapest_tree_at_any_cost

from .bounding import Bounder
from .cuts.sets.ascent import Ascent

_FIRST_ROUNDED = 3  # before this round, x says little
_MOST_NODES_ROUNDED = 2000  # on more, a local search takes longer than a round


def ascend(bounder: Bounder, is_open: Mask) -> Ascent:
    """`is_open` must hold a tree."""
    incumbent, graph, rules = bounder.incumbent, bounder.incumbent.graph, bounder.incumbent.rules
    assert incumbent.tree is not None
    order = np.argsort(np.argsort(graph.upper)) / graph.arcs - graph.mask(incumbent.tree)
    start = cheapest_tree_at_any_cost(graph, np.where(is_open, order, np.inf))
    ascent, rounded = Ascent(incumbent, is_open, start), _FIRST_ROUNDED - 1
    for bound in ascent.bounds():
        bounder.prove(bound)
        if bound >= bounder.cutoff:
            break
        if ascent.rounds > rounded and graph.nodes <= _MOST_NODES_ROUNDED:
            x, rounded = ascent.program.x, ascent.rounds
            tree = cheapest_tree_at_any_cost(graph, np.where(is_open, -x, np.inf))
            near = (x > 0) | graph.mask(incumbent.tree)
            incumbent.offer(improve_tree(graph, tree, near, rules.required, incumbent.run))
    return ascent
