"""Recompute a result's regret from its instance; exit with status 1 if they do not match."""

import argparse

from . import options, output

MISMATCH = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "instance", metavar="INSTANCE", nargs="?", help="needed if the result does not hold its own"
    )
    parser.add_argument(
        "result", metavar="RESULT", help="the JSON file from --output, or what --json printed"
    )
    options.add_json_option(parser)
    options.add_instance_options(parser)


def run(arguments: argparse.Namespace) -> int:
    from ..analysis.claims import MismatchError, claimed_solution
    from ..files.disk import naming, read_text
    from ..files.node_link import parse_json
    from ..report.saved import result_from
    from ..solution import Solution

    with naming(arguments.result):
        claim = parse_json(read_text(arguments.result))
        is_result = isinstance(claim, dict) and "regret" in claim
        if not is_result:
            raise ValueError('not a result: it has no "regret"; give the instance first, if any')
        if not arguments.instance and "format" not in claim:
            raise ValueError("this result does not hold its instance; use verify INSTANCE RESULT")
    if not arguments.instance and (arguments.sense or arguments.root or arguments.undirected):
        raise ValueError("--sense, --root and --undirected go with an INSTANCE")
    instance = arguments.instance and options.instance_from(arguments.instance, arguments)

    with naming(arguments.result):
        try:
            result = claimed_solution(instance, claim) if instance else result_from(claim)
        except MismatchError as error:
            output.notice(f"regret-milp: {arguments.result} does not verify: {error}")
            if arguments.json:
                output.print_json({"verified": False, "mismatch": str(error)})
            return MISMATCH
    solution = result if isinstance(result, Solution) else result.solution
    regret = solution.worst_case.regret
    if arguments.json:
        output.print_json({"verified": True, "regret": regret})
    else:
        print(f"Verified: the edges are a spanning tree, with worst-case regret {regret:.10g}.")
        print(f"Its status ({solution.status}) and lower bound are not proved again here.")
    return 0
