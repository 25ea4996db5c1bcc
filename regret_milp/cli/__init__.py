"""The command line. Each command is a module with `add_arguments(parser)` and `run(arguments)`.

A command imports the library inside `run`, so that `--help` stays quick.
"""

import argparse
import atexit
import gc
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

from .streams import steady_streams

COMMANDS = (
    "fit", "solve", "export", "verify", "plan", "samples",
    "generate", "catalogue", "compare", "reproduce",
)  # fmt: skip
BAD_INPUT, INTERRUPTED, CLOSED_PIPE = 2, 130, 141  # the last two as a shell reports them


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        # Searching numba's and pandas' modules for garbage would take a third of a small run.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
    with steady_streams():
        return _run(_parser().parse_args(argv))


def _run(arguments: argparse.Namespace) -> int:
    try:
        status = arguments.run(arguments) or 0
        sys.stdout.flush()
        return status
    except BrokenPipeError:  # as under `| head`
        return CLOSED_PIPE
    except KeyboardInterrupt:
        print("regret-milp: interrupted", file=sys.stderr)
        return INTERRUPTED
    except (ValueError, OSError, MemoryError) as error:
        print(f"regret-milp: {str(error) or 'out of memory'}", file=sys.stderr)
        return BAD_INPUT


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="regret-milp",
        description="Minimax-regret spanning trees under interval weights.",
        epilog="To see it work: regret-milp fit --example",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in COMMANDS:
        module = import_module(f".{name}", __name__)
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """One line, like every other message, where argparse would bury it under the usage."""
        self.exit(BAD_INPUT, f"{self.prog}: {message} (see {self.prog} --help)\n")


class _Version(argparse.Action):
    """Looks the version up only when asked, since that is slower than the rest of `--help`."""

    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print(parser.prog, version("regret-milp"))
        parser.exit()
