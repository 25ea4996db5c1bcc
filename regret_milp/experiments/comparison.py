"""The result of `compare`, as tables and plots."""

from __future__ import annotations

from statistics import fmean
from typing import TYPE_CHECKING, Any

from ..report.writing import check_plot
from ..solution import Status
from .outcome import Outcome
from .standings import Standings
from .typesetting import as_csv, as_latex, as_text, finite

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_COLUMNS = (
    "instance", "method", "seed", "regret", "excess", "optimum_known", "lower_bound", "gap",
    "seconds", "status", "error",
)  # fmt: skip


class Comparison(Standings):
    """Tables have a row for each run, or with `summary=True` a row for each method."""

    def rows(self, *, summary: bool = False) -> list[dict[str, Any]]:
        if summary:
            return [self._method_row(method, runs) for method, runs in self.by_method.items()]
        return [self._run_row(run) for run in self.runs]

    def to_dataframe(self, *, summary: bool = False) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(self.rows(summary=summary))

    def to_text(self, *, summary: bool = False) -> str:
        return as_text(self.rows(summary=summary))

    def to_csv(self, *, summary: bool = False) -> str:
        return as_csv(self.rows(summary=summary))

    def to_latex(self, *, summary: bool = False) -> str:
        return as_latex(self.rows(summary=summary))

    def to_dict(self) -> dict[str, Any]:
        """For JSON: `runs`, each with its tree, and `methods`, the summary."""
        runs = [self._run_row(run) | {"root": run.root, "edges": run.edges} for run in self.runs]
        return {"runs": [*map(finite, runs)], "methods": [*map(finite, self.rows(summary=True))]}

    def plot_profiles(self) -> Figure:
        """Performance profiles of the regret, the time to a best tree, and the time to a proof."""
        check_plot(None)
        from .plots import profiles

        return profiles(self)

    def plot_bounds(self, instance: str | None = None) -> Figure:
        """Regret and lower bound against time, on one instance or as the mean over all."""
        check_plot(None)
        from .plots import bounds

        return bounds(self, instance)

    def __repr__(self) -> str:
        return self.to_text(summary=True)

    def _run_row(self, run: Outcome) -> dict[str, Any]:
        known = {"excess": self.excess(run), "optimum_known": self.best[run.instance].proved}
        return {name: known[name] if name in known else getattr(run, name) for name in _COLUMNS}

    def _method_row(self, method: str, runs: list[Outcome]) -> dict[str, Any]:
        """Means are over the runs that gave a tree."""
        answered = [run for run in runs if run.regret is not None]
        excesses = [self.excess(run) or 0.0 for run in answered]
        seconds = [run.seconds or 0.0 for run in answered]
        return {
            "method": method,
            "runs": len(runs),
            "trees": len(answered),
            "best": excesses.count(0.0),
            "proved": sum(run.status == Status.OPTIMAL for run in runs),
            "mean_excess": fmean(excesses) if answered else None,
            "max_excess": max(excesses, default=None),
            "optimum_known": all(self.best[run.instance].proved for run in answered),
            "mean_seconds": fmean(seconds) if answered else None,
            "max_seconds": max(seconds, default=None),
        }
