"""Find the minimax-regret tree of an instance with interval weights."""

import argparse

from ..examples import example_path
from . import alternatives, options, output, results, side_constraints


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "instance",
        metavar="INSTANCE",
        nargs="?",
        help="node-link JSON, a table of source, target, lower and upper, "
        "or a catalogue name such as uniform-20-1",
    )
    parser.add_argument("--example", action="store_true", help="use a small road network")
    parser.add_argument(
        "--explain",
        action="store_true",
        help="also say which arcs are certain, and which intervals drive the regret",
    )
    options.add_json_option(parser)
    results.add_options(parser)
    options.add_instance_options(parser)
    options.add_search_options(parser, time_limit=None)
    parser.add_argument(
        "--start",
        metavar="FILE",
        help="a tree to begin with: a result, or a table of source and target",
    )
    side_constraints.add_options(parser).add_argument(
        "--bind-rival", action="store_true", help="measure regret against the allowed trees only"
    )
    alternatives.add_options(parser)


def run(arguments: argparse.Namespace) -> None:
    if bool(arguments.instance) == arguments.example:
        raise ValueError("give either an instance or --example")
    source = arguments.instance or str(example_path("roads.json"))
    instance = options.instance_from(source, arguments)
    results.check(arguments, [source], instance.labels)

    from ..files.trees import read_tree
    from ..report.summary import explanation_json

    start = arguments.start and read_tree(arguments.start, instance)
    with output.live_progress(arguments.log) as progress:
        search = options.search_options(arguments) | {"progress": progress}
        search |= {"start": start, "bind_rival": arguments.bind_rival}
        solution, fields, paragraphs = alternatives.answer(instance, arguments, **search)
    with results.written(solution, arguments):
        if arguments.json:
            extra = explanation_json(solution) if arguments.explain else {}
            output.print_json(solution.to_dict() | extra | fields)
        else:
            print(solution.explain() if arguments.explain else solution, *paragraphs, sep="\n\n")
