"""What a search for good trees is given, and what it gives back."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Ints, Mask
from ..trees.graph import CostGraph


class Task(NamedTuple):
    """Improve `tree`, adding only `allowed` arcs and dropping no `required` one."""

    graph: CostGraph
    tree: Ints
    allowed: Mask
    required: Mask
    unit: float  # the regret per node, which gives the scale of a move


class Step(NamedTuple):
    """The best tree of a short stretch of work."""

    regret: float
    tree: Ints
    work: int


Strategy = Callable[[Task, np.random.Generator], Iterator[Step]]
