"""The relaxation for a band of ties, against every tree and every set."""

import itertools
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from small import least_regret

import regret_milp as rm
from regret_milp.exact.branch_and_cut import method
from regret_milp.exact.branch_and_cut.bounding import Bounder
from regret_milp.exact.branch_and_cut.cuts.sets.block import MEMBERS, WIDTH
from regret_milp.exact.branch_and_cut.cuts.ties import plateau, pricing
from regret_milp.exact.branch_and_cut.cuts.ties.packing import Packer
from regret_milp.exact.branch_and_cut.cuts.ties.plateau import links_of, widest_plateau
from regret_milp.exact.branch_and_cut.cuts.ties.rival import PlateauRival
from regret_milp.exact.branch_and_cut.lp.ledger import Kind
from regret_milp.exact.branch_and_cut.lp.open_arcs import Orientation
from regret_milp.exact.branch_and_cut.lp.whole_columns import WholeColumns
from regret_milp.exact.branch_and_cut.root import first_program
from regret_milp.exact.branch_and_cut.rounds import ROOT_EFFORT
from regret_milp.exact.branch_and_cut.steps import common_step
from regret_milp.exact.enumeration import spanning_trees
from regret_milp.incumbent import Incumbent
from regret_milp.reductions.canonical import canonical_graph
from regret_milp.reductions.scaling import scaled
from regret_milp.run import Run
from regret_milp.trees.worst_case import cheapest_tree


def tied(seed, nodes, edges, noise):
    """Most intervals span [1, 9]. Some lie below or above that, and some edges are parallel."""
    rng = np.random.default_rng(seed)
    ends = [(rng.integers(node), node) for node in range(1, nodes)]
    ends += [rng.choice(nodes, 2, replace=False) for _ in range(edges - len(ends))]
    kind = rng.choice(3, edges, p=[0.08, 0.84, 0.08])
    lower = 10.0 * (kind == 2) - noise * rng.random(edges)
    upper = 10.0 * (kind > 0) + noise * rng.random(edges)
    return rm.Instance(range(nodes), *np.transpose(ends), lower, upper, sense="min", directed=False)


def columns_at(rival, tree):
    """The values that the LP's columns stand for, at a tree."""
    program, links = rival.program, rival.links
    in_tree = program.problem.mask(tree)
    left = nx.empty_graph(rival.nodes)
    left.add_edges_from(np.c_[links.node, links.other][~(links.is_open & in_tree[links.edge])])
    components = [part for part in nx.connected_components(left) if 0 not in part]
    sets = [{node} for node in range(1, rival.nodes)] + [set(s.nonzero()[0]) for s in rival.sets]
    ways = program.graph
    x = ways.mask(cheapest_tree(ways, np.where(in_tree[ways.origin], ways.lower, np.inf)))
    point = x[program.ledger.arc_of].astype(float)
    point[program.ledger.rival_columns] = [0] * rival.columns + [s in components for s in sets]
    return point


def test_every_row_holds_at_every_tree():
    wide = joint = 0
    for seed in range(25):
        incumbent = Incumbent(canonical_graph(tied(seed, 6, 11, noise=0)), Run())
        incumbent.start_at_midpoint()
        if not incumbent.regret:
            continue
        incumbent = scaled(incumbent)
        program = first_program(incumbent, incumbent.rules.allowed)
        program.add_arcs(program.open_arcs.arcs)
        rival = PlateauRival(program, incumbent.tree)
        Bounder(incumbent, -1e3).tighten(rival, -np.inf, ROOT_EFFORT._replace(at_root=False))
        highs, cuts = program.ledger.lp.highs, program.ledger.rows(Kind.CUT)
        points = np.array([columns_at(rival, tree) for tree in spanning_trees(incumbent.graph)])
        for row in cuts.tolist():
            _, columns, values = highs.getRowEntries(row)
            assert (points[:, columns] @ values <= program.ledger.upper[row] + 1e-9).all(), seed
        wide += (np.count_nonzero(rival.events, axis=1) > 2).sum()
        joint += (np.bincount(rival.cut_of) == 2).sum()
    assert wide > 40 and joint > 5


