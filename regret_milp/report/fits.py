"""A fit as plain text: the robust tree, and how the tree of the point estimates differs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .text import edge_text, figures, interval_text, number_text, table_text, tree_text

if TYPE_CHECKING:
    from ..pipeline import Fit


def fit_text(fit: Fit) -> str:
    notes = {arc: number_text(fit.estimates[arc]) for arc in fit.solution.arcs}
    tree = tree_text(fit.instance, fit.solution.arcs, notes)
    return "\n\n".join([_heading(fit), tree, table_text(_figures(fit)), _comparison(fit)])


def _heading(fit: Fit) -> str:
    intervals, directed = fit.intervals, fit.instance.directed
    order = f", order {intervals.order}" if directed else ""
    return (
        f"Robust tree of {len(intervals.labels)} signals, from {intervals.rows:,} rows "
        f"({intervals.model} model{order}).\n"
        f"Each {'arc has its directed' if directed else 'edge has its mutual'} information in "
        f"nats: the {100 * intervals.confidence:.6g}% simultaneous interval, and the estimate."
    )


def _figures(fit: Fit) -> list[tuple[str, str]]:
    share = "; the tree's estimated weight is 0"
    if fit.regret_share is not None:
        share = f", {fit.regret_share:.1%} of the tree's weight of {number_text(fit.weight)}"
    return [
        (name, f"{value} nats{share}" if name == "worst-case regret" else value)
        for name, value in figures(fit.solution)
    ]


def _comparison(fit: Fit) -> str:
    instance, robust, point = fit.instance, set(fit.solution.arcs), set(fit.point_solution.arcs)
    name, parts = "tree of the point estimates", "arcs"
    if not instance.directed:
        name, parts = "maximum-likelihood Chow-Liu tree", "edges"
    regret = f"worst-case regret {number_text(fit.point_solution.regret, 6)} nats"
    if robust == point:
        return f"The {name} is the same tree, with {regret}."
    rows = [
        (
            f"  {verb}",
            edge_text(instance, a),
            interval_text(instance, a),
            number_text(fit.estimates[a]),
        )
        for verb, arcs in (("has", point - robust), ("lacks", robust - point))
        for a in sorted(arcs, key=lambda arc: instance.target[arc])
    ]
    count = f"{len(point - robust)} of {len(point)} {parts}"
    return f"The {name} differs in {count}, with {regret}:\n{table_text(rows)}"
