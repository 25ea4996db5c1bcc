"""The common side constraints, which need no Pyomo."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from .arrays import Floats, Ints
from .checks import whole_number
from .instance import Instance
from .linear import NO_ROWS, LinearRows, ones_at, stacked

Limit = int | Mapping[Hashable, int] | None
"""One number for all nodes, or numbers for some of them."""


@dataclass(frozen=True, kw_only=True)
class Constraints:
    """Rules for the chosen tree. Its rival in the worst scenario may still be any spanning tree.

    The tree uses every `forced` edge and no `forbidden` one, and its root is among `roots`.
    A node's degree counts its children and its parent. No node lies more than `max_depth` arcs from
    the root, and at most `max_subtree` nodes hang from each of the root's arcs.
    """

    forced: Iterable[Sequence[Hashable]] = ()
    forbidden: Iterable[Sequence[Hashable]] = ()
    roots: Iterable[Hashable] | None = None
    max_children: Limit = None
    max_degree: Limit = None
    max_depth: int | None = None
    max_subtree: int | None = None

    def __post_init__(self) -> None:
        for name in ("forced", "forbidden", "roots"):
            items = getattr(self, name)
            if items is None and name == "roots":
                continue
            if isinstance(items, str) or not isinstance(items, Iterable):
                raise ValueError(f"{name} must be a list, not {items!r}")
            object.__setattr__(self, name, tuple(items))
        for name in ("max_children", "max_degree"):
            limit = getattr(self, name)
            if limit is None:
                continue
            for most in limit.values() if isinstance(limit, Mapping) else [limit]:
                whole_number(name, most)
            if isinstance(limit, Mapping):
                object.__setattr__(self, name, dict(limit))  # a result keeps it
        for name in ("max_depth", "max_subtree"):
            if getattr(self, name) is not None:
                whole_number(name, getattr(self, name), least=1)

    def to_dict(self) -> dict[str, Any]:
        """The rules that are set, for JSON. Limits by node are pairs, since labels are no keys."""
        rules = {field.name: getattr(self, field.name) for field in fields(self)}
        return {
            name: list(rule.items()) if isinstance(rule, dict) else rule
            for name, rule in rules.items()
            if rule is not None and (rule != () or name == "roots")
        }


def in_own_labels(
    instance: Instance, constraints: Constraints | None, twin: Instance | None = None
) -> Constraints | None:
    """The same rules in the instance's own labels and plain numbers, or None if there are none.

    `twin` is the instance under other labels, which the rules then get.
    """
    if constraints is None:
        return None
    if not isinstance(constraints, Constraints):
        raise ValueError(f"constraints must be a regret_milp.Constraints, not {constraints!r}")

    named = twin or instance

    def own(label: Hashable) -> Hashable:
        return named.labels[instance.node_number(label)]

    rules: dict[str, Any] = {}
    for name, rule in constraints.to_dict().items():
        if name in ("forced", "forbidden"):
            rules[name] = map(named.edge, instance.arc_numbers(rule))
        elif name == "roots":
            rules[name] = map(own, rule)
        else:
            rules[name] = {own(v): int(n) for v, n in rule} if type(rule) is list else int(rule)
    return Constraints(**rules) if rules else None


def broken_rule(instance: Instance, constraints: Constraints, arcs: Sequence[int]) -> str | None:
    """How a spanning tree breaks the rules, if it does. It shares no rows with the solver."""
    constraint_rows(instance, constraints)  # refuses rules that do not suit the instance
    tree, labels = np.array(arcs, np.int64), instance.labels
    for arc in np.setdiff1d(instance.arc_numbers(constraints.forced), tree)[:1]:
        return f"it lacks the forced edge {instance.edge(arc)!r}"
    for arc in np.intersect1d(instance.arc_numbers(constraints.forbidden), tree)[:1]:
        return f"it has the forbidden edge {instance.edge(arc)!r}"
    root = instance.root_of(arcs)
    if constraints.roots is not None and root not in constraints.roots:
        return f"its root, {root!r}, is not among the allowed roots"
    ends = np.append(instance.source[tree], instance.target[tree])
    degree = np.bincount(ends, minlength=len(labels))
    children = degree - [label != root for label in labels]
    for name, count in (("max_children", children), ("max_degree", degree)):
        if (limit := getattr(constraints, name)) is not None:
            for node in np.flatnonzero(count > (limits := _limits(instance, limit)))[:1]:
                return f"{name} is {limits[node]:.0f}, but {labels[node]!r} has {count[node]}"
    return _broken_shape(instance, constraints, tree)


def _broken_shape(instance: Instance, constraints: Constraints, tree: Ints) -> str | None:
    depth, subtree = constraints.max_depth, constraints.max_subtree
    if depth is None and subtree is None:
        return None
    import networkx as nx

    root = instance.node_number(instance.root_of(tree.tolist()))
    graph = nx.empty_graph(len(instance.labels))
    graph.add_edges_from(np.c_[instance.source[tree], instance.target[tree]].tolist())
    *_, (node, deepest) = nx.single_source_shortest_path_length(graph, root).items()
    if depth is not None and deepest > depth:
        return f"max_depth is {depth}, but {instance.labels[node]!r} lies {deepest} arcs deep"
    children = set(graph[root])
    graph.remove_node(root)
    largest: set[int] = max(nx.connected_components(graph), key=len, default=set())
    if subtree is not None and len(largest) > subtree:
        top = instance.labels[min(children & largest)]
        return f"max_subtree is {subtree}, but {len(largest)} nodes hang from the arc to {top!r}"
    return None


def both(
    instance: Instance, one: Constraints | None, other: Constraints | None
) -> Constraints | None:
    """The rules that a tree meets if it meets these two sets."""
    one, other = in_own_labels(instance, one), in_own_labels(instance, other)
    if one is None or other is None:
        return one or other
    rules: dict[str, Any] = {}
    for name in (field.name for field in fields(one)):
        first, second = getattr(one, name), getattr(other, name)
        if first is None or second is None:
            rules[name] = second if first is None else first
        elif isinstance(first, tuple):
            rules[name] = [v for v in first if v in second] if name == "roots" else first + second
        elif isinstance(first, int) and isinstance(second, int):
            rules[name] = min(first, second)
        else:
            limits = np.minimum(_limits(instance, first), _limits(instance, second))
            rules[name] = {instance.labels[v]: int(n) for v, n in enumerate(limits) if n < math.inf}
    return Constraints(**rules)


def constraint_rows(instance: Instance, constraints: Constraints | None) -> LinearRows:
    """Over the instance's arc numbers. The number after them plus `v` says that `v` is the root."""
    if (constraints := in_own_labels(instance, constraints)) is None:
        return NO_ROWS
    forced, forbidden = map(instance.arc_numbers, (constraints.forced, constraints.forbidden))
    for arc in np.intersect1d(forced, forbidden)[:1]:
        raise ValueError(f"edge {instance.edge(arc)!r} is both forced and forbidden")
    has_shape = constraints.max_depth is not None or constraints.max_subtree is not None
    if has_shape and not instance.directed and instance.root is None:
        raise ValueError(
            "max_depth and max_subtree count from a root; give the instance one (--root)"
        )
    parts = [fixed(forced, 1.0), fixed(forbidden, 0.0)]
    if constraints.roots is not None:
        parts.append(_root_rows(instance, constraints.roots))
    if constraints.max_children is not None:
        parts.append(_children_rows(instance, _limits(instance, constraints.max_children)))
    if constraints.max_degree is not None:
        limits = _limits(instance, constraints.max_degree)
        parts.append(_node_rows(instance, limits, instance.source, instance.target))
    return stacked(parts)


