"""The options of the commands that read a recording."""

import argparse
from typing import Any

from .options import add_table_options


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the data")
    for flag, text in (("--columns", "use only these columns"), ("--drop", "leave these out")):
        group.add_argument(flag, metavar="A,B", nargs="+", action="extend", help=text)
    group.add_argument(
        "--header",
        action=argparse.BooleanOptionalAction,
        help="whether the first row names the columns; by default the rows show it",
    )
    add_table_options(group)


def keywords(arguments: argparse.Namespace) -> dict[str, Any]:
    """Those of `rm.read_recording`."""
    names = ("columns", "drop", "header", "sheet", "decimal")
    return {name: getattr(arguments, name) for name in names}
