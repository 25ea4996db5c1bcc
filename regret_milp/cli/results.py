"""What `solve` and `fit` do with a result besides printing it: --output and --plot."""

import argparse
import os
from collections.abc import Callable, Hashable, Sequence
from contextlib import AbstractContextManager
from functools import partial

from ..readable import Readable
from ..report.writing import PICTURES, PLOT_KINDS, WRITERS, check_plot, check_result_path
from .options import check_output
from .output import keeping


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("keeping the result")
    group.add_argument(
        "--output",
        metavar="FILE",
        action="append",
        default=[],
        help=f"save it as {', '.join(WRITERS)}; `verify` checks the .json; repeatable",
    )
    group.add_argument("--plot", metavar="FILE", help=f"draw it, as {', '.join(PICTURES)}")
    group.add_argument(
        "--plot-kind",
        choices=PLOT_KINDS,
        default="all",
        help="the tree, the tree beside its worst rival, their intervals, or all pairs",
    )
    group.add_argument(
        "--positions", metavar="FILE", help="place the plot's nodes: name, x, y or name, lon, lat"
    )


def check(
    arguments: argparse.Namespace,
    inputs: Sequence[str | os.PathLike[str]],
    labels: Sequence[Hashable] = (),
) -> None:
    """Before any long work."""
    saved_instance = getattr(arguments, "save_instance", None)
    inputs = [*inputs, arguments.positions] if arguments.positions else inputs
    for path in arguments.output:
        check_result_path(path)
        check_output(path, inputs=inputs)
        if saved_instance and os.path.realpath(path) == os.path.realpath(saved_instance):
            raise ValueError(f"{path} is named for both --output and --save-instance")
    if arguments.plot is not None:
        check_plot(arguments.plot, len(labels))
        check_output(arguments.plot, inputs=inputs)
    if arguments.positions is not None:
        from ..files.positions import positions_of

        if arguments.plot is None:
            raise ValueError("--positions places the nodes of a plot, and needs --plot")
        if not os.path.exists(arguments.positions):
            raise ValueError(f"{arguments.positions}: no such file or folder")
        if labels:
            positions_of(arguments.positions, labels)


def written(result: Readable, arguments: argparse.Namespace) -> AbstractContextManager[None]:
    """Around the printing."""
    writers: list[Callable[[], object]] = [partial(result.save, path) for path in arguments.output]
    if arguments.plot is not None:
        style = {"kind": arguments.plot_kind, "pos": arguments.positions}
        writers.append(partial(result.plot, arguments.plot, **style))
    return keeping(writers)
