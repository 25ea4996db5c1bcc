"""The result of `compare`, as tables and plots."""

from __future__ import annotations

from statistics import fmean, geometric_mean
from typing import TYPE_CHECKING, Any, Literal

from ..report.writing import check_plot
from ..solution import Status
from .outcome import Outcome
from .standings import Standings
from .typesetting import as_csv, as_latex, as_text, finite

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

Summary = bool | Literal["family"]
SHIFT_SECONDS = 1.0  # so that the shortest times do not rule a geometric mean
_COLUMNS = (
    "instance", "method", "seed", "regret", "excess", "optimum_known", "lower_bound", "gap",
    "seconds", "status", "error",
)  # fmt: skip


class Comparison(Standings):
    """Tables have a row for each run; with `summary=True` for each method; and with
    `summary="family"` for each family of instances, size and method.
    """

    def rows(self, *, summary: Summary = False) -> list[dict[str, Any]]:
        if summary == "family":
            return [self._family_row(*key, runs) for key, runs in self.by_family.items()]
        if summary not in (True, False):
            raise ValueError(f"summary must be False, True or 'family', not {summary!r}")
        if summary:
            return [self._method_row(method, runs) for method, runs in self.by_method.items()]
        return [self._run_row(run) for run in self.runs]

    def to_dataframe(self, *, summary: Summary = False) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(self.rows(summary=summary))

    def to_text(self, *, summary: Summary = False) -> str:
        return as_text(self.rows(summary=summary))

    def to_csv(self, *, summary: Summary = False) -> str:
        return as_csv(self.rows(summary=summary))

    def to_latex(self, *, summary: Summary = False) -> str:
        return as_latex(self.rows(summary=summary))

    def to_dict(self) -> dict[str, Any]:
        """For JSON: `runs`, each with its tree, and the summaries `methods` and `families`."""
        tables = {
            "runs": [self._run_row(r) | {"root": r.root, "edges": r.edges} for r in self.runs],
            "methods": self.rows(summary=True),
            "families": self.rows(summary="family"),
        }
        return {name: [*map(finite, rows)] for name, rows in tables.items()}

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
        known["gap"] = self.gap(run)
        return {name: known[name] if name in known else getattr(run, name) for name in _COLUMNS}

    def _family_row(
        self, family: str, nodes: int | None, method: str, runs: list[Outcome]
    ) -> dict[str, Any]:
        """A run with no tree has a gap of 100%."""
        gaps = [1.0 if (gap := self.gap(run)) is None else gap for run in runs]
        shifted = [run.seconds + SHIFT_SECONDS for run in runs if run.seconds is not None]
        root_gaps = [gap for gap in map(self.root_gap, runs) if gap is not None]
        return {
            "family": family,
            "nodes": nodes,
            "method": method,
            "runs": len(runs),
            "proved": sum(run.status == Status.OPTIMAL for run in runs),
            "mean_gap": fmean(gaps),
            "max_gap": max(gaps),
            "sgm_seconds": geometric_mean(shifted) - SHIFT_SECONDS if shifted else None,
            "root_gap": fmean(root_gaps) if root_gaps else None,
        }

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
