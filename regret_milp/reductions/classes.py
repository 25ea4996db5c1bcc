"""The free edges of a partly fixed undirected problem, in classes that do not affect each other.

Two edges interact if they share a cycle of free edges, or compete in the rival's tree. Each class
becomes a small problem on its edges' ends, whose regret is the whole one's less a constant.
"""

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..kernels import kernel
from ..rules import Rules
from ..trees.graph import CostGraph, cost_graph
from ..trees.rooted import exchange_labels
from ..trees.structures import find, singletons, unite
from ..trees.worst_case import cheapest_tree, cheapest_tree_at_any_cost
from .exchanges import FREE, IN, OUT, Prices, prices, unsorted

_ROUNDING = 1e-12  # of a sum's terms


class Classes:
    """They are numbered by rising size. `chosen` marks a first tree that keeps the fixings."""

    def __init__(self, graph: CostGraph, state: Ints) -> None:
        price, state = prices(graph, 2 * np.sign(state), unsorted(graph.arcs)), np.sign(state)
        self.graph, self.label = graph, _labels(graph, state)
        self.sizes = np.bincount(self.label[state == FREE])
        middle = np.where(state == FREE, price.least, 0) / 2 + price.most / 2
        self.chosen = graph.mask(cheapest_tree_at_any_cost(graph, middle))
        self.most_gains = self._most_gains(price)
        # An edge that the tree and all its rivals have is contracted.
        shared = (state == IN) & (graph.upper < price.lowest_level)
        node = _components(graph.nodes, graph.tail[shared], graph.head[shared])
        cost = np.where(self.chosen, graph.upper, graph.lower)
        scene = graph._replace(tail=node[graph.tail], head=node[graph.head]).with_costs(cost, cost)
        edges = np.flatnonzero(scene.tail != scene.head)
        self._scene = scene.subgraph(edges)._replace(origin=scene.origin[edges])
        self._scene_label = self.label[self._scene.origin]
        self._scene_chosen = self.chosen[self._scene.origin]

    def problem(self, index: int) -> tuple[CostGraph, Rules, Ints]:
        """One class, and the first tree in it. `origin` is -1 for a stand-in."""
        graph, scene, own = self.graph, self._scene, self._scene_label == index
        nodes, tail, head, place, required = _with_stand_ins(scene, own, self._scene_chosen)
        edges, free = scene.origin[place], own[place]
        lower = np.where(free, graph.lower[edges], scene.lower[place])
        upper = np.where(free, graph.upper[edges], scene.lower[place])
        small = cost_graph(nodes, tail, head, lower, upper, np.arange(len(edges)), directed=False)
        edges, free, required = edges[small.origin], free[small.origin], required[small.origin]
        tree = np.flatnonzero(required | (free & self.chosen[edges]))
        rules = Rules(free | required, required)
        return small._replace(origin=np.where(free, edges, -1)), rules, tree

    def _most_gains(self, price: Prices) -> Floats:
        """In each class: no tree saves more than its old edges' most less its new ones' least."""
        cost = np.where(self.chosen, price.most, price.least)
        changed = self.chosen ^ self.graph.mask(cheapest_tree_at_any_cost(self.graph, cost))
        gain = np.where(self.chosen, cost, -cost)[changed]
        gain += _ROUNDING * abs(gain)
        return np.bincount(self.label[changed], gain, len(self.sizes)).astype(float)


def _labels(graph: CostGraph, state: Ints) -> Ints:
    """-1 for a fixed edge."""

    def linked(lower: Floats, upper: Floats) -> Ints:
        ordered = graph.with_costs(lower, upper)
        tree, label = cheapest_tree(ordered, ordered.lower), np.empty(graph.arcs, np.int64)
        label[ordered.origin] = exchange_labels(ordered, tree, ordered.mask(tree))
        return label[free]

    free, lower, upper = state == FREE, graph.lower, graph.upper
    rivals = linked(np.where(state == IN, upper, lower), np.where(state == OUT, lower, upper))
    cycles = linked(-state.astype(float), np.where(state == IN, -1.0, 1.0))
    merged = _components(2 * graph.arcs, rivals, cycles + graph.arcs)[rivals]
    _, number, sizes = np.unique(merged, return_inverse=True, return_counts=True)
    label = np.full(graph.arcs, -1)
    label[free] = np.argsort(np.argsort(sizes, kind="stable"))[number]
    return label


@kernel
def _components(nodes: int, tail: Ints, head: Ints) -> Ints:
    group = singletons(nodes)
    for edge in range(len(tail)):
        unite(group, tail[edge], head[edge])
    for node in range(nodes):
        group[node] = find(group, node)
    return group


@kernel
def _with_stand_ins(
    scene: CostGraph, own: Mask, chosen: Mask
) -> tuple[int, Ints, Ints, Ints, Mask]:
    """The `own` edges, and each other that joins two of their ends as Kruskal takes it.

    Returns the number of ends, and each edge's tail, head, place in `scene`, and whether it joins
    them in the tree, or else only in the rival.
    """
    number, ends = np.full(scene.nodes, -1), 0
    for edge in range(len(own)):
        for node in (scene.tail[edge], scene.head[edge]):
            if own[edge] and number[node] < 0:
                number[node], ends = ends, ends + 1
    for node in range(
        scene.nodes
    ):  # a set is known by its least number, so by an end if it has one
        if number[node] < 0:
            number[node] = ends + node
    in_tree, in_rival = singletons(ends + scene.nodes), singletons(ends + scene.nodes)
    tail, head, place = np.full(len(own), 0), np.full(len(own), 0), np.full(len(own), 0)
    required, count = np.full(len(own), False), 0
    for edge in range(len(own)):
        one, other = number[scene.tail[edge]], number[scene.head[edge]]
        if not own[edge]:
            near, far = find(in_tree, one), find(in_tree, other)
            one, other = find(in_rival, one), find(in_rival, other)
            unite(in_rival, one, other)
            if chosen[edge] and unite(in_tree, near, far) and max(near, far) < ends:
                one, other, required[count] = near, far, True
        if one != other and max(one, other) < ends:
            tail[count], head[count], place[count], count = one, other, edge, count + 1
    return ends, tail[:count], head[:count], place[:count], required[:count]
