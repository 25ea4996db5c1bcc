"""A block's diagram and its row, against the rival's true cost for each choice."""

import itertools

import numba
import numpy as np
import pytest
from scipy.optimize import linprog

import regret_milp as rm
from regret_milp.exact.branch_and_cut.cuts.sets import diagram, envelope, options
from regret_milp.exact.branch_and_cut.cuts.sets.block import (
    BARRED,
    MEMBERS,
    TAILS,
    WIDTH,
    block_size,
    mark,
)
from regret_milp.exact.branch_and_cut.cuts.sets.block_rows import violated_block_rows
from regret_milp.exact.branch_and_cut.cuts.sets.family import single_nodes
from regret_milp.exact.branch_and_cut.cuts.sets.point import point_of
from regret_milp.exact.branch_and_cut.cuts.sets.walks import walked_blocks
from regret_milp.reductions.canonical import canonical_graph
from regret_milp.trees.graph import cost_graph
from regret_milp.trees.worst_case import cheapest_tree_at_any_cost


def hedged(family, nodes, seed):
    """A mix of three trees, with duals so high that every row is violated."""
    rng, graph = np.random.default_rng(seed), canonical_graph(rm.generate(family, nodes, seed))
    costs = graph.lower + rng.uniform(0, 2, (3, graph.arcs)) * (graph.upper - graph.lower)
    trees = [graph.mask(cheapest_tree_at_any_cost(graph, cost)) for cost in costs]
    x, y = rng.dirichlet(np.ones(3)) @ trees, np.full(graph.nodes - 1, 3 * graph.upper.max())
    return graph, x, point_of(graph, x, np.ones(graph.arcs, bool), single_nodes(graph.nodes), y)


def attacher(graph, block):
    """From the raised arcs to the rival's cheapest attachment, by Edmonds on the whole block."""
    number = np.full(graph.nodes, -1)
    number[block[:MEMBERS]], number[block[MEMBERS:]] = np.arange(1, MEMBERS + 1), 0
    number[0] = 0
    arcs = np.flatnonzero((number[graph.head] > 0) & (number[graph.tail] >= 0))
    ends, costs = number[[graph.tail[arcs], graph.head[arcs]]], (graph.lower[arcs],) * 2
    small = cost_graph(number.max() + 1, *ends, *costs, arcs, directed=True)

    def cost(raised):
        scenario = np.where(raised, graph.upper, graph.lower)[small.origin]
        tree = cheapest_tree_at_any_cost(small, scenario)
        return scenario[tree].sum() if len(tree) else np.inf

    return cost


@numba.njit
def plane_of(at, block, taken, target):
    place, listed = np.full(len(at.x), BARRED), options.new_options()
    (paths, turns), size = diagram.new_diagram(), block_size(block)
    mark(place, block, True)
    options.list_options(at, block, place, taken, listed)
    arcs = diagram.build(listed, size, turns, paths)
    named = np.full(listed.first[size] - size, 0)
    for turn in range(size):
        for option in range(listed.first[turn] + 1, listed.first[turn + 1]):
            named[option - turn - 1] = at.arc[block[listed.member[turn]], listed.slot[option]]
    aim = envelope.Aim(np.append(1.0, target[named]), 1000.0, 1e-9, np.inf)
    plane = envelope.lowest_plane(paths, arcs, size, aim)
    return named, plane.constant, plane.slopes[1:]


def test_the_lowest_plane_is_that_of_a_linear_program_over_all_acyclic_choices():
    for seed in range(60):
        graph, x, at = hedged("road", 9, seed)
        block, order = np.zeros(WIDTH, np.int64), np.random.default_rng(seed).permutation(8) + 1
        block[:4], block[MEMBERS : MEMBERS + 4] = order[:4], order[4:]
        taken = np.zeros((MEMBERS, at.x.shape[1]), bool)
        taken[:4] = at.arc[block[:4]] >= 0
        arcs, constant, slopes = plane_of(at, block, taken, x)

        cost, table, values = attacher(graph, block), [], []
        for choice in itertools.product(*([-1, *arcs[graph.head[arcs] == j]] for j in block[:4])):
            parent = {graph.head[arc]: graph.tail[arc] for arc in choice if arc >= 0}
            ends = list(parent)
            for _ in range(5):
                ends = [parent[node] for node in ends if node in parent]
            if not ends:
                table.append([1, *np.isin(arcs, choice)])
                values.append(cost(np.isin(np.arange(graph.arcs), choice)))
        table, values = np.array(table, float), np.array(values)
        assert (table @ [constant, *slopes] >= values - 1e-9).all(), seed
        least = linprog([1, *x[arcs]], -table, -values, bounds=(None, None)).fun
        assert constant + slopes @ x[arcs] == pytest.approx(least, abs=1e-6), seed


@pytest.mark.parametrize("family", ["road", "grid", "plane15"])
def test_the_row_of_a_long_block_pays_for_an_attachment_against_trees_that_try_to_break_it(family):
    sizes, tight = [], 0
    for seed in range(8):
        rng, (graph, x, at) = np.random.default_rng(seed), hedged(family, 64, seed)
        blocks = walked_blocks(at, np.ones(graph.nodes, bool), 9)
        for block in blocks:
            assert len(set(block[block > 0])) == np.count_nonzero(block)
            others = np.setdiff1d(at.tail[block[block > 0], :2], block)
            block[MEMBERS + 2 :][: len(others)] = others[: TAILS - 2]
        rows = violated_block_rows(at, blocks, 0.01)
        for line, block in enumerate(rows.blocks[:5]):
            _, arcs, values = rows.slopes.where(rows.slopes.line == line)
            slopes, cost, slack = np.bincount(arcs, values, graph.arcs), attacher(graph, block), []
            for pull in rng.exponential(1, 60):
                gain = rng.random() * (graph.upper - graph.lower) - slopes + pull**2 * x
                noise = rng.exponential(0.2 * rng.random() * np.abs(values).max(), graph.arcs)
                tree = graph.mask(cheapest_tree_at_any_cost(graph, noise - gain))
                slack.append(rows.constant[line] + slopes @ tree - cost(tree))
            assert min(slack) >= -1e-9, seed
            tight += min(slack) < 1e-3
            sizes.append(np.count_nonzero(block[:MEMBERS]))
    assert len(sizes) >= 15 and max(sizes) >= 12 and tight >= 3
