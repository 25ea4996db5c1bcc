"""Recipes for sparse and tied instances, each as a digraph or an undirected graph.

Clusters, unit and split are modelled on the literature's He, Ka and Goerigk-Khosravi classes; they
are not those papers' own files. A published instance must never change, and so nor may the order
in which a recipe draws its numbers.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import RandomState

from ..arrays import Floats, Ints

_CLUSTER = 5  # nodes


class Arcs(NamedTuple):
    source: Ints
    target: Ints
    lower: Floats
    upper: Floats


def road(nodes: int, random: RandomState, directed: bool) -> Arcs:
    """The Gabriel graph of random points. A street costs its length, or more in a jam."""
    from scipy.spatial import Delaunay, KDTree

    points = random.uniform(0, np.sqrt(nodes), (nodes, 2))
    triangles = np.sort(Delaunay(points).simplices).astype(np.int64)
    sides = np.unique(triangles[:, [0, 0, 1]] * nodes + triangles[:, [1, 2, 2]])
    one, other = np.divmod(sides, nodes)
    length = np.linalg.norm(points[one] - points[other], axis=1)
    nearest, _ = KDTree(points).query((points[one] + points[other]) / 2)
    street = nearest >= length / 2 - 1e-9  # no third point lies in the circle on this side
    arcs = _two_way(Arcs(one[street], other[street], length[street], length[street]), directed)
    return arcs._replace(upper=arcs.upper * (1 + random.exponential(0.4, len(arcs.upper))))


def grid(nodes: int, random: RandomState, directed: bool) -> Arcs:
    """Rows of equal width, but for the last. Each length is known to within 30%."""
    width = round(nodes**0.5)
    along = np.flatnonzero(np.arange(1, nodes) % width)
    across = np.arange(nodes - width)
    length = random.uniform(1, 2, len(along) + len(across))
    ends = np.append(along, across), np.append(along + 1, across + width)
    return _two_way(Arcs(*ends, 0.7 * length, 1.3 * length), directed)


def clusters(nodes: int, random: RandomState, directed: bool) -> Arcs:
    """Complete, with uniform intervals in [0, 10], and 10 more between clusters."""
    source, target = _all_pairs(nodes, directed)
    lower = random.uniform(0, 10, len(source))
    upper = random.uniform(lower, 10)
    between = np.where(source // _CLUSTER == target // _CLUSTER, 0, 10)
    return Arcs(source, target, lower + between, upper + between)


def unit(nodes: int, random: RandomState, directed: bool, degree: int) -> Arcs:
    """A random tree, with random edges up to a mean degree. Every interval is [0, 1]."""
    edges = {random.randint(child) * nodes + child for child in range(1, nodes)}
    while len(edges) < nodes * min(degree, nodes - 1) // 2:
        ends = random.choice(nodes, 2, replace=False)
        edges.add(int(ends.min() * nodes + ends.max()))
    source, target = np.divmod(sorted(edges), nodes)
    return _two_way(Arcs(source, target, np.zeros(len(edges)), np.ones(len(edges))), directed)


def split(nodes: int, random: RandomState, directed: bool) -> Arcs:
    """Complete. Half the intervals reach from very cheap to very dear, and half are dear."""
    source, target = _all_pairs(nodes, directed)
    base, width = random.randint(1, 11, (2, len(source)))
    is_dear = random.randint(2, size=len(source))
    return Arcs(source, target, base + 90.0 * is_dear, base + 90.0 + width)


def _all_pairs(nodes: int, directed: bool) -> tuple[Ints, ...]:
    return np.nonzero(~(np.eye if directed else np.tri)(nodes, dtype=bool))


def _two_way(edges: Arcs, directed: bool) -> Arcs:
    if not directed:
        return edges
    one, other, lower, upper = edges
    return Arcs(np.append(one, other), np.append(other, one), np.tile(lower, 2), np.tile(upper, 2))
