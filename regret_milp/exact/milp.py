"""The flow-and-dual MILP, whole, on HiGHS: as it is written, and strengthened."""

import math
from dataclasses import replace

import numpy as np

from ..formulation.size import check_size
from ..heuristics.local_search import improve_tree
from ..highs.mip import MipSolver
from ..incumbent import Incumbent
from ..linear import LinearRows, stacked
from ..reductions.presolve import useful_arcs
from .branch_and_cut.method import root_cuts
from .tree_mip import TreeMip, rival_cost_row, solve_on_highs


def milp_plain(incumbent: Incumbent) -> None:
    """Scaling and the midpoint start, and nothing else."""
    check_size(incumbent.graph, "milp-plain", "branch-and-cut")
    solve_on_highs(incumbent, _plain_search)


def milp(incumbent: Incumbent) -> None:
    """With presolve, a heuristic start, the default method's root cuts, and reduced-cost fixing."""
    useful = useful_arcs(incumbent.graph)
    if incumbent.finished():
        return
    check_size(incumbent.graph.subgraph(useful), "milp", "branch-and-cut")
    if incumbent.tree is not None and not incumbent.rules.binding:
        incumbent.rules = replace(
            incumbent.rules, allowed=useful | incumbent.graph.mask(incumbent.tree)
        )
    solve_on_highs(incumbent, _strengthened_search)


def _plain_search(incumbent: Incumbent, solver: MipSolver) -> None:
    graph = incumbent.graph
    _close(TreeMip(incumbent, graph.subgraph(np.ones(graph.arcs, np.bool_))), solver)


def _strengthened_search(incumbent: Incumbent, solver: MipSolver) -> None:
    graph, rules = incumbent.graph, incumbent.rules
    assert incumbent.tree is not None
    incumbent.offer(
        improve_tree(graph, incumbent.tree, rules.allowed, rules.required, incumbent.run)
    )
    cuts = root_cuts(incumbent)
    if incumbent.closed:
        return
    allowed = rules.allowed & cuts.allowed
    incumbent.rules = replace(rules, allowed=allowed)
    # No scenario raises an arc that the tree cannot use, which leaves the rival fewer good arcs.
    narrowed = graph._replace(upper=np.where(allowed, graph.upper, graph.lower))
    mip = TreeMip(incumbent, narrowed.subgraph(useful_arcs(narrowed)))
    rows = [rival_cost_row(constant, slopes * allowed) for constant, slopes in cuts.planes]
    for nodes in cuts.subtours:
        inside = np.flatnonzero(allowed & nodes[graph.tail] & nodes[graph.head])
        rows.append(LinearRows.one(-math.inf, nodes.sum() - 1, inside))
    mip.add_rows(stacked(rows))
    _close(mip, solver)


def _close(mip: TreeMip, solver: MipSolver) -> None:
    """One solve is enough, unless HiGHS's tolerances flatter its tree."""
    while (tree := mip.solve(solver)) is not None and not mip.incumbent.closed:
        mip.exclude(tree)
