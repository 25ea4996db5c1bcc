"""The result of `compare`: its runs, measured against the best that is known."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple

from ..analysis.regret import max_regret
from ..instance import Instance
from ..report.writing import check_plot
from ..solution import Status
from ..testbed.catalogue import PROOF_GAP, entry_for
from . import tables
from .outcome import Outcome

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


class Reference(NamedTuple):
    """An instance's least known regret, and its highest known lower bound."""

    regret: float = math.inf
    lower_bound: float = 0.0

    @property
    def proved(self) -> bool:
        return self.lower_bound >= self.regret * (1 - PROOF_GAP)

    def excess(self, regret: float) -> float:
        """As a share of the best regret, and 0 within the gap that counts as a proof."""
        if regret * (1 - PROOF_GAP) <= self.regret:
            return 0.0
        return regret / self.regret - 1 if self.regret else math.inf


def recorded_reference(instance: Instance) -> Reference:
    entry = entry_for(instance)
    if entry is None:
        return Reference()
    regret = max_regret(instance, entry.edges).regret
    return Reference(regret, min(entry.lower_bound + regret - entry.regret, regret))


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Tables have a row for each run, or with `summary=True` a row for each method."""

    runs: Sequence[Outcome]
    recorded: Mapping[str, Reference]  # what the catalogue knew before
    resumed: int = 0  # how many runs came from the journal
    interrupted: bool = False

    @cached_property
    def best(self) -> dict[str, Reference]:
        """For each instance, from the catalogue and the runs together."""
        best = dict(self.recorded)
        for run in self.runs:
            if run.regret is not None and run.lower_bound is not None:
                regret, bound = best[run.instance]
                best[run.instance] = Reference(min(regret, run.regret), max(bound, run.lower_bound))
        return best

    @property
    def contradictions(self) -> list[str]:
        """The instances where a tree beats a lower bound, which shows a fault in a proof."""
        return [
            name
            for name, best in self.best.items()
            if best.regret < best.lower_bound * (1 - PROOF_GAP)
        ]

    @cached_property
    def by_method(self) -> dict[str, list[Outcome]]:
        groups = defaultdict(list)
        for run in self.runs:
            groups[run.method].append(run)
        return dict(groups)

    def excess(self, run: Outcome) -> float | None:
        return None if run.regret is None else self.best[run.instance].excess(run.regret)

    def rows(self, *, summary: bool = False) -> list[dict[str, Any]]:
        if summary:
            return [self._method_row(method, runs) for method, runs in self.by_method.items()]
        return [self._run_row(run) for run in self.runs]

    def to_dataframe(self, *, summary: bool = False) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(self.rows(summary=summary))

    def to_text(self, *, summary: bool = False) -> str:
        return tables.as_text(self.rows(summary=summary))

    def to_csv(self, *, summary: bool = False) -> str:
        return tables.as_csv(self.rows(summary=summary))

    def to_latex(self, *, summary: bool = False) -> str:
        return tables.as_latex(self.rows(summary=summary))

    def to_dict(self) -> dict[str, Any]:
        """For JSON: `runs`, each with its tree, and `methods`, the summary."""
        runs = [
            tables.finite(self._run_row(run)) | {"root": run.root, "edges": run.edges}
            for run in self.runs
        ]
        return {"runs": runs, "methods": [tables.finite(row) for row in self.rows(summary=True)]}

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
        return {
            "instance": run.instance,
            "method": run.method,
            "seed": run.seed,
            "regret": run.regret,
            "excess": self.excess(run),
            "optimum_known": self.best[run.instance].proved,
            "lower_bound": run.lower_bound,
            "gap": run.gap,
            "seconds": run.seconds,
            "status": run.status,
            "error": run.error,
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
