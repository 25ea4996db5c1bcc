"""Find the rows that intervals of a given half-width need, or the reverse."""

import argparse
import math
from typing import Any

from ..bridge import import_estimators
from . import options, output, recordings

FINITE_SAMPLE = ("signals", "symbols", "mixing_steps", "minorization")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    goal = parser.add_mutually_exclusive_group(required=True)
    goal.add_argument("--half-width", metavar="NATS", type=float, help="find the rows for this")
    goal.add_argument("--rows", metavar="N", type=float, help="find the half-width for this many")
    add = parser.add_argument
    add("--signals", metavar="M", type=int, help="how many signals the network has")
    add("--order", metavar="L", type=int, help="past steps that count (1, or from the pilot)")
    add("--confidence", metavar="C", type=float, default=0.95, help="for all pairs at once (0.95)")
    options.add_json_option(parser)
    add = parser.add_argument_group("Theorem 2: symbols, at any sample size").add_argument
    add("--symbols", metavar="Q", type=int, help="the size of the alphabet")
    add("--mixing-steps", metavar="D", type=int, help="the network forgets in D steps ...")
    add("--minorization", metavar="LAMBDA", type=float, help="... with at least this probability")
    add = parser.add_argument_group("Theorem 3: a model, for large samples").add_argument
    add("--variance", metavar="V", type=float, help="rows × an estimate's largest variance")
    add("--pilot", metavar="FILE", help="or take the variance and the signals from this recording")
    add("--model", metavar="M", help="the pilot's model, as in `fit`")
    recordings.add_options(parser)


def run(arguments: argparse.Namespace) -> None:
    theorem, bound = _bound(arguments)
    if arguments.rows is None:
        rows, half_width = bound.rows(arguments.half_width), arguments.half_width
    else:
        half_width, rows = bound.half_width(arguments.rows), int(arguments.rows)
    if arguments.json:
        answer = {"rows": rows, "half_width": half_width if half_width < math.inf else None}
        output.print_json({"theorem": theorem, **answer, **vars(bound)})
    elif half_width == math.inf:
        print(f"Theorem 2 gives no bound at {rows:,} rows; it starts at {bound.rows(1e300):,}.")
    else:
        print(
            f"By Theorem {theorem}, {rows:,} rows put all {bound.signals * (bound.signals - 1):,} "
            f"estimates within {half_width:.4g} nats of the truth, "
            f"with {bound.confidence * 100:g}% confidence"
            f"{' in the large-sample limit' * (theorem == 3)}."
        )


def _bound(arguments: argparse.Namespace) -> tuple[int, Any]:
    """The theorem that the options describe, and its planner."""
    given = {
        name: value
        for name in (*FINITE_SAMPLE, "variance", "pilot", "model", "order")
        if (value := getattr(arguments, name)) is not None
    }
    if given.keys() - {"order"} == set(FINITE_SAMPLE):
        return 2, import_estimators().FiniteSampleBound(confidence=arguments.confidence, **given)
    if given.keys() == {"signals", "variance"}:
        return 3, import_estimators().AsymptoticBound(confidence=arguments.confidence, **given)
    if given.keys() - {"model", "order"} != {"pilot"}:
        raise ValueError(
            "give --signals, --symbols, --mixing-steps and --minorization for Theorem 2; "
            "or for Theorem 3, either --pilot, or --signals and --variance"
        )
    from ..pipeline import apply_estimator

    given |= recordings.keywords(arguments) | {"confidence": arguments.confidence}
    bound = apply_estimator(import_estimators().pilot_bound, given.pop("pilot"), **given)
    for text in bound.notices:
        output.notice(text)
    return 3, bound
