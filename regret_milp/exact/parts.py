"""Solving a problem part by part, while its own record stays up to date."""

from collections.abc import Callable

import numpy as np

from ..record import Record
from ..reductions.decomposition import decompose
from ..reductions.presolve import useful_arcs
from ..trees.worst_case import midpoint_tree

_REPORT_SECONDS = 0.05


def solve_by_parts(record: Record, solve: Callable[[Record], None]) -> None:
    """Presolve and decompose, then `solve` each part, the smallest first. Not for side constraints."""
    run = record.run
    core = record.graph.subgraph(useful_arcs(record.graph, run))
    graphs, join = decompose(core)
    parts = [Record(graph, run) for graph in sorted(graphs, key=lambda graph: graph.arcs)]
    for part in parts:
        part.offer(midpoint_tree(part.graph))
        part.prove(part.regret / 2)
    heartbeat, due, reported = run.heartbeat, run.seconds + _REPORT_SECONDS, np.inf

    def report() -> None:
        nonlocal due, reported
        started, regret = run.seconds, sum(part.regret for part in parts)
        if regret < reported:
            arcs = [part.graph.origin[part.tree] for part in parts]
            # The last tree wins, so that the result does not depend on when reports fell.
            tree = core.origin[join(np.concatenate([core.origin[:0], *arcs]))]
            record.offer(tree, wins_ties=True)
            reported = regret
        record.prove(sum(part.bound for part in parts))
        due = run.seconds + max(_REPORT_SECONDS, 20 * (run.seconds - started))

    def report_if_due() -> None:
        if run.seconds >= due:
            report()
        heartbeat()

    run.heartbeat = report_if_due
    try:
        for part in parts:
            if not part.finished():
                solve(part)
    finally:
        run.heartbeat = heartbeat
        report()
