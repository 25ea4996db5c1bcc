"""Each family of rows against every tree, and each search against every set."""

import itertools

import numpy as np
import pytest
from small import random_instance

import regret_milp as rm
from regret_milp.exact.branch_and_cut import quick_search
from regret_milp.exact.branch_and_cut.bounding import Bounder
from regret_milp.exact.branch_and_cut.cuts import greedy as greedy_cuts
from regret_milp.exact.branch_and_cut.cuts.sets.block import MEMBERS
from regret_milp.exact.branch_and_cut.cuts.sets.block_rival import BlockRival
from regret_milp.exact.branch_and_cut.cuts.sets.soft_program import SoftProgram
from regret_milp.exact.branch_and_cut.lp.min_cuts import narrow_subtours
from regret_milp.exact.branch_and_cut.lp.open_arcs import ON
from regret_milp.exact.branch_and_cut.lp.reduced_costs import price_arcs
from regret_milp.exact.branch_and_cut.lp.subtours import overfull_sets
from regret_milp.exact.branch_and_cut.root import cutting_planes, first_program
from regret_milp.exact.branch_and_cut.rounds import ROOT_EFFORT
from regret_milp.exact.enumeration import spanning_trees
from regret_milp.highs.lp import LinearProgram
from regret_milp.incumbent import Incumbent
from regret_milp.linear import NO_ENTRIES, Entries
from regret_milp.reductions.canonical import canonical_graph
from regret_milp.reductions.scaling import scaled
from regret_milp.run import Run
from regret_milp.trees.worst_case import cheapest_tree, worst_case


def scaled_records(instances):
    for instance in instances:
        graph = canonical_graph(instance)
        incumbent = Incumbent(graph, Run())
        incumbent.start_at_midpoint()
        if incumbent.regret > 1e-6:
            yield scaled(incumbent)


def allowed_trees(incumbent):
    return [
        tree
        for tree in spanning_trees(incumbent.graph)
        if incumbent.rules.admit(incumbent.graph, tree)
    ]


def subsets(nodes):
    return np.array(list(itertools.product([False, True], repeat=nodes)))[1:]


def test_order_and_greedy_cuts_hold_at_every_tree():
    cuts = 0
    for incumbent in scaled_records(random_instance(seed, nodes=(4, 5)) for seed in range(120)):
        rival, trees = cutting_planes(incumbent, incumbent.rules.allowed), allowed_trees(incumbent)
        Bounder(incumbent, 0.0).tighten(rival, 0.0, ROOT_EFFORT)
        graph = incumbent.graph
        paid = [graph.upper[tree].sum() - worst_case(graph, tree).regret for tree in trees]
        for constant, slopes in rival.planes():
            assert (constant + slopes[np.array(trees)].sum(axis=1) >= np.array(paid) - 1e-7).all()
            cuts += 1
    assert cuts > 300


@pytest.mark.parametrize("kind", ["rooted", "free", "undirected"])
def test_no_tree_has_an_lp_value_above_its_regret(kind, monkeypatch):
    """This covers the cuts as the LP has them: sparse, and split into terms by band and class."""
    monkeypatch.setattr(greedy_cuts, "_NODES_A_BAND", 1)
    sizes = (5, 6) if kind == "undirected" else (4, 4)
    for incumbent in scaled_records(random_instance(seed, kind, sizes) for seed in range(20)):
        rival = cutting_planes(incumbent, incumbent.rules.allowed)
        Bounder(incumbent, 0.0).tighten(rival, 0.0, ROOT_EFFORT)
        program, start = rival.program, rival.program.state
        program.add_arcs(program.open_arcs.arcs)
        for tree in allowed_trees(incumbent)[:60]:
            state = start
            for edge in tree:
                program.open_arcs.fix_edge(state := state.copy(), edge, ON)
            program.set_state(state)
            assert program.solve()
            assert program.value <= worst_case(incumbent.graph, tree).regret + 1e-6


@pytest.mark.parametrize("kind", ["rooted", "free"])
def test_the_quick_search_rules_out_no_better_tree(kind, monkeypatch):
    trimmed = 0
    for incumbent in scaled_records(random_instance(seed, kind, (5, 5)) for seed in range(400)):
        monkeypatch.setattr(incumbent, "offer", lambda _: False)  # so that better trees remain
        monkeypatch.setattr(incumbent, "prove", (bounds := []).append)
        search = quick_search._QuickSearch(Bounder(incumbent, 0.0))
        search.advance(np.array([[1, 0.5]]), 1)
        closed, cutoff = np.isinf(search.stack.cost[0]), search.problem.regret[0] * (1 - 1e-6)
        for tree in allowed_trees(incumbent):
            regret = worst_case(incumbent.graph, tree).regret
            assert min(*bounds, cutoff) <= regret + 1e-9
            if search.height and regret < cutoff:
                assert not closed[search.arcs.searchsorted(tree)].any()
                trimmed += closed.any()
    assert trimmed > 5


def attachments(graph, block):
    """Every way to give the block's members parents from among them, its tails and the root."""
    members = [node for node in block[:MEMBERS] if node]
    usable = np.isin(graph.tail, [0, *block])
    for arcs in itertools.product(*(np.flatnonzero(usable & (graph.head == j)) for j in members)):
        parent = dict(zip(members, graph.tail[list(arcs)], strict=True))
        ends = members
        for _ in members:
            ends = [parent[node] for node in ends if node in parent]
        if not parent.keys() & ends:
            yield arcs


