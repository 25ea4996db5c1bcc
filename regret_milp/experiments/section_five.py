"""The simulation in Section V of Quinn et al., with the exact tree that the paper lacks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..analysis.regret import max_regret
from ..api import solve
from ..bridge import import_estimators
from ..checks import whole_number
from ..heuristics.scenarios import SCENARIOS, sampled_trees
from ..instance import Instance
from ..reductions.canonical import canonical_graph, instance_arcs
from ..report.text import edge_text, number_text, table_text
from .job import Arcs

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PROCESSES, ROWS, SHOWN = 6, 100_000, 3


class RankedTree(NamedTuple):
    name: str
    arcs: Arcs
    regret: float
    true_loss: float
    scenarios: int  # in how many of the sampled ones it is the best tree


@dataclass(frozen=True, eq=False)
class SectionFive:
    instance: Instance
    covered: int  # how many intervals hold the true information
    distinct: int  # how many trees the scenarios gave
    sampled: list[RankedTree]  # the most robust of those
    others: list[RankedTree]  # the midpoint, exact and true trees

    @property
    def common(self) -> set[int]:
        return set.intersection(*(set(tree.arcs) for tree in self.sampled))

    def __str__(self) -> str:
        def edges_text(arcs: set[int]) -> str:
            return ", ".join(edge_text(self.instance, arc) for arc in sorted(arcs)) or "none"

        rows = [
            (name, *map(number_text, figures), edges_text({*arcs} - self.common))
            for name, arcs, *figures in self.sampled + self.others
        ]
        header = ("tree", "regret", "true loss", "scenarios", "arcs besides the common ones")
        return (
            f"{PROCESSES} processes, {ROWS:,} rows; {self.covered} of {len(self.instance.lower)} "
            "intervals hold the true information.\n"
            f"Distinct best trees in {SCENARIOS:,} sampled scenarios: {self.distinct}\n"
            f"Common to the {len(self.sampled)} most robust: {edges_text(self.common)}\n\n"
            f"{table_text([header, *rows])}"
        )

    def to_dict(self) -> dict[str, Any]:
        def edges(arcs: Iterable[int]) -> list[Any]:
            return [self.instance.edge(arc) for arc in sorted(arcs)]

        trees = [tree._asdict() for tree in self.sampled + self.others]
        for tree in trees:
            tree["edges"] = edges(tree.pop("arcs"))
        counts = {"covered": self.covered, "distinct": self.distinct}
        return counts | {"common": edges(self.common), "trees": trees}

    def plot(self) -> Figure:
        from ..report.drawing import Panel, Stroke, sheet, tree_panel

        common, other = Stroke("common", "#0072B2", 2.4), Stroke("other", "#D55E00", 1.4, "--")

        def panel(tree: RankedTree) -> Panel:
            layers = {common: {*tree.arcs} & self.common, other: {*tree.arcs} - self.common}
            title = f"{tree.name}: regret {number_text(tree.regret)}"
            return tree_panel(self.instance, {s: sorted(a) for s, a in layers.items()}, title)

        return sheet([[*map(panel, trees)] for trees in (self.sampled, self.others)])


def section_five(*, seed: int, interval: str) -> SectionFive:
    """The paper does not give its matrix, so `seed` draws one, and the recording and scenarios."""
    whole_number("seed", seed)
    estimators, random = import_estimators(), np.random.default_rng([seed, 1])
    network = estimators.VarNetwork.random(PROCESSES, seed=seed)
    recording = network.sample(ROWS, seed=random)
    box = estimators.directed_information(recording, order=1, model="gaussian", interval=interval)
    labels = [f"X{number}" for number in range(1, PROCESSES + 1)]
    instance = Instance.from_matrices(box.lower, box.upper, sense="max", labels=labels)
    information = network.directed_information()[instance.source, instance.target]
    truth = replace(instance, lower=information, upper=information)

    graph = canonical_graph(instance)
    best_trees = sampled_trees(graph, SCENARIOS, random)
    counts = Counter(tuple(instance_arcs(instance, graph, tree).tolist()) for tree in best_trees)

    def ranked(name: str, arcs: Arcs) -> RankedTree:
        edges = [instance.edge(arc) for arc in arcs]
        regret, loss = (max_regret(weights, edges).regret for weights in (instance, truth))
        return RankedTree(name, arcs, regret, loss, counts[arcs])

    by_regret = sorted(counts, key=lambda arcs: ranked("", arcs).regret)
    return SectionFive(
        instance,
        covered=int(((instance.lower <= information) & (information <= instance.upper)).sum()),
        distinct=len(counts),
        sampled=[ranked(f"sampled {k}", arcs) for k, arcs in enumerate(by_regret[:SHOWN], 1)],
        others=[
            ranked("midpoint", solve(instance, "midpoint").arcs),
            ranked("exact", solve(instance, threads=1).arcs),
            ranked("true", solve(truth, "midpoint").arcs),
        ],
    )
