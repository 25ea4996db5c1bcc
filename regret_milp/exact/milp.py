"""The flow-and-dual MILP, whole, on HiGHS: as it is written, and strengthened."""

import math
from dataclasses import replace

import numpy as np

from ..heuristics.local_search import improve_tree
from ..model.size import check_size
from ..record import Record
from ..reductions.presolve import useful_arcs
from ..rules import LinearRows, stacked
from .branch_and_cut import root_cuts
from .mip import MipSolver
from .tree_mip import TreeMip, rival_cost_row, solve_scaled


def milp_plain(record: Record) -> None:
    """Scaling and the midpoint start, and nothing else."""
    check_size(record.graph, "milp-plain", _method_that_fits(record))
    solve_scaled(record, _plain_search)


def milp(record: Record) -> None:
    """With presolve, a heuristic start, the default method's root cuts, and reduced-cost fixing."""
    useful = useful_arcs(record.graph, record.run)
    if record.finished():
        return
    check_size(record.graph.subgraph(useful), "milp", _method_that_fits(record))
    if record.tree is not None and not record.rules.binding:
        record.rules = replace(record.rules, allowed=useful | record.graph.mask(record.tree))
    solve_scaled(record, _strengthened_search)


def _method_that_fits(record: Record) -> str:
    return "benders" if record.rules.extension else "branch-and-cut"


def _plain_search(record: Record, solver: MipSolver) -> None:
    graph = record.graph
    _close(TreeMip(record, graph.subgraph(np.ones(graph.arcs, np.bool_))), solver)


def _strengthened_search(record: Record, solver: MipSolver) -> None:
    graph, rules = record.graph, record.rules
    assert record.tree is not None
    record.offer(improve_tree(graph, record.tree, rules.allowed, rules.required, record.run))
    cuts = root_cuts(record)
    if record.closed:
        return
    allowed = rules.allowed & cuts.allowed
    record.rules = replace(rules, allowed=allowed)
    # No scenario raises an arc that the tree cannot use, which leaves the rival fewer good arcs.
    narrowed = graph._replace(upper=np.where(allowed, graph.upper, graph.lower))
    mip = TreeMip(record, narrowed.subgraph(useful_arcs(narrowed, record.run)))
    rows = [rival_cost_row(constant, slopes * allowed) for constant, slopes in cuts.planes]
    for nodes in cuts.subtours:
        inside = np.flatnonzero(allowed & nodes[graph.tail] & nodes[graph.head])
        rows.append(LinearRows.one(-math.inf, nodes.sum() - 1, inside))
    mip.add_rows(stacked(rows))
    _close(mip, solver)


def _close(mip: TreeMip, solver: MipSolver) -> None:
    """One solve is enough, unless HiGHS's tolerances flatter its tree."""
    while (tree := mip.solve(solver)) is not None and not mip.record.closed:
        mip.exclude(tree)
