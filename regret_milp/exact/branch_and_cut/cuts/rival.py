"""What the search needs from a relaxation of the rival's cost."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from regret_milp.arrays import Floats, Mask

from ..lp.program import TreeProgram


class Rival:
    """Rows and columns in a `TreeProgram` that bound the rival's cost from above.

    At a spanning tree x, `separate` and `price` must between them make the bound exact. This
    class itself adds nothing, which suits a search that only asks whether any tree meets the rules.
    """

    name = ""  # of its family of cuts, in the statistics
    row_patience = 10  # solves for which an idle row is kept
    column_patience = 30

    def __init__(self, program: TreeProgram) -> None:
        self.program = program

    def separate(self, violation: float) -> int:
        """Add cuts that the last solution violates, but none worth much less than `violation`."""
        return 0

    def price(self, allowance: float, *, insist: bool = False) -> tuple[float, int]:
        """How far the bound could fall through the rival's columns, and how many were added.

        A fall within `allowance` needs no new columns. With `insist`, try hard to show that it is.
        """
        return 0.0, 0

    def strengthen(self) -> bool:
        """Turn to dearer cuts, if there are any."""
        return False

    def purge(self) -> None:
        if staying := self.program.purge(self.row_patience, self.column_patience):
            self.keep_only(*staying)

    def keep_only(self, cuts: Mask, columns: Mask) -> None:
        """The program has dropped the others."""


class BoundedTerms(Rival):
    """A rival whose cost is a sum of a few bounded terms θ, each held down by cuts."""

    def add_terms(self, lower: Floats, upper: Floats) -> None:
        self.ranges, self.columns = (lower, upper), len(lower)
        self.program.add_rival_columns(lower, upper, keep=True)

    def price(self, allowance: float, *, insist: bool = False) -> tuple[float, int]:
        ledger = self.program.ledger
        cost = ledger.lp.column_duals[ledger.rival_columns[: self.columns]]
        return -float(cost @ np.where(cost > 0, *self.ranges)), 0


class CuttingPlanes(BoundedTerms, ABC):
    """One whose cuts another solver can take over."""

    @abstractmethod
    def planes(self) -> Iterator[tuple[float, Floats]]:
        """Recent cuts, whole: in each, the rival's cost is at most `constant + slopes·x`."""
