"""The options of `solve` that ask about other trees than the best."""

from __future__ import annotations

import argparse
import math
from typing import TYPE_CHECKING, Any, NamedTuple

from . import side_constraints

if TYPE_CHECKING:
    from ..analysis.sensitivity import ExtraRegret
    from ..instance import Instance
    from ..solution import Solution


class Findings(NamedTuple):
    """The best tree, and what to print after it, as JSON fields and as paragraphs."""

    solution: Solution
    fields: dict[str, Any]
    paragraphs: list[str]


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("other trees", "The time limit is for all of them together.")
    group.add_argument("--best", metavar="K", type=int, help="rank the K most robust trees")
    group.add_argument(
        "--extra-regret",
        metavar="A,B",
        action="append",
        default=[],
        help="what forcing or forbidding this edge adds to the regret; may be repeated",
    )


def answer(instance: Instance, arguments: argparse.Namespace, **options: Any) -> Findings:
    """`options` are the keywords of `solve`."""
    from ..analysis.ranking import ranking_of
    from ..analysis.repeated_solves import RepeatedSolves
    from ..analysis.sensitivity import extra_regret_over
    from ..api import solve
    from ..experiments.typesetting import finite

    options["constraints"] = side_constraints.constraints_from(instance, arguments)
    arcs = instance.arc_numbers(side_constraints.edges_from(instance, arguments.extra_regret))
    if arguments.best is None and not len(arcs):
        return Findings(solve(instance, **options), {}, [])
    solves = RepeatedSolves(instance, **options)
    ranking = ranking_of(solves, 1 if arguments.best is None else arguments.best)
    result = Findings(ranking[0], {}, [])
    if arguments.best is not None:
        result.fields["ranking"] = {
            "status": str(ranking.status),
            "trees": [solution.to_dict() for solution in ranking],
            "shared_edges": ranking.shared_edges,
        }
        result.paragraphs.append(str(ranking))
    if len(arcs):
        extras = extra_regret_over(solves, ranking[0], arcs)
        result.fields["extra_regret"] = [finite(extra._asdict()) for extra in extras]
        result.paragraphs.append(_extra_text(instance, extras))
    return result


def _extra_text(instance: Instance, extras: list[ExtraRegret]) -> str:
    from ..report.text import edge_text, number_text, table_text

    def cell(value: float) -> str:
        if math.isfinite(value):
            return number_text(value, 6)
        return "unknown" if math.isnan(value) else "no such tree"

    arcs = instance.arc_numbers(extra.edge for extra in extras)
    rows = [
        (edge_text(instance, arc), cell(extra.forced), cell(extra.forbidden), extra.status)
        for arc, extra in zip(arcs, extras, strict=True)
    ]
    return table_text([("extra regret of", "forcing", "forbidding", "status"), *rows])
