"""Options that several commands share, and what they load."""

from __future__ import annotations

import argparse
import os
import stat
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ..methods import DEFAULT_METHOD, method_names

if TYPE_CHECKING:
    from ..instance import Instance


def add_instance_options(parser: argparse.ArgumentParser) -> None:
    """For a command that reads an instance, with `instance_from`."""
    group = parser.add_argument_group("reading the instance")
    group.add_argument(
        "--sense",
        choices=["min", "max"],
        help="whether light or heavy trees are good; required for a table",
    )
    group.add_argument("--root", metavar="R", help="the root; by default the file's, or else free")
    group.add_argument("--undirected", action="store_true", help="edges have no direction")
    add_table_options(group)


def instance_from(source: str, arguments: argparse.Namespace) -> Instance:
    """From a file, or else from the catalogue."""
    from ..files.instances import read_instance
    from ..files.labels import find_label

    given = {"sense": arguments.sense, "root": arguments.root}
    given["directed"] = False if arguments.undirected else None
    if os.path.exists(source) or set(source) & set("./\\"):
        return read_instance(source, sheet=arguments.sheet, decimal=arguments.decimal, **given)

    from dataclasses import replace

    from ..testbed.catalogue import load_instance

    try:
        instance = load_instance(source)
    except ValueError as error:
        raise ValueError(f"{source}: no such file, and {error}") from None
    if arguments.undirected and instance.directed:
        raise ValueError(f"{source} is directed; the undirected families have names of their own")
    given["root"] = find_label(instance.labels, arguments.root)
    return replace(instance, **{k: v for k, v in given.items() if v is not None})


def add_search_options(parser: argparse.ArgumentParser, time_limit: float | None) -> None:
    """`search_options` makes keywords of these."""
    group = parser.add_argument_group("the search")
    group.add_argument(
        "--method",
        metavar="M",
        default=DEFAULT_METHOD,
        help=f"exact: {', '.join(method_names(exact=True))}; "
        f"heuristic: {', '.join(method_names(exact=False))} (default: {DEFAULT_METHOD})",
    )
    group.add_argument(
        "--time-limit",
        metavar="S",
        type=float,
        default=time_limit,
        help=f"stop with the best tree after S seconds (default: {time_limit or 'run to a proof'})",
    )
    group.add_argument(
        "--gap", metavar="G", type=float, default=1e-6, help="stop at this relative gap (1e-6)"
    )
    group.add_argument("--threads", metavar="N", type=int, help="by default, the machine's cores")
    group.add_argument("--seed", metavar="K", type=int, default=0, help="for random choices (0)")
    group.add_argument(
        "--log", action="store_true", help="show presolve, the bounds, cuts and times on stderr"
    )


def search_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The keywords of `rm.solve`."""
    names = ("method", "time_limit", "gap", "threads", "seed")
    return {name: getattr(arguments, name) for name in names}


def add_json_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object, and only that")


def check_output(path: str | None, *, inputs: Iterable[str | os.PathLike[str]]) -> None:
    """Before any long work: a file to be written must be writable, and must not be an input."""
    if path is None:
        return
    if not os.path.isdir(os.path.dirname(path) or "."):
        raise ValueError(f"{path}: there is no folder {os.path.dirname(path)}")
    if os.path.isdir(path):
        raise ValueError(f"{path} is a folder; name a file")
    if os.path.exists(path) and any(
        os.path.exists(p) and os.path.samefile(p, path) for p in inputs
    ):
        raise ValueError(f"{path} is an input, and would be overwritten; choose another name")
    try:
        _try_writing(path)
    except OSError as error:
        raise ValueError(f"{path} cannot be written: {error.strerror}") from None


def _try_writing(path: str) -> None:
    """It changes nothing. A file is replaced by a draft beside it, so its folder counts too."""
    from tempfile import TemporaryFile

    try:
        if not stat.S_ISREG(os.stat(path).st_mode):
            return  # a pipe would wait for its reader
        open(path, "ab").close()
    except FileNotFoundError:
        pass
    TemporaryFile(dir=os.path.dirname(os.path.realpath(path))).close()


def add_table_options(group: argparse._ArgumentGroup) -> None:
    group.add_argument(
        "--sheet",
        "--variable",
        metavar="NAME",
        help="which sheet, or which array of a .mat or .npz",
    )
    group.add_argument(
        "--decimal",
        choices=[".", ","],
        metavar="MARK",
        help="'.' or ',', where 1,234 could be either",
    )