@pytest.mark.parametrize("noise", [0, 1])
def test_optima_match_brute_force(noise, monkeypatch):
    monkeypatch.setattr(method, "solve_by_fixing", lambda incumbent, solve: solve(incumbent))
    for seed in range(120):
        instance = tied(seed, 6, 11, noise)
        assert rm.solve(instance, threads=1).regret == pytest.approx(least_regret(instance)), seed


@pytest.mark.parametrize("noise", [0, 1])
def test_branching_on_single_nodes_gives_the_optima_of_greedy_cuts(noise, monkeypatch):
    """With few rows and no packings, so that the search has to find the tree."""
    splits, split = [], WholeColumns.split
    monkeypatch.setattr(WholeColumns, "split", lambda *given: splits.append(1) or split(*given))
    monkeypatch.setattr(Packer, "offer_trees", lambda *_: None)
    for name in ("_add_stars", "_add_triangles", "_add_squares", "_add_cliques"):
        monkeypatch.setattr(PlateauRival, name, lambda *_: 0)
    for seed in range(8):
        instance = rm.generate("undirected_unit4", 12, seed)
        blur = noise * np.random.default_rng(seed).random((2, len(instance.lower))) / 10
        instance = replace(instance, lower=instance.lower - blur[0], upper=instance.upper + blur[1])
        found = rm.solve(instance, threads=1)
        with monkeypatch.context() as patch:
            patch.setattr(plateau, "_MOST_NODES", 0)
            assert found.regret == pytest.approx(rm.solve(instance, threads=1).regret), seed
    assert len(splits) > 3


@pytest.mark.parametrize("tails", [3, pricing.TAILS])
def test_no_connected_set_is_lighter_than_pricing_says(tails, monkeypatch):
    monkeypatch.setattr(pricing, "TAILS", tails)
    nodes, light = 7, 0
    for seed in range(150):
        rng, graph = np.random.default_rng(seed), canonical_graph(tied(seed, nodes, 16, 0))
        tree = cheapest_tree(graph, graph.upper)
        if not (graph.upper - graph.lower)[tree].any():
            continue
        links = links_of(Orientation(graph), widest_plateau(graph, tree))
        events = np.zeros((20, WIDTH), np.int64)
        for event in events:
            event[[0, MEMBERS, MEMBERS + 1]] = rng.choice(nodes - 1, 3, replace=False) + 1
            event[MEMBERS : MEMBERS + 2] *= rng.random(2) < 0.8
        weights = rng.random(20) * (1 + seed % 4)
        search = pricing.Pricing(links, events, weights)
        light += len(search.light_sets(10_000)) > 0
        linked = nx.from_numpy_array(links.adjacent)
        for size in range(2, nodes):
            for members in itertools.combinations(range(1, nodes), size):
                held = np.isin(events, members)
                weight = weights[held[:, 0] & ~held[:, MEMBERS:].any(axis=1)].sum()
                leaves = np.isin(links.node, members) & ~np.isin(links.other, members)
                if nx.is_connected(linked.subgraph(members)) and links.is_open[leaves].all():
                    assert 1 - weight <= search.shortfall[list(members)].max() + 1e-8, seed
    assert 20 < light < 145


@pytest.mark.parametrize(
    ("costs", "regret", "step"),
    [
        ([0, 1000, 2370], 500, 10),
        ([0.1, 0.35, 7.0], 2, 0.05),
        ([5, 6, 9], 1e6, 1),
        ([0, 1, 2**0.5, np.pi], 1, 0),
    ],
)
def test_the_step_divides_all_costs(costs, regret, step):
    edges = [(0, 1, min(costs), cost) for cost in costs]
    graph = canonical_graph(rm.Instance.from_edges(edges, sense="min"))
    assert common_step(graph, regret) == pytest.approx(step)
