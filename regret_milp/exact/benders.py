"""Benders decomposition: solve a program over trees, add the cut of its tree's rival, repeat."""

from ..arrays import Ints
from ..highs.mip import MipSolver
from ..incumbent import Incumbent
from ..linear import LinearRows
from ..trees.graph import CostGraph
from ..trees.worst_case import worst_case
from .tree_mip import TreeMip, rival_cost_row, solve_on_highs

MOST_ARCS = 500_000


def benders(incumbent: Incumbent) -> None:
    if incumbent.graph.arcs > MOST_ARCS:
        raise ValueError(f"benders takes at most {MOST_ARCS:,} arcs; use branch-and-cut")
    solve_on_highs(incumbent, _search)


def _search(incumbent: Incumbent, solver: MipSolver) -> None:
    master, tree = TreeMip(incumbent), incumbent.tree
    seen = set()
    while tree is not None and not incumbent.closed:
        if (key := frozenset(tree.tolist())) in seen:
            master.exclude(tree)
        else:
            seen.add(key)
            master.add_rows(_rival_cut(incumbent.graph, tree))
        tree = master.solve(solver)


def _rival_cut(graph: CostGraph, tree: Ints) -> LinearRows:
    """`rival_cost` is at most what this tree's rival costs in the worst scenario of any `x`."""
    rival = worst_case(graph, tree).rival
    return rival_cost_row(graph.lower[rival].sum(), (graph.upper - graph.lower) * graph.mask(rival))
