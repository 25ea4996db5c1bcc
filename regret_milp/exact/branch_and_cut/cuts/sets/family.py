"""Node sets without repeats, and the ones that Edmonds' dual pays for."""

import numpy as np

from regret_milp.arrays import Floats, Ints, Mask
from regret_milp.kernels import kernel
from regret_milp.trees.edmonds import Contraction, contract
from regret_milp.trees.graph import CostGraph

from .ragged import NO_LISTS, Ragged, of_sizes

_FIRST_ITEMS = 60  # for each node; nested sets in full could take the square of the nodes


def node_keys(nodes: int) -> Ints:
    """Random numbers, whose sum over a set tells it from others. It may overflow."""
    return np.random.default_rng(0).integers(1 << 62, size=nodes)


class Family:
    def __init__(self, nodes: int) -> None:
        self.sets, self.node_keys = NO_LISTS, node_keys(nodes)
        self._keys = np.zeros(0, np.int64)

    def add(self, sets: Ragged) -> Ragged:
        """Returns those that are new."""
        keys = np.diff(np.append(0, self.node_keys[sets.item].cumsum())[sets.start])
        new = first_seen(np.append(self._keys, keys))[len(self._keys) :]
        sets = sets.where(new)
        self.sets, self._keys = self.sets.then(sets), np.append(self._keys, keys[new])
        return sets

    def keep_only(self, keep: Mask) -> None:
        self.sets, self._keys = self.sets.where(keep), self._keys[keep]


def first_seen(keys: Ints) -> Mask:
    first = np.zeros(len(keys), np.bool_)
    first[np.unique(keys, return_index=True)[1]] = True
    return first


def single_nodes(nodes: int) -> Ragged:
    return Ragged(np.arange(nodes), np.arange(1, nodes))


def paid_sets(graph: CostGraph, cost: Floats) -> tuple[Ragged, Floats]:
    """The larger sets of Edmonds' dual that are worth most for their size, with their values."""
    nested = contract(graph._replace(lower=np.full(graph.arcs, -np.inf)), cost)
    order, first, size = _nested_ranges(nested)
    paid = graph.nodes + np.flatnonzero(nested.dual[graph.nodes : nested.sets] > 0)
    paid = paid[np.argsort(-nested.dual[paid] / size[paid], kind="stable")]
    paid = paid[size[paid].cumsum() <= _FIRST_ITEMS * graph.nodes]
    sets = of_sizes(size[paid], np.arange(size[paid].sum()))
    item = order[sets.item + (first[paid] - sets.start[:-1])[sets.owner]]
    return sets._replace(item=item), nested.dual[paid]


@kernel
def _nested_ranges(nested: Contraction) -> tuple[Ints, Ints, Ints]:
    """An order of the nodes in which each set is a range, with the ranges' starts and sizes."""
    nodes, around = len(nested.around) // 2, nested.around
    size, first, order = np.full(2 * nodes + 1, 0), np.full(2 * nodes + 1, 0), np.full(nodes, 0)
    for inner in range(1, nested.sets):
        size[inner] += inner < nodes
        first[inner] = size[around[inner]]  # as yet counted from the outer set's start
        size[around[inner]] += size[inner]
    for inner in range(nested.sets - 1, 0, -1):
        first[inner] += first[around[inner]]
        if inner < nodes:
            order[first[inner]] = inner
    return order, first, size
