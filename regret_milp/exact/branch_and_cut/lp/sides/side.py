"""What a `TreeProgram` needs from one kind of side constraint."""

from abc import ABC, abstractmethod

import numpy as np

from regret_milp.arrays import Floats, Ints

from ..ledger import Ledger
from ..open_arcs import OpenArcs, Orientation


class Side(ABC):
    name: str  # of its rows, in the statistics
    waits = False  # until a round in which no other rows are found

    def __init__(self, ledger: Ledger, ways: Orientation) -> None:
        self.ledger, self.ways, self.graph = ledger, ways, ways.graph
        self.wanted_arcs = np.zeros(0, np.int64)  # without which its new rows would hardly hold

    @abstractmethod
    def separate(self, x: Floats, support: Ints) -> int:
        """Add rows that the last solution violates. At a tree that breaks the rule, it must."""

    def price(self, duals: Floats, open_arcs: OpenArcs, cost: Floats) -> float:
        """What its own columns add to the bound of these duals, and to the arcs' `cost`."""
        return 0.0

    def add_columns(self) -> int:
        """Those that the LP's arcs and the last prices call for."""
        return 0
