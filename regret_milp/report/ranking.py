"""The most robust trees, each beside the best."""

from collections.abc import Iterable

from ..analysis.ranking import Ranking
from ..solution import Status
from .text import edge_text, number_text, table_text


def ranking_text(ranking: Ranking) -> str:
    instance, best = ranking[0].instance, set(ranking[0].arcs)

    def listed(arcs: Iterable[int]) -> str:
        return ", ".join(edge_text(instance, arc) for arc in sorted(arcs))

    rows = [("rank", "regret", "status", "against the best tree")]
    for rank, solution in enumerate(ranking, 1):
        gained, lost = set(solution.arcs) - best, best - set(solution.arcs)
        change = f"{listed(gained)} in place of {listed(lost)}" if gained else ""
        rows.append((str(rank), number_text(solution.regret, 6), solution.status, change))
    shared = ranking.shared_arcs
    lines = [table_text(rows), f"{len(shared)} of {len(best)} edges are in all of these trees"]
    lines[-1] += f": {listed(shared)}" if shared else ""
    if ranking.status != Status.OPTIMAL:
        lines.append(f"The ranking stopped early ({ranking.status}).")
    return "\n".join(lines)
