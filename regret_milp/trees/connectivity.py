"""Strong components and dominators of a directed graph."""

import numpy as np

from ..arrays import Ints
from ..kernels import kernel, leaf, subkernel
from .graph import ROOT, CostGraph
from .structures import find, linked_lists, singletons


@kernel
def strong_components(graph: CostGraph) -> Ints:
    """Path-based strong components, walking arcs backwards.

    scipy's take four times as long on 15 nodes, and importing them adds 0.2 s to a 0.5 s command.
    """
    nodes = graph.nodes
    group, state = singletons(nodes), np.full(nodes, 0)  # 0 unseen, 1 open, 2 complete
    cursor, walk, leaders = np.full(nodes, 0), np.full(nodes, 0), np.full(nodes, 0)
    for start in range(nodes):
        depth = open_groups = 0
        node = start if state[start] == 0 else -1
        while node >= 0 or depth:
            if node >= 0:
                state[node], cursor[node] = 1, graph.first[node]
                walk[depth] = leaders[open_groups] = node
                depth, open_groups, node = depth + 1, open_groups + 1, -1
            current = walk[depth - 1]
            if cursor[current] == graph.first[current + 1]:
                depth -= 1
                if leaders[open_groups - 1] == current:
                    state[current] = 2
                    open_groups -= 1
                continue
            other = find(group, graph.tail[cursor[current]])
            cursor[current] += 1
            if state[other] == 0:
                node = other
            while state[other] == 1 and leaders[open_groups - 1] != other:
                open_groups -= 1
                group[leaders[open_groups]] = other
    for node in range(nodes):
        group[node] = find(group, node)
    return group


@kernel
def dominators(graph: CostGraph) -> Ints:
    """For each node, the last other one on every path to it from `ROOT` (Lengauer and Tarjan).

    Inside, nodes go by their depth-first numbers.
    """
    nodes = graph.nodes
    node_at, number, above = _depth_first(graph)
    semi, least = np.full(nodes, 0), np.full(nodes, 0)
    waiting, following, dominator = np.full(nodes, -1), np.full(nodes, -1), np.full(nodes, 0)
    for current in range(nodes - 1, -1, -1):
        below = waiting[current]
        while below >= 0:
            lowest = _least_above(above, least, below, current) % nodes
            dominator[below] = current if semi[lowest] == current else lowest
            below = following[below]
        earliest = current
        for arc in range(graph.first[node_at[current]], graph.first[node_at[current] + 1]):
            tail = number[graph.tail[arc]]
            if tail > current:
                tail = _least_above(above, least, tail, current) // nodes
            earliest = min(earliest, tail)
        semi[current], least[current] = earliest, earliest * nodes + current
        following[current], waiting[earliest] = waiting[earliest], current
    by_node = np.full(nodes, ROOT)
    for current in range(1, nodes):
        if dominator[current] != semi[current]:
            dominator[current] = dominator[dominator[current]]
        by_node[node_at[current]] = node_at[dominator[current]]
    return by_node


@subkernel
def _depth_first(graph: CostGraph) -> tuple[Ints, Ints, Ints]:
    """The node with each number, each node's number, and the number of each number's parent."""
    unread, following = linked_lists(graph.tail, graph.nodes)
    node_at, number = np.full(graph.nodes, ROOT), np.full(graph.nodes, -1)
    parent, current, count = np.full(graph.nodes, -1), 0, 1
    number[ROOT] = 0
    while current >= 0:
        arc = unread[node_at[current]]
        if arc < 0:
            current = parent[current]
            continue
        unread[node_at[current]], head = following[arc], graph.head[arc]
        if number[head] < 0:
            node_at[count], number[head], parent[count] = head, count, current
            current, count = count, count + 1
    return node_at, number, parent


@leaf
def _least_above(above: Ints, least: Ints, start: int, limit: int) -> int:
    """The least entry on the way up from `start`, while numbers exceed `limit`. Halves the way."""
    found = least[start]
    while start > limit:
        if above[start] > limit:
            least[start] = min(least[start], least[above[start]])
            above[start] = above[above[start]]
        found, start = min(found, least[start]), above[start]
    return found
