"""Find the minimax-regret tree of an instance with interval weights."""

import argparse

from ..examples import example_path
from . import options, output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "instance",
        metavar="INSTANCE",
        nargs="?",
        help="node-link JSON, a table of source, target, lower and upper, "
        "or a catalogue name such as uniform-20-1",
    )
    parser.add_argument("--example", action="store_true", help="use a small road network")
    options.add_json_option(parser)
    options.add_instance_options(parser)
    options.add_search_options(parser, time_limit=None)


def run(arguments: argparse.Namespace) -> None:
    if bool(arguments.instance) == arguments.example:
        raise ValueError("give either an instance or --example")
    source = arguments.instance or str(example_path("roads.json"))
    instance = options.instance_from(source, arguments)

    from ..methods import solve

    with output.live_progress() as progress:
        solution = solve(instance, progress=progress, **options.search_options(arguments))
    if arguments.json:
        output.print_json(output.solution_json(solution))
    else:
        print(solution)
