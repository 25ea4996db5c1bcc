"""The ways to look at a result, which solutions and fits share.

These imports are the only ones that point up the layers, and only for convenience.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

from .report import writing
from .wording import label_text

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from .files.disk import FilePath
    from .fitted import Fit
    from .report.text import Block
    from .solution import Solution


class Readable(ABC):
    @abstractmethod
    def _parts(self) -> tuple[Solution, Fit | None]:
        """The solution, and the fit that it belongs to."""

    def explain(self) -> str:
        """The tree with its arcs' certainty, and the intervals that drive its regret."""
        from .report.text import blocks_text

        return blocks_text(self._explanation(compact=True))

    def plot(
        self,
        path: FilePath | None = None,
        *,
        kind: str = "all",
        pos: Any = None,
        ax: Axes | None = None,
    ) -> Figure:
        """Draw the "tree", its worst "rival", the "intervals", a "heatmap" of all pairs, or "all".

        `path` saves the figure. `pos` places the nodes: a mapping of labels to (x, y), or a table
        or file of names and coordinates. `ax` takes one plot, by default the tree.
        """
        return writing.plot(*self._parts(), path, kind, pos, ax)

    def save(self, path: FilePath) -> None:
        """As .json, which `load_result` reads again, or the tree as .csv, .graphml or .dot."""
        writing.save(*self._parts(), path)

    def to_frame(self, *, all_arcs: bool = False) -> pd.DataFrame:
        """A row for each arc of the tree, or of the whole instance."""
        import pandas as pd

        from .report.exports import arc_columns

        return pd.DataFrame(arc_columns(*self._parts(), all_arcs))

    def to_json(self) -> str:
        """The whole result, with its instance."""
        return writing.result_text(*self._parts(), ".json")

    def to_graphml(self) -> str:
        return writing.result_text(*self._parts(), ".graphml")

    def to_dot(self) -> str:
        return writing.result_text(*self._parts(), ".dot")

    def _repr_html_(self) -> str:
        from .report.text import blocks_html

        return blocks_html(self._explanation(compact=False))

    def _explanation(self, *, compact: bool) -> list[Block]:
        from .report.fits import fit_blocks
        from .report.summary import explanation

        solution, fit = self._parts()
        if not fit:
            return explanation(solution)
        notices = [label_text(notice) for notice in fit.notices]
        return [*fit_blocks(fit), *(["\n".join(notices)] if compact and notices else notices)]
