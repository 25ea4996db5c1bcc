"""Options that bind the chosen tree, and edges as people type them."""

from __future__ import annotations

import argparse
from collections.abc import Hashable, Iterator, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..constraints import Constraints
    from ..instance import Edge, Instance


def add_options(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    group = parser.add_argument_group(
        "side constraints", "They bind the chosen tree. An edge is SOURCE,TARGET."
    )
    for flag, name, text in (
        ("--force", "A,B", "the tree must use this edge; may be repeated"),
        ("--forbid", "A,B", "the tree must not use this edge; may be repeated"),
        ("--allow-roots", "A,B,C", "the root must be one of these"),
    ):
        group.add_argument(flag, metavar=name, action="append", default=[], help=text)
    group.add_argument("--max-children", metavar="N", type=int, help="for every node")
    group.add_argument("--max-degree", metavar="N", type=int, help="children and parent together")
    group.add_argument("--max-depth", metavar="N", type=int, help="arcs from the root to any node")
    group.add_argument(
        "--max-subtree", metavar="N", type=int, help="nodes under an arc of the root"
    )
    return group


def constraints_from(instance: Instance, arguments: argparse.Namespace) -> Constraints:
    from ..constraints import Constraints

    roots = [root for typed in arguments.allow_roots for root in _nodes(instance, typed)]
    return Constraints(
        forced=edges_from(instance, arguments.force),
        forbidden=edges_from(instance, arguments.forbid),
        roots=roots or None,
        max_children=arguments.max_children,
        max_degree=arguments.max_degree,
        max_depth=arguments.max_depth,
        max_subtree=arguments.max_subtree,
    )


def edges_from(instance: Instance, texts: Sequence[str]) -> list[Edge]:
    return [_edge(instance, typed) for typed in texts]


def _edge(instance: Instance, typed: str) -> Edge:
    """Labels may hold commas too, so try every way to split."""
    nodes = instance.labels
    found = list(_readings(typed, [nodes, nodes]))
    if instance.keys is not None:
        found += _readings(typed, [nodes, nodes, list(dict.fromkeys(instance.keys))])
    if len(found) > 1:
        raise ValueError(f"the edge {typed!r} could be {found[0]!r} or {found[1]!r}")
    if not found:
        if typed.count(",") == 1:
            instance.arc_numbers([_nodes(instance, typed)])  # names the unknown node
        raise ValueError(f"{typed!r} is not an edge between two nodes; write SOURCE,TARGET")
    return found[0]


def _readings(typed: str, choices: Sequence[Sequence[Hashable]]) -> Iterator[Edge]:
    from ..files.labels import find_label

    if len(choices) == 1:
        if (label := find_label(choices[0], typed)) in choices[0]:
            yield (label,)
        return
    for comma in (place for place, letter in enumerate(typed) if letter == ","):
        for first in _readings(typed[:comma], choices[:1]):
            yield from (first + rest for rest in _readings(typed[comma + 1 :], choices[1:]))


def _nodes(instance: Instance, typed: str) -> Sequence[Hashable]:
    from ..files.labels import find_label

    whole = next(_readings(typed, [instance.labels]), None)
    return whole or [find_label(instance.labels, part) for part in typed.split(",")]
