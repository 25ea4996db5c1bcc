"""What to say about a solution, as paragraphs and tables."""

from typing import Any

import numpy as np

from ..solution import Solution
from .text import Block, arc_cells, figures, number_text, tree_rows

SHOWN_DRIVERS = 5
CANNOT_TELL = "The intervals cannot tell trees apart: every spanning tree could be a best one."


def summary(solution: Solution) -> list[Block]:
    """Only what costs nothing to find."""
    warning = [CANNOT_TELL] if indistinguishable(solution) else []
    return [*warning, tree_rows(solution.instance, solution.arcs), figures(solution)]


def explanation(solution: Solution) -> list[Block]:
    notes = {arc: (str(solution.certainty.labels[arc]),) for arc in solution.arcs}
    tree = tree_rows(solution.instance, solution.arcs, notes)
    rest = [*figures(solution), certainty_row(solution)]
    return [verdict(solution), tree, rest, *driver_blocks(solution)]


def explanation_json(solution: Solution) -> dict[str, Any]:
    certainty = solution.certainty
    return {
        "indistinguishable": indistinguishable(solution),
        "certainty": certainty.labels[list(solution.arcs)].tolist(),
        "certainty_exact": certainty.exact,
        "drivers": [driver._asdict() for driver in solution.drivers(SHOWN_DRIVERS)],
    }


def indistinguishable(solution: Solution) -> bool:
    """Whether competing intervals all share a point, so that in one scenario all trees tie."""
    instance = solution.instance
    usable, group = instance.source != instance.target, np.zeros_like(instance.target)
    if instance.directed and instance.root is not None:
        # Every tree has one arc into each other node, so only those into the same node compete.
        usable &= instance.target != instance.node_number(instance.root)
        group = instance.target
    least_upper = np.full(len(instance.labels), np.inf)
    np.minimum.at(least_upper, group[usable], instance.upper[usable])
    return solution.regret > 0 and bool((instance.lower <= least_upper[group])[usable].all())


def verdict(solution: Solution) -> str:
    """The first thing to know."""
    if indistinguishable(solution):
        return CANNOT_TELL
    if solution.regret == 0 and solution.bind_rival:
        return "In every scenario, this tree is a best one of those that meet the constraints."
    if solution.regret == 0:
        if (solution.certainty.labels != "excluded").sum() > len(solution.arcs):
            return "This tree is a best tree in every scenario, though others may tie with it."
        return "The intervals settle the tree: it is the best tree in every scenario."
    certain = (solution.certainty.labels[list(solution.arcs)] == "certain").sum()
    arcs = f"{len(solution.arcs)} {arc_word(solution)}" + "s" * (len(solution.arcs) > 1)
    if not certain:
        return (
            f"The intervals cannot tell this tree from others: none of its {arcs} "
            "is shown to be certain."
        )
    return f"The intervals settle {certain} of the tree's {arcs}."


def certainty_row(solution: Solution) -> tuple[str, str]:
    return f"all {arc_word(solution)}s", repr(solution.certainty)


def driver_blocks(solution: Solution, count: int = SHOWN_DRIVERS) -> list[Block]:
    instance, drivers = solution.instance, [d for d in solution.drivers(count) if d.gain > 0]
    if not drivers:
        return []
    arcs = instance.arc_numbers(driver.edge for driver in drivers)
    places = ("in its worst rival", "in the tree")
    rows = [
        ("", *arc_cells(instance, arc), places[driver.in_tree], number_text(driver.gain))
        for arc, driver in zip(arcs, drivers, strict=True)
    ]
    heading = "Where more data would help most, and the regret saved if that weight is its midpoint"
    return [f"{heading}:", rows]


def arc_word(solution: Solution) -> str:
    return "arc" if solution.instance.directed else "edge"
