"""Nodes that cannot both be alone, since the tree would then hold a cycle of their edges."""

import numpy as np

from regret_milp.arrays import Ints, MaskTable
from regret_milp.kernels import kernel

from .plateau import Links


def conflicts_of(links: Links) -> MaskTable:
    """Pairs with two ways of at most two edges between them."""
    adjacent = links.adjacent.astype(np.float32)
    conflict = adjacent @ adjacent + adjacent >= 2
    np.fill_diagonal(conflict, False)
    return conflict


@kernel
def grown_cliques(conflict: MaskTable, starts: Ints, order: Ints) -> MaskTable:
    """From each start, a maximal clique of conflicts, which takes nodes in the given order."""
    cliques, fits = np.full((len(starts), len(conflict)), False), np.full(len(conflict), False)
    for row, start in enumerate(starts):
        cliques[row, start] = True
        for node in range(len(fits)):
            fits[node] = conflict[start, node]
        for node in order:
            if fits[node]:
                cliques[row, node] = True
                for other in range(len(fits)):
                    fits[other] &= conflict[node, other]
    return cliques
