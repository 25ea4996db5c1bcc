"""Good trees for a plateau: as many nodes alone as a forest of their edges allows."""

import numpy as np

from regret_milp.arrays import Floats, Ints, Mask
from regret_milp.incumbent import Incumbent
from regret_milp.kernels import kernel, leaf
from regret_milp.trees.structures import find, singletons
from regret_milp.trees.worst_case import cheapest_tree_at_any_cost

from .plateau import Links

_STEPS_A_NODE = 10  # in each round of cuts
_MOST_WORK = 5e6  # steps times links
_SETBACK = 0.002  # the chance of going on from a packing with one node fewer
_MORE_EDGES = 0.1  # and from one of the same size that takes more edges


class Packer:
    def __init__(self, incumbent: Incumbent, links: Links) -> None:
        self.incumbent, self.links = incumbent, links
        self.packing, self.random = np.zeros(0, np.int64), np.random.default_rng(0)

    def offer_trees(self, alone: Floats) -> None:
        """Go on from the last packing, and try most the nodes that the LP leaves `alone`."""
        links, graph = self.links, self.incumbent.graph
        odds = links.may_be_alone * (alone.clip(0) + 1 / (1 + np.diff(links.first)) ** 2)
        if not odds.any():
            return
        candidates = np.argsort(-odds)[: np.count_nonzero(odds)]
        steps = min(_STEPS_A_NODE * graph.nodes, 1 + int(_MOST_WORK / len(links.node)))
        newcomers = self.random.choice(graph.nodes, steps, p=odds / odds.sum())
        before, luck = self.packing, self.random.random(steps)
        self.packing = _better_packing(links, candidates, before, newcomers, luck)
        if len(self.packing) >= len(before):
            rules = self.incumbent.rules
            cost = np.where(rules.allowed, graph.upper, np.inf)
            cost[links.edge[np.isin(links.node, self.packing)]] = cost.min() - 1
            cost[rules.required] = -np.inf
            self.incumbent.offer(cheapest_tree_at_any_cost(graph, cost))


@leaf
def _fits(links: Links, node: int, alone: Mask, group: Ints, seen: Ints) -> int:
    """Isolates the node, if its edges close no cycle. Returns how many are new, or else -1."""
    stamp, own, count = seen[-1] + 1, find(group, node), 0
    seen[-1] = seen[own] = stamp
    others = links.other[links.first[node] : links.first[node + 1]]
    for other in others:
        if not alone[other]:
            if seen[find(group, other)] == stamp:
                return -1
            seen[find(group, other)], count = stamp, count + 1
    for other in others:
        group[find(group, other)] = own
    alone[node] = True
    return count


@kernel
def _better_packing(
    links: Links, candidates: Ints, packing: Ints, newcomers: Ints, luck: Floats
) -> Ints:
    """Each step puts a newcomer first, keeps the others that still fit, and fills up with
    `candidates`. Returns the best packing on the way."""
    nodes = len(links.first) - 1
    alone, group, seen = np.full(nodes, False), singletons(nodes), np.full(nodes + 1, 0)
    best, edges, trial = packing, nodes, np.full(nodes, 0)
    for step, newcomer in enumerate(newcomers):
        for node in range(nodes):
            alone[node], group[node] = False, node
        size = used = 0
        turn = int(luck[step] * 1e9)
        for place in range(-1, len(packing) + len(candidates)):
            node = newcomer
            if place >= len(packing):
                node = candidates[place - len(packing)]
            elif place >= 0:
                node = packing[(place + turn) % len(packing)]
            new = -1 if alone[node] else _fits(links, node, alone, group, seen)
            if new >= 0:
                trial[size], size, used = node, size + 1, used + new
        chance = _SETBACK if size < len(packing) else _MORE_EDGES ** (used - edges + 0.0)
        if size > len(packing) or (size >= len(packing) - 1 and luck[step] < chance):
            packing, edges = trial[:size].copy(), used
            if size > len(best) or not step:
                best = packing
    return best
