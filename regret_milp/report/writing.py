"""The table of results' formats, and results and plots to files.

It imports no writer until one is needed, so `--help` can list them. The checks stand alone, so
that they can come before a long solve.
"""

from __future__ import annotations

import io
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from ..files.disk import FilePath, extension, naming, write_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from ..fitted import Fit
    from ..solution import Solution

# Each function is in this package. It takes a solution and its fit, if any, and gives text.
WRITERS = {
    ".json": "saved:as_json",
    ".csv": "exports:as_csv",
    ".graphml": "exports:as_graphml",
    ".dot": "exports:as_dot",
    ".gv": "exports:as_dot",
}
PICTURES = (".png", ".pdf", ".svg")
PLOT_KINDS = ("all", "tree", "rival", "intervals", "heatmap")
MOST_PLOTTED_NODES = 2000


class MissingExtraError(ImportError, ValueError):
    """Python's usual error, which the command line also reports as one line."""


def result_text(solution: Solution, fit: Fit | None, ending: str) -> str:
    return resolve_name(f"{__package__}.{WRITERS[ending]}")(solution, fit)


def save(solution: Solution, fit: Fit | None, path: FilePath) -> None:
    check_result_path(path)
    with naming(path):
        write_text(path, result_text(solution, fit, extension(path)))


def plot(
    solution: Solution, fit: Fit | None, path: FilePath | None, kind: str, pos: Any, axes: Any
) -> Figure:
    if kind not in PLOT_KINDS:
        raise ValueError(f"kind must be one of {', '.join(PLOT_KINDS)}, not {kind!r}")
    check_plot(path, len(solution.instance.labels))
    from matplotlib import rc_context

    from .drawing import TRUE_TYPE
    from .plots import draw_on, result_sheet

    if pos is not None:
        from ..files.positions import positions_of

        pos = positions_of(pos, solution.instance.labels)
    if axes is None:
        figure = result_sheet(solution, fit, kind, pos)
    else:
        draw_on(axes, solution, fit, kind, pos)
        figure = axes.figure.figure  # of a subfigure, the whole
    if path is not None:
        picture = io.BytesIO()  # drawn in full before an older file is touched
        with rc_context(TRUE_TYPE):
            figure.savefig(picture, format=extension(path)[1:], bbox_inches=axes and "tight")
        with naming(path):
            Path(path).write_bytes(picture.getvalue())
    return figure


def check_result_path(path: FilePath) -> None:
    if extension(path) not in WRITERS:
        raise ValueError(f"{path}: the name of a result must end in {', '.join(WRITERS)}")


def check_plot(path: FilePath | None, nodes: int = 0) -> None:
    if path is not None and Path(path).suffix.lower() not in PICTURES:
        raise ValueError(f"{path}: the name of a plot must end in {', '.join(PICTURES)}")
    if nodes > MOST_PLOTTED_NODES:
        raise ValueError(
            f"a plot takes at most {MOST_PLOTTED_NODES:,} nodes, not {nodes:,}; "
            "save the tree as .dot or .graphml"
        )
    try:
        import_module("matplotlib")
    except ImportError:
        raise MissingExtraError(
            "plots need matplotlib, which is the extra `plot`: pip install matplotlib"
        ) from None
