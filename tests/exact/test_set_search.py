"""The searches for light sets against every set, and the first-order bounds against the optimum."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from small import random_instance

import regret_milp as rm
from regret_milp.exact.branch_and_cut import method, root, small_parts, soft_root
from regret_milp.exact.branch_and_cut.bounding import Bounder
from regret_milp.exact.branch_and_cut.cuts.sets import audit
from regret_milp.exact.branch_and_cut.cuts.sets.audit import Auditor
from regret_milp.exact.branch_and_cut.cuts.sets.block import MEMBERS, WIDTH
from regret_milp.exact.branch_and_cut.cuts.sets.family import node_keys, paid_sets
from regret_milp.exact.branch_and_cut.cuts.sets.growth import grown_sets
from regret_milp.exact.branch_and_cut.cuts.sets.hypergraph import covering, hypergraph
from regret_milp.exact.branch_and_cut.cuts.sets.ragged import of_sizes
from regret_milp.exact.branch_and_cut.cuts.sets.regions import dependencies, region_levels
from regret_milp.exact.enumeration import enumerate_trees
from regret_milp.incumbent import Incumbent
from regret_milp.reductions.canonical import canonical_graph
from regret_milp.reductions.scaling import scaled
from regret_milp.run import Run
from regret_milp.trees.worst_case import cheapest_tree

NODES = 8
EVERY = np.array([(False, *row) for row in itertools.product([False, True], repeat=NODES - 1)])[1:]


def random_rows(rng):
    blocks = np.zeros((24, WIDTH), np.int64)
    for block in blocks:
        order, size, tails = rng.permutation(np.arange(1, NODES)), *rng.integers([1, 0], 4)
        block[:size], block[WIDTH - tails :] = order[:size], order[size:][:tails]
    return blocks, rng.uniform(0, 0.5, len(blocks))


def covers(sets, blocks, weights):
    inside = sets[:, blocks]
    return (inside[..., :MEMBERS].any(axis=2) & ~inside[..., MEMBERS:].any(axis=2)) @ weights


def table(sets, nodes=NODES):
    inside = np.zeros((sets.lists, nodes), bool)
    inside[sets.owner, sets.item] = True
    return inside


def test_covering_lists_the_rows_of_each_set_and_grown_sets_are_light():
    every, grown = of_sizes(EVERY.sum(axis=1), EVERY.nonzero()[1].copy()), 0
    for seed in range(200):
        blocks, weights = random_rows(np.random.default_rng(seed))
        true = covers(EVERY, blocks, weights)
        assert covering(blocks, every, NODES).sums(weights) == pytest.approx(true)
        rows = hypergraph(blocks, weights, NODES)
        sets = table(grown_sets(rows, np.arange(1, NODES), node_keys(NODES), 0.99))
        assert (covers(sets, blocks, weights) < 0.99).all() and not sets[:, 0].any(), seed
        grown += len(sets)
    assert grown > 30


@pytest.mark.parametrize("steps", [1, 10_000])
def test_no_dual_of_edmonds_loses_more_than_the_audit_says(steps):
    lossless = tight = 0
    for seed in range(300):
        rng = np.random.default_rng(seed)
        graph = canonical_graph(random_instance(seed, "rooted", (NODES, NODES)))
        graph = graph.with_costs(cost := rng.exponential(size=graph.arcs), cost)
        blocks, weights = random_rows(rng)
        auditor = Auditor(graph, Run(), np.arange(1, NODES), np.ones(graph.arcs, bool))
        loss, _, sets = auditor.audit(blocks, weights, 0.0, steps)
        assert (covers(table(sets), blocks, weights) < 1).all(), seed

        larger, y = paid_sets(graph, graph.upper)
        single = np.minimum.reduceat(graph.upper, graph.first[1:-1])
        assert y.sum() + single.sum() == pytest.approx(
            graph.upper[cheapest_tree(graph, graph.upper)].sum()
        )
        paid = np.vstack([table(larger), np.eye(NODES, dtype=bool)[1:]])
        true = (1 - covers(paid, blocks, weights)).clip(0) @ np.append(y, single)
        assert true <= loss + 1e-9, seed
        if steps > 1:
            assert (loss > 0) == (sets.lists > 0) == (covers(EVERY, blocks, weights) < 1).any(), (
                seed
            )
        lossless, tight = lossless + (loss == 0), tight + (true > loss / 2)
    assert lossless > 10 and tight > 10


@pytest.mark.parametrize("threads", [1, 3])
def test_an_audit_tells_a_barely_light_set_from_none(threads, monkeypatch):
    monkeypatch.setattr(audit, "_FEWEST_SHARED", 1)
    nodes, every = 13, np.arange(2, 1 << 13, 2)[:, None] >> np.arange(13) & 1 > 0
    graph = canonical_graph(rm.generate("uniform", nodes, 1))
    auditor = Auditor(graph, Run(), np.arange(1, nodes), np.ones(graph.arcs, bool))
    for seed in range(150):
        rng, blocks = np.random.default_rng(seed), np.zeros((70, WIDTH), np.int64)
        for index, block in enumerate(blocks):  # of neighbours on a ring, so that sets are long
            node, size, tails = 1 + index % 12, rng.integers(1, 3), rng.integers(1, 3)
            near = (node + rng.permutation([-2, -1, 1, 2])) % nodes
            block[:size], block[MEMBERS : MEMBERS + tails] = [node, near[3]][:size], near[:tails]
        weights = rng.uniform(0.2, 1, len(blocks))
        if least := covers(every, blocks, weights).min():
            for scale in 0.999, 1.001:
                found = auditor.audit(blocks, weights * scale / least, 0.0, 10**6, threads)
                assert (found.loss > 0) == (scale < 1), seed


@pytest.mark.parametrize("size", [5, 40])
def test_regions_are_small_and_the_root_reaches_each_node_without_a_step_back(size):
    for seed in range(10):
        graph = canonical_graph(rm.generate("road", 200, seed))
        level = region_levels(
            graph, dependencies(graph, np.zeros((0, WIDTH), int), np.zeros(0)), size
        )
        forward = level[graph.tail] <= level[graph.head]
        assert len(cheapest_tree(graph, np.where(forward, graph.lower, np.inf))) == graph.nodes - 1
        assert size / 2 < np.bincount(level).max() <= 2 * size


def bounds(instance):
    whole = Incumbent(canonical_graph(instance), Run())
    whole.start_at_midpoint()
    if whole.regret < 1e-6:
        return None, []
    incumbent = scaled(whole)
    bounder, found = Bounder(incumbent, 0.0), []
    bounder.prove = found.append  # as they come, before the best tree's regret caps them
    soft_root.SoftRoot(bounder, incumbent.rules.allowed).climb()
    return whole, np.array(found) * whole.regret / 100


@pytest.fixture(params=["few nodes", "undivided", "regions"])
def any_size(request, monkeypatch):
    if request.param != "few nodes":
        monkeypatch.setattr(soft_root, "_FEW_NODES", 0)
    if request.param == "regions":
        monkeypatch.setattr(soft_root, "_MOST_UNDIVIDED", 0)
    return lambda nodes: monkeypatch.setattr(soft_root, "_FIRST_REGION", nodes)


def test_no_bound_is_above_the_least_regret_of_all_trees(any_size):
    any_size(3)
    close = 0
    for seed in range(30):
        whole, found = bounds(random_instance(seed, ("rooted", "free")[seed % 2], (5, 5)))
        if whole:
            enumerate_trees(whole)
            assert found.max() <= whole.regret * (1 + 1e-9), seed
            close += found.max() > 0.95 * whole.regret
    assert close > 10


@pytest.mark.parametrize("family", ["road", "grid", "var_spatial"])
def test_bounds_come_close_to_larger_optima_from_below(family, any_size):
    any_size(15)
    instance = rm.generate(family, 36, 5)
    assert 0.85 < bounds(instance)[1].max() / rm.solve(instance, threads=1).regret <= 1 + 1e-9


def test_whole_weights_are_solved_at_any_size(any_size, monkeypatch):
    road = rm.generate("road", 36, 5)
    instance = replace(road, lower=np.round(50 * road.lower), upper=np.round(50 * road.upper))
    any_size(15)
    monkeypatch.setattr(root, "FAMILIES", {"block": root.FAMILIES["block"]._replace(suits=bool)})
    monkeypatch.setattr(method, "quick_search", lambda bounder: bounder.incumbent.rules.allowed)
    monkeypatch.setattr(small_parts, "_MOST_NODES", 0)
    solution = rm.solve(instance, threads=1)
    monkeypatch.undo()
    assert (solution.status, solution.regret) == ("optimal", rm.solve(instance).regret)
