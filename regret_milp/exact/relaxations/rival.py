"""What the search needs from a relaxation of the rival's cost."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from ...compiling import Floats, Mask
from .program import NO_ENTRIES, TreeProgram


class Rival(ABC):
    """Rows and columns in a `TreeProgram` that bound the rival's cost from above.

    At a spanning tree x, `separate` and `price` must between them make the bound exact.
    """

    row_patience = 10  # solves for which an idle row or column is kept
    column_patience = 30
    node_rounds = 4

    def __init__(self, program: TreeProgram) -> None:
        self.program, self.graph = program, program.graph
        self.bound = -np.inf  # the one that the program's reduced costs belong to

    @abstractmethod
    def separate(self, violation: float) -> int:
        """Add cuts that the last solution violates, ignoring those worth less than `violation`."""

    @abstractmethod
    def price(self, allowance: float, insist: bool) -> tuple[float, int]:
        """How far the bound could fall through the rival's columns, and how many were added.

        A fall below `allowance` needs no new columns. With `insist`, spare no effort to show one.
        """

    def strengthen(self) -> bool:
        """Turn to dearer cuts, if there are any."""
        return False

    def purge(self) -> tuple[Mask, Mask] | None:
        return self.program.purge(self.row_patience, self.column_patience)


class NoRival(Rival):
    """For a search that only asks whether any tree meets the rules."""

    def separate(self, violation: float) -> int:
        return 0

    def price(self, allowance: float, insist: bool) -> tuple[float, int]:
        return 0.0, 0


class CuttingPlanes(Rival):
    """A rival whose cost is a sum of a few bounded terms θ, each held down by cuts."""

    @abstractmethod
    def planes(self) -> Iterator[tuple[float, Floats]]:
        """The recent cuts, whole: the rival's cost is at most `constant + slopes·x` in each."""

    def add_terms(self, lower: Floats, upper: Floats) -> None:
        self.ranges = lower, upper
        self.program.add_rival_columns(-np.ones(len(lower)), lower, upper, NO_ENTRIES, keep=True)

    def price(self, allowance: float, insist: bool) -> tuple[float, int]:
        cost = self.program.lp.column_duals[self.program.rival_columns]
        return -float(cost @ np.where(cost > 0, *self.ranges)), 0
