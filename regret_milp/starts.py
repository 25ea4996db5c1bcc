"""A tree that the user hands over, as a start or as a method's answer."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, Protocol

from .arrays import Ints
from .constraints import Constraints, broken_rule
from .instance import Instance
from .reductions.canonical import canonical_graph, canonical_tree


class HasEdges(Protocol):
    """A networkx graph, or a `Solution`."""

    @property
    def edges(self) -> Any: ...


Tree = HasEdges | Iterable[Sequence[Hashable]]


def edges_of(tree: Any) -> list[Any]:
    """A copy, since a search may go on changing its tree."""
    try:
        return [
            edge if isinstance(edge, str) else tuple(edge) for edge in getattr(tree, "edges", tree)
        ]
    except TypeError:
        raise ValueError(
            f"a tree is a list of (source, target), a graph or a Solution, not {tree!r:.60}"
        ) from None


def allowed_arcs(
    instance: Instance, tree: Any, constraints: Constraints | None, name: str = "the start"
) -> Ints:
    """As the instance's arc numbers. Refuses what is no tree, or breaks a rule."""
    graph = canonical_graph(instance)
    try:
        arcs = instance.arc_numbers(edges_of(tree))
        canonical_tree(instance, graph, arcs)
    except ValueError as error:
        raise ValueError(f"{name} is no tree of the instance: {error}") from None
    if constraints and (fault := broken_rule(instance, constraints, arcs.tolist())):
        raise ValueError(f"{name} breaks a constraint: {fault}")
    return arcs
