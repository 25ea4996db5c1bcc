"""Components of two nodes or more that the LP lacks: those whose events weigh less than 1."""

import numpy as np

from regret_milp.arrays import Floats, Ints, IntTable, Mask, MaskTable
from regret_milp.kernels import kernel, leaf
from regret_milp.trees.graph import ROOT

from ...tolerances import ZERO
from ..sets.block import MEMBERS, TAILS, WIDTH
from ..sets.hypergraph import Hypergraph, hypergraph
from ..sets.least_cover import Cut, decide, least_cover, new_cut
from .events import blocks_of
from .plateau import Links


class Pricing:
    """Each node in turn is a seed, and then out. No set of a seed and later nodes is lighter than
    1 by more than the seed's `shortfall`."""

    def __init__(self, links: Links, events: IntTable, weights: Floats) -> None:
        nodes = len(links.first) - 1
        is_light = np.bincount(events[:, 0], weights, nodes) < 1 - ZERO
        barriers, self.size = _barriers(links, np.flatnonzero(is_light & links.may_be_alone))
        held = ~links.is_open & (links.node != ROOT)  # no component ends at such a link
        barriers = np.concatenate([barriers, blocks_of(np.c_[links.node, links.other][held])])
        heavy = weights > 0
        weights = np.append(np.ones(len(barriers)), weights[heavy])
        self.rows = hypergraph(np.concatenate([barriers, events[heavy]]), weights, self.size)
        self.shortfall = np.append(0.0, np.ones(nodes - 1))

    def light_sets(self, steps: int) -> MaskTable:
        """It searches again only from the seeds that still fall short."""
        nodes, cut = len(self.shortfall), new_cut(self.rows)
        sets = np.zeros((nodes, self.size), np.bool_)
        _search_from_seeds(self.rows, cut, steps, sets, self.shortfall)
        return sets[sets.any(axis=1), :nodes]


def _barriers(links: Links, nodes: Ints) -> tuple[IntTable, int]:
    """Events that hide these nodes' single sets, which are columns already.

    Neighbours that a block has no room for hang from extra nodes. Also counts all nodes.
    """
    events, size = [], len(links.first) - 1
    for member in nodes[nodes != ROOT].tolist():
        tails = sorted(set(links.other[links.first[member] : links.first[member + 1]].tolist()))
        while len(tails) > TAILS:
            events.append([member, *tails[: TAILS - 1], size])
            member, size, tails = size, size + 1, tails[TAILS - 1 :]
        events.append([member, *tails, *[ROOT] * (TAILS - len(tails))])
    return blocks_of(np.array(events, np.int64).reshape(-1, 1 + TAILS)), size


@leaf
def _trim(rows: Hypergraph, found: Mask, seed: int, queue: Ints, into: Mask) -> None:
    """The seed, and only those nodes of `found` that spoil an event of one that is kept."""
    queue[0], into[seed], size, done = seed, True, 1, 0
    while done < size:
        node, done = queue[done], done + 1
        for row in rows.row[rows.start[2 * node] : rows.start[2 * node + 1]]:
            spoiler, spoiled = ROOT, False
            for slot in range(MEMBERS, WIDTH):
                tail = rows.blocks[row, slot]
                spoiler, spoiled = tail if found[tail] else spoiler, spoiled or into[tail]
            if spoiler != ROOT and not spoiled:
                queue[size], into[spoiler], size = spoiler, True, size + 1


@kernel
def _search_from_seeds(
    rows: Hypergraph, cut: Cut, steps: int, sets: MaskTable, shortfall: Floats
) -> None:
    queue, found = np.full(len(cut.entry), 0), np.full(len(cut.entry), False)
    for _ in range(len(sets) - 1):
        seed = ROOT
        for node in range(len(sets)):
            if cut.entry[node] > cut.entry[seed]:
                seed = node
        least = cut.entry[seed] if shortfall[seed] else 1.0
        if least < 1 - ZERO:
            bound, met, _ = least_cover(rows, cut, seed, 1 - ZERO, steps, found)
            least = max(least, bound)
            if met:
                _trim(rows, found, seed, queue, sets[seed])
        shortfall[seed] = 1 - least if least < 1 - 2 * ZERO else 0.0
        decide(rows, cut, seed, 1)
