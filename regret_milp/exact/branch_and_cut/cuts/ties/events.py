"""Rows on the chances of events "v lies in a component that has neither the root nor any of T".

An event is a block with one member. It needs every edge from v to T in the tree, and the tree has
no cycle. The kernels find, in an LP solution, the events of four kinds of row:

    edge       (v; u)                        ≤ x_uv
    star       (v; T)                        ≤ Σ x over the arcs from v to T / (|T| - 1)
    triangle   (v; u, w) + (u; v, w)         ≤ x_uv
    square     (v; u, a, b) + (u; v, a, b)   ≤ 1       a and b are adjacent to both
"""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, Ints, IntTable
from regret_milp.kernels import kernel, leaf
from regret_milp.trees.graph import ROOT

from ...lp.bits import weigh
from ..sets.block import MEMBERS, TAILS, WIDTH
from .plateau import Links


class Components(NamedTuple):
    """An LP's chances of single nodes, and of larger sets."""

    alone: Floats
    member: IntTable  # each node's sets, as bits
    chance: Floats  # of each set


def blocks_of(events: IntTable) -> IntTable:
    """From rows that hold a node, and then its tails."""
    blocks = np.zeros((len(events), WIDTH), np.int64)
    blocks[:, 0] = events[:, 0]
    blocks[:, MEMBERS : MEMBERS + events.shape[1] - 1] = events[:, 1:]
    return blocks


@leaf
def _chance(components: Components, node: int, one: int, two: int, three: int) -> float:
    """Of an event with up to three tails. `ROOT` stands for none."""
    member, total = components.member, components.alone[node]
    for word in range(member.shape[1]):
        spoiled = member[one, word] | member[two, word] | member[three, word]
        total += weigh(member[node, word] & ~spoiled, word, components.chance)
    return total


@kernel
def link_chances(links: Links, components: Components) -> Floats:
    """For each link, of the event (node; other)."""
    chances = np.zeros(len(links.node))
    for link in range(len(chances)):
        chances[link] = _chance(components, links.node[link], links.other[link], ROOT, ROOT)
    return chances


@leaf
def _grow_star(
    links: Links, components: Components, gain: Floats, away: Floats, rays: Ints, left: Ints
) -> float:
    """Add to `rays[0]` the link that helps most, again and again. Returns the best excess.

    `rays` then holds that star's links, ended by -1.
    """
    node, member = links.node[rays[0]], components.member
    for word in range(len(left)):
        left[word] = member[node, word] & ~member[links.other[rays[0]], word]
    paid, best, size = away[rays[0]], 0.0, 0
    for count in range(1, TAILS):
        chosen, most = -1, -np.inf
        for link in range(links.first[node], links.first[node + 1]):
            is_new = gain[link] > 0
            for index in range(count):
                is_new &= links.other[link] != links.other[rays[index]]
            if is_new:
                chance = components.alone[node]
                for word in range(len(left)):
                    kept = left[word] & ~member[links.other[link], word]
                    chance += weigh(kept, word, components.chance)
                if count * chance - away[link] > most:
                    chosen, most = link, count * chance - away[link]
        if chosen < 0:
            break
        rays[count] = chosen
        for word in range(len(left)):
            left[word] &= ~member[links.other[chosen], word]
        if most - paid > best:
            best, size = most - paid, count + 1
        paid += away[chosen]
    for index in range(size, TAILS):
        rays[index] = -1
    return best


@kernel
def worst_stars(
    links: Links, components: Components, gain: Floats, away: Floats, excess: Floats
) -> IntTable:
    """For each node, the links of a star, padded with -1. `excess` gets |T| - 1 times its own.

    `away` is x on each link's outward arc, and `gain` the link's chance less that.
    """
    stars, left = np.full((len(excess), TAILS), -1), np.full(components.member.shape[1], 0)
    for node in range(1, len(excess)):
        most = 0.0
        for link in range(links.first[node], links.first[node + 1]):
            if gain[link] > most:
                stars[node, 0], most = link, gain[link]
        if most > 0:
            excess[node] = _grow_star(links, components, gain, away, stars[node], left)
    return stars


@kernel
def worst_triangles(links: Links, components: Components, excess: Floats) -> Ints:
    """For each link, a third node. `excess` has a bound on the row's before, and its own after."""
    third = np.full(len(excess), -1)
    for link in range(len(excess)):
        node, other, bound = links.node[link], links.other[link], excess[link]
        excess[link] = 0.0
        if bound <= 0 or node < other:
            continue
        both = _chance(components, node, other, ROOT, ROOT)
        both += _chance(components, other, node, ROOT, ROOT)
        for beside in links.other[links.first[node] : links.first[node + 1]]:
            if links.adjacent[other, beside]:
                total = _chance(components, node, other, beside, ROOT)
                total += _chance(components, other, node, beside, ROOT)
                if bound - both + total > excess[link]:
                    third[link], excess[link] = beside, bound - both + total
    return third


@kernel
def worst_squares(links: Links, components: Components, excess: Floats) -> IntTable:
    """For each node v, the corners u, a and b of a square, whose `excess` it sets."""
    nodes = len(excess)
    corners, mass, common = np.full((nodes, 3), 0), np.zeros(nodes), np.full(TAILS, 0)
    for node in range(1, nodes):
        mass[node] = _chance(components, node, ROOT, ROOT, ROOT)
    for node in range(1, nodes):
        for other in range(1, nodes):
            if mass[node] + mass[other] <= 1 + excess[node] or (mass[node], node) >= (
                mass[other],
                other,
            ):
                continue
            count = 0
            for beside in links.other[links.first[node] : links.first[node + 1]]:
                if links.adjacent[other, beside] and count < len(common):
                    common[count], count = beside, count + 1
            for index in range(count):
                for two in common[:index]:
                    one = common[index]
                    total = _chance(components, node, other, one, two)
                    total += _chance(components, other, node, one, two)
                    if one != two and total - 1 > excess[node]:
                        excess[node] = total - 1
                        corners[node, 0], corners[node, 1], corners[node, 2] = other, one, two
    return corners
