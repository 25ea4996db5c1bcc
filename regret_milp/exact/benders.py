"""Benders decomposition: solve a program over trees, add the cut of its tree's rival, repeat."""

from ..compiling import Ints
from ..record import Record
from ..rules import LinearRows
from ..trees.graph import CostGraph
from ..trees.worst_case import worst_case
from .mip import MipSolver
from .tree_mip import TreeMip, rival_cost_row, solve_scaled

MOST_ARCS = 500_000


def benders(record: Record) -> None:
    if record.graph.arcs > MOST_ARCS:
        raise ValueError(f"benders takes at most {MOST_ARCS:,} arcs; use branch-and-cut")
    solve_scaled(record, _search)


def _search(record: Record, solver: MipSolver) -> None:
    master, tree = TreeMip(record), record.tree
    seen = set()
    while tree is not None and not record.closed:
        if (key := frozenset(tree.tolist())) in seen:
            master.exclude(tree)
        else:
            seen.add(key)
            master.add_rows(_rival_cut(record.graph, tree))
        tree = master.solve(solver)


def _rival_cut(graph: CostGraph, tree: Ints) -> LinearRows:
    """`rival_cost` is at most what this tree's rival costs in the worst scenario of any `x`."""
    rival = worst_case(graph, tree).rival
    return rival_cost_row(graph.lower[rival].sum(), (graph.upper - graph.lower) * graph.mask(rival))
