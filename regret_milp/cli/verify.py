"""Recompute a result's regret, and solve again to test its claim; exit with 1 if either fails."""

import argparse

from . import options, output

MISMATCH = 1
SECONDS = 60.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "instance", metavar="INSTANCE", nargs="?", help="needed if the result does not hold its own"
    )
    parser.add_argument(
        "result", metavar="RESULT", help="the JSON file from --output, or what --json printed"
    )
    parser.add_argument(
        "--time-limit",
        metavar="S",
        type=float,
        default=SECONDS,
        help=f"for solving again, after which the claim is left open ({SECONDS:g})",
    )
    options.add_json_option(parser)
    options.add_instance_options(parser)


def run(arguments: argparse.Namespace) -> int:
    from ..analysis.claims import MismatchError, claimed_solution
    from ..analysis.verdict import verdict_on
    from ..files.disk import naming, read_text
    from ..files.node_link import parse_json
    from ..report.saved import FORMAT, result_from
    from ..solution import Solution

    with naming(arguments.result):
        claim = parse_json(read_text(arguments.result))
        if not (isinstance(claim, dict) and "regret" in claim):
            raise ValueError('not a result: it has no "regret"; give the instance first, if any')
        if not arguments.instance and "format" not in claim:
            raise ValueError("this result does not hold its instance; use verify INSTANCE RESULT")
    if not arguments.instance and (arguments.sense or arguments.root or arguments.undirected):
        raise ValueError("--sense, --root and --undirected go with an INSTANCE")
    instance = arguments.instance and options.instance_from(arguments.instance, arguments)

    with naming(arguments.result):
        try:
            is_saved = not instance or claim.get("format") == FORMAT
            result = result_from(claim, instance) if is_saved else claimed_solution(instance, claim)
        except MismatchError as error:
            output.notice(f"regret-milp: {arguments.result} does not verify: {error}")
            if arguments.json:
                output.print_json({"verified": False, "claim": "refuted", "mismatch": str(error)})
            return MISMATCH
    solution = result if isinstance(result, Solution) else result.solution
    with output.status_line() as show:
        show("solving again ...")
        verdict = verdict_on(solution, arguments.time_limit)
    regret, verified = solution.regret, verdict.claim != "refuted"
    if arguments.json:
        output.print_json({"verified": verified, "regret": regret} | verdict._asdict())
    else:
        opening = "Verified: the" if verified else "The"
        claim = "that it is optimal" if solution.status == "optimal" else "of a lower bound"
        outcome = "left open" if verdict.claim == "open" else verdict.claim
        print(f"{opening} edges are a spanning tree, with worst-case regret {regret:.10g}.")
        print(f"The claim {claim} is {outcome}: {verdict.reason}.")
    return 0 if verified else MISMATCH
