"""Write an instance's mixed-integer program, whose optimal value is the regret, as MPS or LP."""

import argparse

from . import options, side_constraints


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("instance", metavar="INSTANCE", help="a file or a catalogue name")
    parser.add_argument("model", metavar="MODEL", help="the file to write: .mps or .lp")
    options.add_instance_options(parser)
    side_constraints.add_options(parser)


def run(arguments: argparse.Namespace) -> None:
    options.check_output(arguments.model, inputs=[arguments.instance])
    instance = options.instance_from(arguments.instance, arguments)
    constraints = side_constraints.constraints_from(instance, arguments)

    from ..model.export import export

    export(instance, arguments.model, constraints=constraints)
