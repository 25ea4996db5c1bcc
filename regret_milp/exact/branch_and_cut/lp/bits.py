"""Families of node sets, stored as one bit string for each node."""

import numpy as np

from regret_milp.arrays import Floats, IntTable, MaskTable
from regret_milp.kernels import leaf, trailing_zeros


def memberships(sets: MaskTable) -> IntTable:
    """Bit `s` of row `v` says whether `sets[s, v]`."""
    padded = np.zeros((sets.shape[1], 64 * -(-len(sets) // 64)), np.bool_)
    padded[:, : len(sets)] = sets.T
    return np.packbits(padded, axis=1, bitorder="little").view(np.int64)


@leaf
def lowest_bit(word: int) -> int:
    return trailing_zeros(word)


@leaf
def weigh(bits: int, word: int, weights: Floats) -> float:
    """The total weight of the sets whose bits are on in one word of a bit string."""
    total = 0.0
    while bits:
        total += weights[64 * word + lowest_bit(bits)]
        bits &= bits - 1
    return total


def distinct(sets: MaskTable, besides: MaskTable | None = None) -> MaskTable:
    """Without repeats, and without the sets in `besides`."""
    index_of = dict(zip(_keys(sets), range(len(sets)), strict=True))
    known = set() if besides is None else set(_keys(besides))
    return sets[[index for key, index in index_of.items() if key not in known]]


def _keys(sets: MaskTable) -> list[bytes]:
    packed = np.packbits(sets, axis=1)
    return packed.view(f"V{packed.shape[1]}").ravel().tolist()
