"""A first tree under side constraints."""

import math
from dataclasses import replace

from regret_milp.arrays import Floats, Ints
from regret_milp.incumbent import Incumbent
from regret_milp.trees.shape import Shape

from ..neighbourhood.candidates import cheapest_allowed_tree
from .search import RuledSearch
from .shallow import OutOfReach, shallow_tree

_EFFORTS = (0.5, 2.5, 12, 60)  # at a repair, where no exact search follows
_TO_PROBE, _TO_POLISH = 1.0, 40.0  # efforts under a stand-in


def first_tree(incumbent: Incumbent, efforts: tuple[float, ...] = ()) -> None:
    """For an incumbent that has none, since the midpoint tree breaks a rule."""
    if incumbent.tree is None:
        start_within_rules(
            incumbent, incumbent.graph.lower / 2 + incumbent.graph.upper / 2, efforts
        )


def start_within_rules(incumbent: Incumbent, cost: Floats, efforts: tuple[float, ...] = ()) -> None:
    """Offer the cheapest tree of allowed arcs, and try to repair it if that leaves no tree."""
    graph, rules = incumbent.graph, incumbent.rules
    tree = cheapest_allowed_tree(graph, cost, rules.allowed, rules.required)
    if len(tree) < graph.nodes - 1:
        incumbent.prove(math.inf)
        return
    incumbent.offer(tree)
    if incumbent.tree is None and rules.coupled and len(tree):
        try:
            _repair(incumbent, tree, cost, efforts or _EFFORTS)
        except OutOfReach:
            incumbent.prove(math.inf)


def _repair(incumbent: Incumbent, tree: Ints, cost: Floats, efforts: tuple[float, ...]) -> None:
    graph, rules, search = incumbent.graph, incumbent.rules, RuledSearch(incumbent)
    for attempt, effort in enumerate(efforts):
        if incumbent.tree is not None or incumbent.finished():
            return
        if attempt == 1 and rules.shape:
            incumbent.offer(tree := shallow_tree(graph, rules.allowed, rules.shape, tree, cost))
        search.improve(tree, effort)
        if attempt == 1 and rules.extension and incumbent.tree is None:
            _under_stand_ins(incumbent, tree)


def _under_stand_ins(incumbent: Incumbent, start: Ints) -> None:
    """A model with a variable for every node or arc is too slow to ask about each move.

    Most such models limit some depth or flow. So search under a plain limit on the depth, or on the
    subtrees, and bisect for the loosest whose tree the model allows.
    """
    graph, rules = incumbent.graph, incumbent.rules
    own, best = rules.shape or Shape(graph.nodes, graph.nodes), None

    def tree_under(shape: Shape, effort: float, start: Ints) -> Ints | None:
        trial = Incumbent(graph, incumbent.run, replace(rules, extension=None, shape=shape))
        RuledSearch(trial).improve(start, effort)
        return trial.tree

    for limit, loosest in own._asdict().items():
        too_tight, refused, most = 0, loosest + 1, loosest
        while most > too_tight and not incumbent.finished():
            tree = tree_under(shape := own._replace(**{limit: most}), _TO_PROBE, start)
            if tree is not None and incumbent.offer(tree):
                best = shape
            if tree is None or rules.admit(graph, tree):
                too_tight = most
            else:
                refused = most
            most = (too_tight + refused) // 2
    if best and incumbent.tree is not None:
        tree = tree_under(best, _TO_POLISH, incumbent.tree)
        if tree is not None:
            incumbent.offer(tree)
