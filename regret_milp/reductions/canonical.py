"""From an instance to the one problem that methods solve, and from its trees back again."""

import numpy as np

from ..arrays import Ints
from ..instance import Instance
from ..trees.graph import ROOT, CostGraph, cost_graph
from ..trees.worst_case import cheapest_tree
from ..wording import listed


def canonical_graph(instance: Instance) -> CostGraph:
    """Costs to minimise, in the user's own numbers, without loops or arcs into a fixed root.

    `origin` holds the instance's arc numbers. A free root's extra arcs are numbered after them.
    """
    nodes, arcs = len(instance.labels), len(instance.lower)
    lower, upper = instance.lower, instance.upper
    if instance.sense == "max":
        lower, upper = -upper, -lower
    free_root = instance.directed and instance.root is None
    number = np.arange(nodes) + free_root
    if instance.root is not None:
        root = instance.node_number(instance.root)
        number[[ROOT, root]] = number[[root, ROOT]]
    tail, head = number[instance.source], number[instance.target]
    if free_root:
        tail, head = np.append(tail, np.full(nodes, ROOT)), np.append(head, number)
        lower, upper = np.append(lower, np.zeros(nodes)), np.append(upper, np.zeros(nodes))
    keep = np.flatnonzero((tail != head) & ((head != ROOT) | (not instance.directed)))
    columns = (tail[keep], head[keep], lower[keep], upper[keep], keep)
    graph = cost_graph(nodes + free_root, *columns, directed=instance.directed, free_root=free_root)
    if len(cheapest_tree(graph, graph.lower)) < graph.nodes - 1:
        raise ValueError(f"there is no spanning tree: {_out_of_reach(instance, np.arange(arcs))}")
    return graph


def instance_arcs(instance: Instance, graph: CostGraph, tree: Ints) -> Ints:
    """A canonical tree as the instance's arc numbers, in rising order."""
    arcs = np.sort(graph.origin[tree])
    return arcs[arcs < len(instance.lower)]


def canonical_tree(instance: Instance, graph: CostGraph, arcs: Ints) -> Ints:
    """The inverse of `instance_arcs`. Refuses arcs that are not a spanning tree."""
    nodes = len(instance.labels)
    if len(arcs) != nodes - 1:
        raise ValueError(f"a spanning tree of {nodes} nodes has {nodes - 1} edges, not {len(arcs)}")
    given = np.isin(graph.origin, arcs) | (graph.origin >= len(instance.lower))
    tree = cheapest_tree(graph, np.where(given, graph.lower, np.inf))
    if len(tree) < graph.nodes - 1:
        raise ValueError(f"the edges are not a spanning tree: {_out_of_reach(instance, arcs)}")
    return tree


def _out_of_reach(instance: Instance, arcs: Ints) -> str:
    import networkx as nx

    graph = nx.DiGraph() if instance.directed else nx.Graph()
    graph.add_nodes_from(range(len(instance.labels)))
    graph.add_edges_from(np.c_[instance.source[arcs], instance.target[arcs]].tolist())
    if not instance.directed:
        start = min(max(nx.connected_components(graph), key=len))
    elif instance.root is None:
        parts = nx.condensation(graph)
        source = next(part for part, entering in parts.in_degree if not entering)
        start = min(parts.nodes[source]["members"])
    else:
        start = instance.node_number(instance.root)
    missed = sorted(set(graph) - nx.descendants(graph, start) - {start})
    names = listed((instance.labels[node] for node in missed), most=10)
    message = f"{names} cannot be reached from {instance.labels[start]!r}"
    is_free = instance.directed and instance.root is None
    return f"{message}, and no other root reaches every node" if is_free else message
