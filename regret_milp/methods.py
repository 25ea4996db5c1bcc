"""The table of methods. It imports none of them, so that help texts can read it."""

from typing import NamedTuple


class Method(NamedTuple):
    """`function(incumbent)` improves an `Incumbent` that holds the midpoint tree, if allowed."""

    module: str
    function: str
    exact: bool
    from_midpoint: bool = True  # if not, the incumbent starts with no tree
    takes_start: bool = True


DEFAULT_METHOD = "branch-and-cut"
METHODS = {
    DEFAULT_METHOD: Method("exact.branch_and_cut.method", "branch_and_cut", True),
    "milp": Method("exact.milp", "milp", True),
    "milp-plain": Method("exact.milp", "milp_plain", True),
    "benders": Method("exact.benders", "benders", True),
    "conde": Method("exact.conde", "conde", True),
    "enumerate": Method("exact.enumeration", "enumerate_trees", True),
    "midpoint": Method("heuristics.scenarios", "midpoint", False, takes_start=False),
    "pessimistic": Method(
        "heuristics.scenarios", "pessimistic", False, from_midpoint=False, takes_start=False
    ),
    "sampling": Method("heuristics.scenarios", "sampling", False),
    "local-search": Method("heuristics.local_search", "local_search", False),
    "tabu": Method("heuristics.tabu", "tabu", False),
    "annealing": Method("heuristics.annealing", "annealing", False),
}


# For a rival that more than forced and forbidden arcs bind, where the others' bounds do not hold.
WITH_A_BOUND_RIVAL = {
    DEFAULT_METHOD: Method("exact.bound_rival.search", "branch_and_cut", True),
    "enumerate": METHODS["enumerate"],
}


def named_method(name: object) -> Method:
    if not isinstance(name, str) or name not in METHODS:
        raise ValueError(f"unknown method {name!r}; choose from {', '.join(METHODS)}")
    return METHODS[name]


def method_names(**traits: bool) -> list[str]:
    """Of those with these traits, such as `exact=False`."""
    return [name for name, method in METHODS.items() if traits.items() <= method._asdict().items()]
