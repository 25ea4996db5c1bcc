"""The common rules that a model's own rows imply. They have far stronger cuts than the rows."""

import math

import numpy as np

from ..constraints import Constraints
from ..linear import ROUNDING, Program
from ..programs.conditioning import one_sided
from .building import Blueprint

_DOUBT = 1 + 1e-5  # a limit is rounded down only after this


def implied_rules(
    blueprint: Blueprint, program: Program, root_flows: list[int]
) -> Constraints | None:
    """`program` has the user's rows, and the tightest bounds known. See `Changes.root_flows`."""
    limits = {
        "max_subtree": program.upper[root_flows].max(initial=0.0) * _DOUBT,
        "max_depth": _depth_by_levels(blueprint, program) * _DOUBT,
    }
    others = len(blueprint.instance.labels) - 1
    rules = {name: int(most) for name, most in limits.items() if 1 <= most < others}
    return Constraints(**rules) if rules else None  # type: ignore[arg-type]


def _depth_by_levels(blueprint: Blueprint, program: Program) -> float:
    """Where each node has a bounded level, which rises along every arc of the tree.

    That is what the rows of Miller, Tucker and Zemlin say: level[i] - level[j] + M x[i, j] ≤ M - 1.
    """
    if not blueprint.instance.directed:
        return math.inf
    instance, rows = blueprint.instance, one_sided(program.rows)
    line, column, value = rows.entries
    # A row holds without its lesser positive terms in x, such as those that lift it.
    gain, largest = value * (column < len(instance.lower)), np.zeros(len(rows.upper))
    np.maximum.at(largest, line, gain)
    rows = rows.where((gain <= 0) | (gain == largest[line]))
    _, column, value = rows.entries
    on_arc, own = column < len(instance.lower), column >= len(blueprint.decisions)
    before, after = own & (value > 0), own & (value < 0)
    suits = (rows.sums(on_arc) == 1) & (rows.sums(after) == 1) & (rows.sums(before) <= 1)
    suits &= rows.sums(~on_arc & ~own) == 0
    suits &= (rows.sums(value * own) == 0) | (rows.sums(before) == 0)
    if not suits.any():
        return math.inf
    # A fixed variable has left its row. Column -1 stands for it, with the value 0.
    arc, earlier, later = (
        rows.sums((column + 1.0) * part)[suits].astype(int) - 1 for part in (on_arc, before, after)
    )
    big, size = rows.sums(value * on_arc)[suits], -rows.sums(value * after)[suits]
    rise = (big - rows.upper[suits] - 4 * ROUNDING * np.abs(big)) / size

    lower, upper = np.append(program.lower, 0.0), np.append(program.upper, 0.0)
    tail, head = instance.source[arc], instance.target[arc]
    level = np.full(len(instance.labels), -1)
    level[head] = later
    root = -1 if instance.root is None else instance.node_number(instance.root)
    holds = (later == level[head]) & ((earlier == level[tail]) | (tail == root))
    least_rise, first_level = np.zeros(len(instance.lower)), lower[level[instance.target]]
    np.maximum.at(least_rise, arc[holds], rise[holds])
    np.maximum.at(first_level, arc[holds], (lower[earlier] + rise)[holds])

    usable = blueprint.graph.origin[blueprint.graph.origin < len(instance.lower)]
    first = usable[(instance.source[usable] == root) | (root < 0)]
    step = least_rise[usable[instance.source[usable] != root]].min(initial=math.inf)
    if not 0 < step < math.inf:
        return math.inf
    return 1 + (upper[level[instance.target[usable]]].max() - first_level[first].min()) / step
