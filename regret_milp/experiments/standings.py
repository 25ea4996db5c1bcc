"""Runs, measured against the best that is known of their instances."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..analysis.regret import max_regret
from ..instance import Instance
from ..solution import Status, relative_gap
from ..testbed.catalogue import PROOF_GAP, entry_for
from .outcome import Outcome

_NUMBERING = re.compile(r"([-_ ]\d+)*(\.[a-z]+)*$")  # as in plane15-50-1 or roads_3.json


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
class Standings:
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

    def gap(self, run: Outcome) -> float | None:
        """An exact method's own. A heuristic proves nothing, so the best known bound stands in."""
        if run.regret is None or run.status != Status.FEASIBLE:
            return run.gap
        gap = relative_gap(run.regret, self.best[run.instance].lower_bound)
        return gap if gap > PROOF_GAP else 0.0

    def root_gap(self, run: Outcome) -> float | None:
        """Against the best known tree, so that it measures the bound alone."""
        if run.root_bound is None:
            return None
        return max(relative_gap(self.best[run.instance].regret, run.root_bound), 0.0)

    @cached_property
    def by_family(self) -> dict[tuple[str, int | None, str], list[Outcome]]:
        """For each family, size and method. A family is a name less its last numbers."""
        sizes = {run.instance: len(run.arcs) + 1 for run in self.runs if run.arcs is not None}
        groups = defaultdict(list)
        for run in self.runs:
            family = _NUMBERING.sub("", run.instance) or run.instance
            groups[family, sizes.get(run.instance), run.method].append(run)
        order = list(dict.fromkeys(family for family, *_ in groups))
        keys = sorted(groups, key=lambda key: (order.index(key[0]), key[1] or 0))
        return {key: groups[key] for key in keys}
