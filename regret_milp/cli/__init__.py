"""The command line. Each command is a module with `add_arguments(parser)` and `run(arguments)`.

A command imports the library inside `run`, so that `--help` stays quick.
"""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

COMMANDS: list[str] = [
]


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="regret-milp", description="Minimax-regret spanning trees under interval weights."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in COMMANDS:
        module = import_module(f".{name}", __name__)
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    arguments = parser.parse_args(argv)
    try:
        return arguments.run(arguments) or 0
    except (ValueError, OSError) as error:
        print(f"regret-milp: {error}", file=sys.stderr)
        return 2