def set_rival(incumbent):
    is_open = incumbent.rules.allowed
    soft = SoftProgram(incumbent.graph, is_open, incumbent.tree)
    return BlockRival(first_program(incumbent, is_open), soft, [MEMBERS])


@pytest.mark.parametrize("family", ["var_spatial", "plane50", None])
def test_set_rows_pay_for_an_attachment_and_early_bounds_hold(family):
    instances = (
        rm.generate(family, 5 + (family != "var_spatial"), seed)
        if family
        else random_instance(seed, ("rooted", "free")[seed % 2], nodes=(5, 5))
        for seed in range(24)
    )
    wide_rows = early_bounds = 0
    for incumbent in scaled_records(instances):
        rival, trees = set_rival(incumbent), allowed_trees(incumbent)
        program, graph = rival.program, rival.graph
        best = min(worst_case(incumbent.graph, tree).regret for tree in trees)
        added, add_rows = [], rival.add_rows
        rival.add_rows = lambda rows, added=added, add=add_rows: added.append(rows) or add(rows)
        for _ in range(12):
            assert program.solve()
            prices = price_arcs(program)
            loss, columns = rival.price(0.0)
            assert prices.bound - loss <= best + 1e-6
            early_bounds += columns > 0
            if not columns + program.add_arcs(prices.wanted):
                program.separate_subtours()
                rival.separate(1e-6)

        edges = np.array([incumbent.graph.mask(tree) for tree in trees])[:, graph.origin]
        scenarios = np.where(edges, graph.upper, graph.lower)
        x = [graph.mask(cheapest_tree(graph, np.where(own, graph.lower, np.inf))) for own in edges]
        for rows in added:
            for line, block in enumerate(rows.blocks):
                _, arcs, slopes = rows.slopes.where(rows.slopes.line == line)
                cheapest = scenarios[:, list(attachments(graph, block))].sum(axis=2).min(axis=1)
                paid = rows.constant[line] + np.array(x)[:, arcs] @ slopes
                assert (paid >= cheapest - 1e-7).all()
                wide_rows += np.count_nonzero(block) > 2
    assert wide_rows > 20
    assert early_bounds >= 5


def test_overfull_sets_are_found_if_and_only_if_there_are_any():
    found = 0
    for seed in range(500):
        rng = np.random.default_rng(seed)
        tail, head = np.array(list(itertools.permutations(range(7), 2)))[rng.choice(42, 9)].T
        x = -np.sort(-rng.choice([0.2, 1 / 3, 0.5, 2 / 3, 1.0], 9))
        sets = np.empty((20, 7), bool)
        sets = sets[: overfull_sets(tail.copy(), head.copy(), x, sets)]
        excess = [(s[:, tail] & s[:, head]) @ x - s.sum(axis=1) + 1 for s in (sets, subsets(7))]
        assert (excess[0] > 1e-4).all(), seed
        assert bool(len(sets)) == (excess[1] > 1e-4).any(), seed
        found += bool(len(sets))
    assert 100 < found < 450


def test_narrow_subtours_are_entered_too_little_and_found_wherever_a_set_is_starved():
    found = 0
    for seed in range(300):
        rng, graph = np.random.default_rng(seed), canonical_graph(rm.generate("road", 7, seed))
        x = rng.choice([0.0, 0.3, 0.5, 1.0], graph.arcs, p=[0.1, 0.2, 0.2, 0.5])
        sets, every = narrow_subtours(graph, x, 0.99, rng), subsets(7)
        every = every[every.any(axis=1) & ~every[:, 0]]
        entered = [(s[:, graph.head] & ~s[:, graph.tail]) @ x for s in (sets, every)]
        assert (entered[0] < 0.99).all() and sets.any(axis=1).all() and not sets[:, 0].any(), seed
        assert bool(len(sets)) == (entered[1] < 0.95).any(), seed
        found += bool(len(sets))
    assert 50 < found < 280


def test_long_rows_keep_their_duals_and_floors_in_the_callers_units():
    lp, both = LinearProgram(Run()), np.arange(2)
    lp.add_columns(np.ones(2), np.zeros(2), np.full(2, 9.0), NO_ENTRIES)
    lp.add_rows(np.array([1.0, 80]), np.full(2, np.inf), Entries(both, both, np.array([1.0, 40])))
    lp.add_columns(
        np.ones(1), np.zeros(1), np.ones(1), Entries(both[:1], both[1:], np.full(1, 60.0))
    )
    lp.delete(both[:1], both[:0])
    lp.set_row_floors(both[:1], np.array([120.0]))
    assert lp.solve()
    np.testing.assert_allclose([*lp.columns, *lp.row_duals], [0, 1.5, 1, 1 / 40])


def test_the_cuts_on_long_cycles_look_at_the_clock_and_still_add_up():
    edges = [(node, node + 1, 0, 1) for node in range(7999)] + [(0, 7999, 2, 3)] * 4000
    graph, looks = canonical_graph(rm.Instance.from_edges(edges, sense="min", directed=False)), []
    incumbent = Incumbent(graph, Run())
    incumbent.start_at_midpoint()
    cuts = cutting_planes(incumbent, incumbent.rules.allowed)
    with incumbent.run.reporting(lambda: looks.append(1)):
        rises = cuts._rises(np.random.default_rng(0).random(graph.arcs))
    assert len(looks) > 1
    assert rises.sum() == 7999