def fixed(arcs: Ints, value: float) -> LinearRows:
    """One row for each arc, so that `Rules` can turn them into masks."""
    side = np.full(len(arcs), value)
    return LinearRows(side, side, ones_at(np.arange(len(arcs)), arcs))


def _root_rows(instance: Instance, roots: Iterable[Hashable]) -> LinearRows:
    if not instance.directed:
        raise ValueError("roots needs a directed instance: any node can root an undirected tree")
    allowed = [instance.node_number(root) for root in roots]
    if instance.root is None:
        others = np.setdiff1d(np.arange(len(instance.labels)), allowed)
        return fixed(len(instance.lower) + others, 0.0)
    if instance.node_number(instance.root) not in allowed:
        raise ValueError(f"the instance's root, {instance.root!r}, is not among the allowed roots")
    return NO_ROWS


def _children_rows(instance: Instance, limits: Floats) -> LinearRows:
    if instance.directed:
        return _node_rows(instance, limits, instance.source)
    if instance.root is None:
        raise ValueError("an undirected tree has children only if it has a root; use max_degree")
    has_parent = np.arange(len(limits)) != instance.node_number(instance.root)
    return _node_rows(instance, limits + has_parent, instance.source, instance.target)


def _limits(instance: Instance, limit: int | Mapping[Hashable, int]) -> Floats:
    if not isinstance(limit, Mapping):
        return np.full(len(instance.labels), float(limit))
    limits = np.full(len(instance.labels), math.inf)
    for label, most in limit.items():
        limits[instance.node_number(label)] = most
    return limits


def _node_rows(instance: Instance, limits: Floats, *ends: Ints) -> LinearRows:
    """At most `limits[v]` arcs of the tree have `v` as one of these ends."""
    arcs = np.flatnonzero(instance.source != instance.target)
    node = np.concatenate([end[arcs] for end in ends])
    entries = ones_at(node, np.tile(arcs, len(ends)))
    rows = LinearRows(np.full(len(limits), -math.inf), limits, entries)
    return rows.selected(limits < np.bincount(node, minlength=len(limits)))
