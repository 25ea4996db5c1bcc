"""A block as one row of integers: `MEMBERS` slots for its members, then `TAILS` for its tails.

The members come first among their slots. Spare slots hold the root, which is in no set and is
always allowed as a tail. No other node may occur twice.
"""

from regret_milp.arrays import Ints
from regret_milp.kernels import leaf
from regret_milp.trees.graph import ROOT

MEMBERS = 32
TAILS = 12
WIDTH = MEMBERS + TAILS
# A member's place is its position in the block. Other nodes have one of these:
OUTSIDE = MEMBERS  # an allowed tail
BARRED = MEMBERS + 1


@leaf
def block_size(block: Ints) -> int:
    size = 0
    while size < MEMBERS and block[size] != ROOT:
        size += 1
    return size


@leaf
def mark(place: Ints, block: Ints, on: bool) -> None:
    """Set, or clear, each node's place in the block."""
    for slot in range(block_size(block)):
        place[block[slot]] = slot if on else BARRED
    for slot in range(MEMBERS, WIDTH):
        place[block[slot]] = OUTSIDE if on else BARRED
    place[ROOT] = OUTSIDE
