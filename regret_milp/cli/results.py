"""What `solve` and `fit` do with a result besides printing it: --output and --plot."""

import argparse
import os
from collections.abc import Callable, Sequence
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
        help="the tree with its arcs' certainty, beside its worst rival, or their intervals",
    )


def check(
    arguments: argparse.Namespace, inputs: Sequence[str | os.PathLike[str]], nodes: int = 0
) -> None:
    """Before any long work."""
    saved_instance = getattr(arguments, "save_instance", None)
    for path in arguments.output:
        check_result_path(path)
        check_output(path, inputs=inputs)
        if saved_instance and os.path.realpath(path) == os.path.realpath(saved_instance):
            raise ValueError(f"{path} is named for both --output and --save-instance")
    if arguments.plot is not None:
        check_plot(arguments.plot, nodes)
        check_output(arguments.plot, inputs=inputs)


def written(result: Readable, arguments: argparse.Namespace) -> AbstractContextManager[None]:
    """Around the printing."""
    writers: list[Callable[[], object]] = [partial(result.save, path) for path in arguments.output]
    if arguments.plot is not None:
        writers.append(partial(result.plot, arguments.plot, kind=arguments.plot_kind))
    return keeping(writers)
