"""The options of the commands that read a recording."""

import argparse
from typing import Any

from .options import add_table_options

KEYWORDS = (
    "columns", "drop", "time", "dates", "long", "axes", "missing", "keep_extremes",
    "header", "sheet", "decimal",
)  # fmt: skip


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the data")
    add = group.add_argument
    for flag, text in (("--columns", "use only these signals"), ("--drop", "leave these out")):
        add(flag, metavar="A,B", nargs="+", action="extend", help=text)
    add("--time", metavar="COLUMN", help="the clock, where it is not found by itself")
    add(
        "--no-time",
        dest="time",
        action="store_const",
        const=False,
        help="read no clock: take the rows as they stand",
    )
    add("--dates", choices=["dmy", "mdy", "ymd"], help="their order, where 01/02/03 could be any")
    add("--long", metavar="SIGNAL,VALUE", help="there is one row for each time and signal")
    add("--axes", metavar="A,B,C", help="the order of an array's axes, as in signal,time,trial")
    add("--missing", metavar="MARK", action="append", help="means no value, as MM may; repeatable")
    add("--keep-extremes", action="store_true", help="take even a number like -999 for a value")
    add(
        "--header",
        action=argparse.BooleanOptionalAction,
        help="whether the first row names the columns; by default the rows show it",
    )
    add_table_options(group)


def keywords(arguments: argparse.Namespace) -> dict[str, Any]:
    """Those of `rm.fit`."""
    return {name: getattr(arguments, name) for name in KEYWORDS}
