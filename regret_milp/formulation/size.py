"""How large a program may be."""

from ..trees.graph import CostGraph

MOST_TOLLS = 1_000_000  # each takes about 2 kB in Pyomo and HiGHS together


def check_size(graph: CostGraph, subject: str, remedy: str) -> None:
    """The rival's dual has a variable and a constraint for every pair of a node and an arc."""
    tolls = (graph.nodes - 1) * graph.arcs * (1 if graph.directed else 2)
    if tolls > MOST_TOLLS:
        raise ValueError(
            f"{subject} would need {tolls:,} variables (nodes times arcs), and takes at most "
            f"{MOST_TOLLS:,}, for lack of memory; use {remedy}"
        )
