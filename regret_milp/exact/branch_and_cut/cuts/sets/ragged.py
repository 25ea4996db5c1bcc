"""Many short lists of integers, end to end."""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, Ints, Mask
from regret_milp.kernels import kernel


class Ragged(NamedTuple):
    """List `k` is `item[start[k]:start[k + 1]]`."""

    start: Ints
    item: Ints

    @property
    def lists(self) -> int:
        return len(self.start) - 1

    @property
    def sizes(self) -> Ints:
        return self.start[1:] - self.start[:-1]

    @property
    def owner(self) -> Ints:
        """For each item, the number of its list."""
        return np.arange(self.lists).repeat(self.sizes)

    def sums(self, values: Floats) -> Floats:
        """For each list, of its items' values."""
        return np.bincount(self.owner, values[self.item], self.lists).astype(float, copy=False)

    def where(self, keep: Mask) -> "Ragged":
        return of_sizes(self.sizes[keep], self.item[keep.repeat(self.sizes)])

    def then(self, more: "Ragged") -> "Ragged":
        return of_sizes(np.append(self.sizes, more.sizes), np.append(self.item, more.item))


def of_sizes(sizes: Ints, item: Ints) -> Ragged:
    return Ragged(np.append(0, sizes.cumsum()), item)


NO_LISTS = Ragged(np.zeros(1, np.int64), np.zeros(0, np.int64))


@kernel
def grouped(owner: Ints, item: Ints, lists: int) -> Ragged:
    """Each item goes into its owner's list, in the order given."""
    start, placed = np.full(lists + 2, 0), np.empty(len(item), np.int64)
    for number in owner:
        start[number + 2] += 1
    for number in range(lists):
        start[number + 2] += start[number + 1]
    for index, number in enumerate(owner):
        placed[start[number + 1]] = item[index]
        start[number + 1] += 1
    return Ragged(start[:-1], placed)
