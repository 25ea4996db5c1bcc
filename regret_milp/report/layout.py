"""A tree hung from its root, in the order in which it is read and drawn."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..instance import Instance


class HungNode(NamedTuple):
    node: int
    parent: int  # -1 for the root
    arc: int  # from the parent, or -1
    depth: int
    last: bool  # among its parent's children


def hung_nodes(instance: Instance, arcs: Sequence[int]) -> list[HungNode]:
    """The nodes of a spanning tree, depth first, with small subtrees before large ones."""
    chosen = list(arcs)
    source, target = instance.source[chosen].tolist(), instance.target[chosen].tolist()
    neighbours: list[list[tuple[int, int]]] = [[] for _ in instance.labels]
    for arc, one, other in zip(chosen, source, target, strict=True):
        neighbours[one].append((other, arc))
        neighbours[other].append((one, arc))
    if instance.root is not None:
        root = instance.node_number(instance.root)
    elif instance.directed:
        root = int(np.bincount(target, minlength=len(neighbours)).argmin())
    else:
        root = _centre(neighbours)

    order, size = _breadth_first(neighbours, root), [1] * len(neighbours)
    for node, parent in reversed(order[1:]):
        size[parent] += size[node]
    found, waiting = [], [HungNode(root, -1, -1, 0, True)]
    while waiting:
        found.append(here := waiting.pop())
        children = [(size[node], node, arc) for node, arc in neighbours[here.node]]
        children = sorted((child for child in children if child[1] != here.parent), reverse=True)
        for place, (_, node, arc) in enumerate(children):
            waiting.append(HungNode(node, here.node, arc, here.depth + 1, place == 0))
    return found


def _breadth_first(neighbours: list[list[tuple[int, int]]], root: int) -> list[tuple[int, int]]:
    order = [(root, -1)]
    for node, parent in order:
        order.extend((other, node) for other, _ in neighbours[node] if other != parent)
    return order


def _centre(neighbours: list[list[tuple[int, int]]]) -> int:
    """The middle of a longest path, from which the tree is shallowest."""
    order = _breadth_first(neighbours, _breadth_first(neighbours, 0)[-1][0])
    parent, path = dict(order), [order[-1][0]]
    while parent[path[-1]] >= 0:
        path.append(parent[path[-1]])
    return path[len(path) // 2]
