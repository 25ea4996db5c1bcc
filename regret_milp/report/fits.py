"""What to say about a fit: the robust tree, and how the tree of the point estimates differs."""

from typing import Any

from ..fitted import Fit
from .summary import (
    arc_word,
    certainty_row,
    driver_blocks,
    explanation_json,
    indistinguishable,
    verdict,
)
from .text import Block, arc_cells, figures, number_text, tree_rows


def fit_blocks(fit: Fit) -> list[Block]:
    solution = fit.solution
    labels = solution.certainty.labels
    notes = {arc: (number_text(fit.estimates[arc]), str(labels[arc])) for arc in solution.arcs}
    return [
        verdict(solution, "data") + _caution(fit),
        _heading(fit),
        tree_rows(fit.instance, solution.arcs, notes),
        [*_figures(fit), certainty_row(solution)],
        *_comparison(fit),
        *driver_blocks(solution),
    ]


def _caution(fit: Fit) -> str:
    if indistinguishable(fit.solution):
        return "\nThe tree below only limits the worst case, and is no evidence of structure."
    count = (fit.instance.lower[list(fit.solution.arcs)] <= 0).sum()
    if not count:
        return ""
    return (
        f"\nThe interval starts at 0 for {count} of the {arc_word(fit.solution)}s: "
        "a tree must link every signal, related or not."
    )


def _heading(fit: Fit) -> str:
    intervals, directed = fit.intervals, fit.instance.directed
    order = f", order {intervals.order}" if directed else ""
    return (
        f"Robust tree of {len(intervals.labels)} signals, from {intervals.rows:,} rows "
        f"({intervals.model} model{order}).\n"
        f"Each {'arc has its directed' if directed else 'edge has its mutual'} information in "
        f"nats: the {100 * intervals.confidence:.6g}% simultaneous interval, the estimate,\n"
        "and 'certain' if it is in a best tree whatever the true values within the intervals."
    )


def _figures(fit: Fit) -> list[tuple[str, str]]:
    share = "; the tree's estimated weight is 0"
    if fit.regret_share is not None:
        share = f", {fit.regret_share:.1%} of the tree's weight of {number_text(fit.weight)}"
    return [
        (name, f"{value} nats{share}" if name == "worst-case regret" else value)
        for name, value in figures(fit.solution)
    ]


def _comparison(fit: Fit) -> list[Block]:
    instance, robust, point = fit.instance, set(fit.solution.arcs), set(fit.point_solution.arcs)
    name, parts = "tree of the point estimates", "arcs"
    if not instance.directed:
        name, parts = "maximum-likelihood Chow-Liu tree", "edges"
    regret = f"worst-case regret {number_text(fit.point_solution.regret, 6)} nats"
    if robust == point:
        return [f"The {name} is the same tree, with {regret}."]
    rows = [
        (f"  {verb}", *arc_cells(instance, a), number_text(fit.estimates[a]))
        for verb, arcs in (("has", point - robust), ("lacks", robust - point))
        for a in sorted(arcs, key=lambda arc: instance.target[arc])
    ]
    count = f"{len(point - robust)} of {len(point)} {parts}"
    return [f"The {name} differs in {count}, with {regret}:", rows]


def fit_json(fit: Fit) -> dict[str, Any]:
    """What `fit --json` prints."""
    instance, intervals, point = fit.instance, fit.intervals, fit.point_solution
    columns = (instance.source, instance.target, instance.lower, fit.estimates, instance.upper)
    labels = instance.labels
    return fit.solution.to_dict() | {
        **explanation_json(fit.solution),
        "weight": fit.weight,
        "regret_share": fit.regret_share,
        "point_tree": {"edges": point.edges, "root": point.root, "regret": point.regret},
        **{name: getattr(intervals, name) for name in ("model", "order", "confidence", "rows")},
        "notices": fit.notices,
        "labels": labels,
        "intervals": [
            {"source": labels[i], "target": labels[j], "lower": low, "estimate": mid, "upper": up}
            for i, j, low, mid, up in zip(*(column.tolist() for column in columns), strict=True)
        ],
    }
