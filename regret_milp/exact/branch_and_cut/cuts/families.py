"""The table of the families of cuts. A problem gets the first that suits it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from regret_milp.arrays import Ints
from regret_milp.trees.graph import CostGraph

from ..lp.program import TreeProgram
from .greedy import GreedyCuts
from .order import OrderCuts
from .rival import Rival
from .sets.block_rival import blocks_if_better
from .sets.rival import sets_fit
from .ties.plateau import has_plateau
from .ties.rival import PlateauRival


class Family(NamedTuple):
    suits: Callable[[CostGraph, Ints], bool]  # from the graph, and a good tree
    start: Callable[[TreeProgram, Ints], Rival]  # from a new program, and a good tree
    successor: Callable[[Any], Rival | None] | None = None  # may take over after a few rounds


FAMILIES = {
    "block": Family(
        lambda graph, _: graph.directed and sets_fit(graph), OrderCuts, blocks_if_better
    ),
    "order": Family(lambda graph, _: graph.directed, OrderCuts),
    "plateau": Family(has_plateau, PlateauRival),
    "greedy": Family(lambda graph, _: not graph.directed, GreedyCuts),
}
