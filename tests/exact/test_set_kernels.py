"""Each kernel of the set LP against its definition."""

import itertools

import numba
import numpy as np
import pytest
from small import random_instance

from regret_milp.exact.branch_and_cut.cuts.sets import attachment, mix, point
from regret_milp.exact.branch_and_cut.cuts.sets.block import (
    BARRED,
    MEMBERS,
    WIDTH,
    block_size,
    mark,
)
from regret_milp.exact.branch_and_cut.cuts.sets.node_rows import violated_node_rows
from regret_milp.exact.branch_and_cut.cuts.sets.ragged import of_sizes
from regret_milp.reductions.canonical import canonical_graph
from regret_milp.trees.worst_case import cheapest_tree_at_any_cost


@numba.njit
def cover_of(duals, block):
    return point.cover(duals, block)


@numba.njit
def split_and_attach(at, block):
    place, arcs, choices = np.full(len(at.x), BARRED), attachment.new_attacher(), mix.new_mix()
    mark(place, block, True)
    attachment.gather(at, block, place, arcs)
    mix.split(at, block, place, choices)
    count, size = (choices.weight > 0).sum(), block_size(block)
    costs, taken = np.zeros(count), np.zeros((count, size), np.int64)
    for choice in range(count):
        costs[choice], picks = attachment.attach(arcs, size, choices.raised[choice])
        attachment.trace(arcs, picks, taken[choice])
    return choices.weight[:count], choices.raised[:count, :size], costs, taken


def listed(sets):
    return of_sizes(sets.sum(axis=1), sets.nonzero()[1].copy())


def cases():
    """A digraph, a mix of its trees, sets with values, the point that these make, and a block."""
    for seed in range(200):
        rng, graph = (
            np.random.default_rng(seed),
            canonical_graph(random_instance(seed, "rooted", (5, 7))),
        )
        trees = [cheapest_tree_at_any_cost(graph, rng.random(graph.arcs)) for _ in range(3)]
        x = rng.dirichlet(np.ones(3)) @ np.array([graph.mask(tree) for tree in trees])
        sets = np.vstack([np.eye(graph.nodes, dtype=bool)[1:], rng.random((70, graph.nodes)) < 0.5])
        sets[:, 0] = False
        y = rng.exponential(0.2, len(sets)) * (rng.random(len(sets)) < 0.95)
        at = point.point_of(graph, x, np.ones(graph.arcs, bool), listed(sets), y)
        order, size, tails = rng.permutation(np.arange(1, graph.nodes)), *rng.integers([1, 0], 5)
        block = np.zeros(WIDTH, np.int64)
        block[:size], tails = order[:size], order[size:][:tails]
        block[MEMBERS : MEMBERS + len(tails)] = tails
        yield graph, sets, y, at, block


def left_side(sets, y, block):
    return y @ (sets[:, block[:MEMBERS]].any(axis=1) & ~sets[:, block[MEMBERS:]].any(axis=1))


def acyclic(members, tails):
    parent, ends = dict(zip(members, tails, strict=True)), members
    for _ in members:
        ends = [parent[node] for node in ends if node in parent]
    return not parent.keys() & ends


def test_a_cover_sums_the_sets_that_meet_the_members_and_miss_the_tails():
    for _, sets, y, at, block in cases():
        assert cover_of(at.duals, block) == pytest.approx(left_side(sets, y, block))


def test_x_splits_into_acyclic_choices_and_each_gets_its_cheapest_attachment():
    attached = exact = 0
    for *_, at, block in cases():
        members = block[:MEMBERS][block[:MEMBERS] > 0]
        usable = np.isin(at.tail[members], [0, *block]) & (at.arc[members] >= 0)
        ways = [
            slots
            for slots in itertools.product(*map(np.flatnonzero, usable))
            if acyclic(list(members), at.tail[members, slots])
        ]
        weights, choices, costs, taken = split_and_attach(at, block)
        assert weights.sum() == pytest.approx(1)
        mean = np.zeros_like(at.x[members])
        for weight, raised, cost, slots in zip(weights, choices, costs, taken, strict=True):
            assert acyclic(list(members), np.where(raised < 0, 0, at.tail[members, raised]))
            is_raised = np.arange(point.SLOTS) == raised[:, None]
            mean += weight * is_raised
            price = np.where(is_raised, at.upper[members], at.lower[members])
            paid = {way: price[np.arange(len(way)), way].sum() for way in ways}
            assert cost == pytest.approx(min(paid.values(), default=np.inf))
            if ways:
                assert paid[tuple(slots)] == pytest.approx(cost)
                attached += 1
        assert (mean <= at.x[members] + 1e-5).all()
        exact += np.allclose(mean, at.x[members], atol=1e-5)
    assert attached > 200 and exact > 190


def test_each_node_gets_its_most_violated_row_with_one_or_two_tails():
    violated = 0
    for graph, sets, y, at, _ in cases():
        most = np.zeros(graph.nodes)
        x = np.bincount(at.arc[at.arc >= 0], at.x[at.arc >= 0], graph.arcs)
        for best, backup in itertools.combinations_with_replacement(range(graph.arcs), 2):
            if (node := graph.head[best]) == graph.head[backup]:
                raised = min(graph.upper[best], graph.lower[backup] if backup > best else np.inf)
                paid = graph.lower[best] + (raised - graph.lower[best]) * x[best]
                entered = sets[:, node] & ~sets[:, graph.tail[[best, backup]]].any(axis=1)
                most[node] = max(most[node], y @ entered - paid)
        rows, found = violated_node_rows(graph, at, 1e-9), np.zeros(graph.nodes)
        paid = rows.constant + rows.slopes.value * x[rows.slopes.across]
        found[rows.blocks[:, 0]] = [left_side(sets, y, block) for block in rows.blocks] - paid
        assert found == pytest.approx(most)
        violated += len(paid)
    assert violated > 300
