"""Coordinate descent on the set LP's augmented Lagrangian.

A row's *pressure* is its weight plus its stiffness times its violation. The positive part of that
is the dual that the present x and y call for, and the weights drift towards it.
"""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, Ints
from regret_milp.kernels import inlined, kernel, leaf

from .ragged import Ragged

_WELL_COVERED, _REST = 1.02, 4  # an unused set with such a cover is left out of so many sweeps


class Springs(NamedTuple):
    """For each row."""

    weight: Floats
    pressure: Floats
    stiffness: Floats


class TreeColumns(NamedTuple):
    first: Ints  # of each node's arcs
    cost: Floats
    rows: Ragged
    slope: Floats  # for each item of `rows`
    x: Floats


class SetColumns(NamedTuple):
    rows: Ragged
    order: Ints
    y: Floats


@leaf
def _sweep_sets(sets: SetColumns, springs: Springs, curvature: Floats, resting: Ints) -> None:
    for column in sets.order:
        if resting[column]:
            resting[column] -= 1
            continue
        rows, cover = sets.rows.item[sets.rows.start[column] : sets.rows.start[column + 1]], 0.0
        for row in rows:
            cover += max(springs.pressure[np.uint64(row)], 0.0)
        step = max((1 - cover) / curvature[column], -sets.y[column])
        if step:
            sets.y[column] += step
            for row in rows:
                springs.pressure[np.uint64(row)] += step * springs.stiffness[np.uint64(row)]
        elif cover > _WELL_COVERED:
            resting[column] = _REST


@inlined
def _move(tree: TreeColumns, springs: Springs, arc: int, step: float) -> None:
    tree.x[arc] += step
    for index in range(tree.rows.start[arc], tree.rows.start[arc + 1]):
        row = tree.rows.item[index]
        springs.pressure[row] += step * tree.slope[index] * springs.stiffness[row]


@leaf
def _sweep_tree(tree: TreeColumns, springs: Springs, curvature: Floats) -> None:
    """At each node, move x from its dearest arc in use to its cheapest."""
    for node in range(1, len(tree.first) - 1):
        cheapest, least, dearest, most = -1, np.inf, -1, -np.inf
        for arc in range(tree.first[node], tree.first[node + 1]):
            cost = tree.cost[arc]
            for index in range(tree.rows.start[arc], tree.rows.start[arc + 1]):
                row = np.uint64(tree.rows.item[index])
                cost += tree.slope[index] * max(springs.pressure[row], 0.0)
            if cost < least:
                cheapest, least = arc, cost
            if cost > most and tree.x[arc] > 0:
                dearest, most = arc, cost
        if most > least:
            step = min((most - least) / (curvature[dearest] + curvature[cheapest]), tree.x[dearest])
            _move(tree, springs, dearest, -step)
            _move(tree, springs, cheapest, step)


@kernel
def sweep(tree: TreeColumns, sets: SetColumns, springs: Springs, count: int, drift: float) -> None:
    """`springs.pressure` must hold each row's constant term, and then gets its pressure."""
    of_arcs, of_sets = np.zeros(len(tree.x)), np.zeros(len(sets.y))
    for arc in range(len(tree.x)):
        for index in range(tree.rows.start[arc], tree.rows.start[arc + 1]):
            row = tree.rows.item[index]
            springs.pressure[row] += tree.slope[index] * tree.x[arc]
            of_arcs[arc] += springs.stiffness[row] * tree.slope[index] ** 2
    for column in range(len(sets.y)):
        for row in sets.rows.item[sets.rows.start[column] : sets.rows.start[column + 1]]:
            springs.pressure[row] += sets.y[column]
            of_sets[column] += springs.stiffness[row]
    weight, pressure, resting = springs.weight, springs.pressure, np.full(len(sets.y), 0)
    for row in range(len(weight)):
        pressure[row] = weight[row] + springs.stiffness[row] * pressure[row]
    for _ in range(count):
        _sweep_sets(sets, springs, of_sets, resting)
        _sweep_tree(tree, springs, of_arcs)
        for row in range(len(weight)):
            step = drift * (max(pressure[row], 0.0) - weight[row])
            weight[row], pressure[row] = weight[row] + step, pressure[row] + step
