"""By how much a tree breaks the rules."""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, Ints
from regret_milp.kernels import leaf, subkernel
from regret_milp.linear import NO_ROWS, LinearRows, Program, ones_at, stacked
from regret_milp.programs.propagation import (
    Coefficients,
    Lines,
    Ranges,
    coefficients_of,
    grouped_lines,
    propagate,
)
from regret_milp.rules import Rules
from regret_milp.trees.graph import ROOT, CostGraph

_NO_PROGRAM = Program(np.zeros(0), np.zeros(0), np.zeros(0, np.bool_), NO_ROWS)


class Limits(NamedTuple):
    """Rules, as kernels read them. The rows that have variables of their own come last."""

    depth: int
    subtree: int
    terms: Lines  # of each edge
    rows: Ranges
    plain_rows: int
    own_terms: Coefficients
    own_domains: Ranges
    own_weight: float  # in the objective, of the last variable


def limits_of(graph: CostGraph, rules: Rules) -> Limits:
    """Each plain row is scaled so that its terms average 1, like a breach of depth or size."""
    required = np.flatnonzero(rules.required)
    ones = np.ones(len(required))
    plain = stacked([rules.rows, LinearRows(ones, ones, ones_at(np.arange(len(ones)), required))])
    value = plain.entries.value
    size = plain.sums(np.abs(value)) / np.maximum(plain.sums(value != 0), 1)
    rows, own = plain.over(size), _NO_PROGRAM
    if extension := rules.extension:
        rows, own = stacked([rows, extension.on_arcs]), extension.own
    depth, subtree = rules.shape or (graph.nodes, graph.nodes)
    return Limits(
        int(depth),
        int(subtree),
        grouped_lines(rows.entries.turned(), graph.arcs),
        Ranges(rows.lower, rows.upper),
        len(size),
        coefficients_of(own),
        Ranges(own.lower, own.upper),
        float(extension.weight if extension else 0),
    )


@leaf
def shape_breach(limits: Limits, free_root: bool, parent: Ints, depth: Ints, room: Ints) -> float:
    """Infinite if `parent` is no tree. Fills `depth`; `room` has three places for each node."""
    nodes = len(parent)
    path, branch, size = room[:nodes], room[nodes : 2 * nodes], room[2 * nodes :]
    for node in range(1, nodes):
        depth[node], size[node] = 0, 0
    excess = roots = 0
    for start in range(1, nodes):
        node, length = start, 0
        while node != ROOT and depth[node] <= 0:
            if depth[node] < 0:
                return np.inf
            depth[node], path[length] = -1, node
            node, length = parent[node], length + 1
        for step in range(length - 1, -1, -1):
            node = path[step]
            depth[node] = depth[parent[node]] + 1
            branch[node] = node if depth[node] <= 1 + free_root else branch[parent[node]]
            size[branch[node]] += 1
            roots += depth[node] == 1
            excess += max(depth[node] - limits.depth, 0) + (size[branch[node]] > limits.subtree)
    return np.inf if free_root and roots != 1 else excess


@leaf
def count_edge(limits: Limits, sums: Floats, edge: int, times: float) -> float:
    """Add an edge's terms to the rows' `sums`. Returns how much more the plain rows are broken."""
    change = 0.0
    for entry in range(limits.terms.first[edge], limits.terms.first[edge + 1]):
        row = limits.terms.across[entry]
        before = row_breach(limits, sums, row)
        sums[row] += times * limits.terms.value[entry]
        change += row_breach(limits, sums, row) - before
    return change


@leaf
def row_breach(limits: Limits, sums: Floats, row: int) -> float:
    if row >= limits.plain_rows:
        return 0.0
    return max(max(limits.rows.lower[row] - sums[row], sums[row] - limits.rows.upper[row]), 0.0)


@subkernel
def own_breach(limits: Limits, sums: Floats) -> tuple[float, float]:
    """That of the rows with variables of their own, and the least cost that those add."""
    count = len(sums) - limits.plain_rows
    if not count:
        return 0.0, 0.0
    left = Ranges(np.empty(count), np.empty(count))
    for row in range(count):
        at = limits.plain_rows + row
        left.lower[row], left.upper[row] = (
            limits.rows.lower[at] - sums[at],
            limits.rows.upper[at] - sums[at],
        )
    domains = Ranges(limits.own_domains.lower.copy(), limits.own_domains.upper.copy())
    breach = propagate(limits.own_terms, left, domains)
    return breach, limits.own_weight * domains.lower[-1] if limits.own_weight else 0.0
