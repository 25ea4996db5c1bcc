"""A problem without side constraints, presolved and split into incumbents of its own."""

import math

import numpy as np

from ..incumbent import Incumbent
from ..trees.worst_case import midpoint_tree
from .decomposition import decompose
from .presolve import useful_arcs


class Parts:
    """`incumbents` are independent, the smallest first, and each starts with its midpoint tree."""

    def __init__(self, whole: Incumbent) -> None:
        self.whole, self.passed_on = whole, math.inf
        self.core = whole.graph.subgraph(useful_arcs(whole.graph))
        graphs, self.join = decompose(self.core)
        self.incumbents = [
            Incumbent(graph, whole.run) for graph in sorted(graphs, key=lambda g: g.arcs)
        ]
        for part in self.incumbents:
            part.offer(midpoint_tree(part.graph))

    def pass_on_tree(self) -> None:
        regret, origin = sum(part.regret for part in self.incumbents), self.core.origin
        if regret < self.passed_on:
            arcs = [part.graph.origin[part.tree] for part in self.incumbents]
            tree = origin[self.join(np.concatenate([origin[:0], *arcs]))]
            # The last tree wins, so that the result does not depend on when this was called.
            self.whole.offer(tree, wins_ties=True)
            self.passed_on = regret
