from dataclasses import replace
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from small import KINDS, all_regrets, random_instance

import regret_milp as rm
from regret_milp.exact.branch_and_cut import method
from regret_milp.exact.enumeration import enumerate_trees, spanning_trees
from regret_milp.incumbent import Incumbent
from regret_milp.reductions.canonical import canonical_graph
from regret_milp.reductions.decomposition import decompose, piece
from regret_milp.reductions.presolve import useful_arcs
from regret_milp.reductions.scaling import SCALED_REGRET, scaled
from regret_milp.run import Run
from regret_milp.trees.connectivity import dominators
from regret_milp.trees.rooted import exchange_labels
from regret_milp.trees.worst_case import cheapest_tree, worst_case


def solved(graph):
    incumbent = Incumbent(graph, Run())
    enumerate_trees(incumbent)
    return incumbent


def test_presolve_keeps_every_arc_that_some_scenario_favours():
    dropped = 0
    for seed in range(600):
        instance = random_instance(seed, nodes=(2, 5))
        graph = canonical_graph(instance)
        useless = graph.origin[~useful_arcs(graph)]
        dropped += len(useless)
        trees, _ = all_regrets(instance)
        sign = 1 if instance.sense == "min" else -1
        lower, upper = np.sort([sign * instance.lower, sign * instance.upper], axis=0)
        # A tree is cheapest in some scenario if, and only if, it is in its own best one.
        margin = (trees * lower) @ (1 - trees).T - ((1 - trees) * upper) @ trees.T
        favoured = trees[margin.max(axis=1) <= 0].any(axis=0)
        assert not favoured[useless[useless < len(lower)]].any(), seed
    assert dropped > 500


def sparse_graph(seed, kind, nodes):
    """A two-way tree and a few more arcs, so that it has cut nodes, chains and dominators."""
    rng = np.random.default_rng(seed)
    pairs = [(rng.integers(max(0, node - 3), node), node) for node in range(1, nodes)]
    pairs += [pair[::-1] for pair in pairs if kind != "undirected" and rng.random() < 0.7]
    pairs += rng.integers(nodes, size=(rng.integers(1, 2 + nodes // 2), 2)).tolist()
    lower, width = (
        rng.integers(5, size=(2, len(pairs))) if seed % 2 else rng.random((2, len(pairs)))
    )
    options = {"directed": kind != "undirected", "root": 0 if kind == "rooted" else None}
    columns = (*np.transpose(pairs), lower, lower + width)
    return canonical_graph(rm.Instance(range(nodes), *columns, sense="min", **options))


def parts_of(graph):
    pieces, join = decompose(graph)
    return [piece(pieces, index) for index in range(len(pieces.free_root))], join


@pytest.mark.parametrize("kind", KINDS)
def test_the_regrets_of_parts_add_up_and_any_of_their_trees_can_be_joined(kind):
    split = 0
    for seed in range(300):
        small = canonical_graph(random_instance(seed, kind, (1, 4)))
        graph = sparse_graph(seed, kind, 3 + seed % 5) if seed % 3 else small
        parts, join = parts_of(graph)
        split += sum(part.arcs > 1 for part in parts) > 1
        best = sum(solved(part).regret for part in parts)
        assert best == pytest.approx(solved(graph).regret), seed
        trees = [list(spanning_trees(part))[-1] for part in parts]
        arcs = [arc for part, tree in zip(parts, trees, strict=True) for arc in part.origin[tree]]
        joined = join(np.array(arcs, int))
        assert (
            len(cheapest_tree(graph.subgraph(np.sort(joined)), graph.upper[np.sort(joined)]))
            == graph.nodes - 1
        )
        total = sum(worst_case(*pair).regret for pair in zip(parts, trees, strict=True))
        assert worst_case(graph, joined).regret <= total + 1e-9, seed
    assert split > 10


@pytest.mark.parametrize("kind", KINDS)
def test_larger_graphs_keep_their_optimum_and_the_cheapest_tree_of_any_scenario(kind):
    for seed in range(40):
        graph = sparse_graph(seed, kind, 30)
        parts, join = parts_of(graph)
        cost = np.random.default_rng(seed).uniform(graph.lower, graph.upper).clip(graph.lower)
        if graph.directed:
            joined = join(
                np.concatenate([p.origin[cheapest_tree(p, cost[p.origin])] for p in parts])
            )
            assert cost[joined].sum() == pytest.approx(cost[cheapest_tree(graph, cost)].sum()), seed
        reduced, whole = Incumbent(graph, Run()), Incumbent(graph, Run())
        method.branch_and_cut(reduced)
        whole.start_at_midpoint()
        method._solve_by_lp(whole)
        assert reduced.closed and reduced.regret == pytest.approx(whole.regret, rel=2e-6), seed


def test_no_arc_of_a_directed_part_can_be_reduced_further():
    for seed in range(100):
        for part in parts_of(sparse_graph(seed, KINDS[seed % 2], 60))[0]:
            (again,) = parts_of(part)[0]
            assert again.arcs == part.arcs and not dominators(part).any(), seed


def test_dominators_agree_with_networkx():
    for seed in range(100):
        graph = sparse_graph(seed, "rooted", 2 + seed)
        expected = nx.immediate_dominators(nx.DiGraph(np.c_[graph.tail, graph.head].tolist()), 0)
        assert dominators(graph)[1:].tolist() == [expected[node] for node in range(1, graph.nodes)]


def test_exchange_classes_link_each_edge_to_all_that_it_could_undercut():
    for seed in range(100):
        graph = sparse_graph(seed, "undirected", 2 + seed // 2)
        tree = cheapest_tree(graph, graph.lower)
        paths, links = nx.Graph(), nx.empty_graph(graph.arcs)
        paths.add_edges_from((graph.tail[e], graph.head[e], {"number": e}) for e in tree)
        for edge in np.flatnonzero(~graph.mask(tree)):
            path = nx.shortest_path(paths, graph.tail[edge], graph.head[edge])
            cycle = [paths.edges[pair]["number"] for pair in pairwise(path)]
            links.add_edges_from((edge, e) for e in cycle if graph.lower[edge] < graph.upper[e])
        expected = [min(nx.node_connected_component(links, e)) for e in range(graph.arcs)]
        assert exchange_labels(graph, tree, graph.mask(tree)).tolist() == expected, seed


@pytest.mark.parametrize("outlier", [0, 1e9])
def test_scaling_keeps_the_regret_of_every_good_tree_and_tames_outliers(outlier):
    for seed in range(300):
        instance = random_instance(seed, nodes=(2, 5))
        rng = np.random.default_rng(seed)
        far, wide = outlier * (rng.random((2, len(instance.lower))) < [[0.3], [0.1]])
        lower, upper = instance.lower + far, instance.upper + far + wide
        graph = canonical_graph(replace(instance, lower=lower, upper=upper))
        incumbent = Incumbent(graph, Run())
        incumbent.start_at_midpoint()
        if incumbent.regret < 1e-3:
            continue
        child = scaled(incumbent)
        assert child.graph.lower.min() > -1e-2 and child.graph.upper.max() < 1e4, seed
        factor = SCALED_REGRET / incumbent.regret
        before = {frozenset(t.tolist()): worst_case(graph, t).regret for t in spanning_trees(graph)}
        after = {
            frozenset(child.graph.origin[t].tolist()): worst_case(child.graph, t).regret / factor
            for t in spanning_trees(child.graph)
            if child.rules.admit(child.graph, t)
        }
        for tree, regret in before.items():
            if min(regret, after.get(tree, np.inf)) <= incumbent.regret:
                assert after[tree] == pytest.approx(regret, abs=outlier * 1e-15 + 1e-12), seed
        # The rival gains nothing from a second arc of a free root.
        tree = child.tree
        fixed = worst_case(child.graph._replace(free_root=False), tree)
        assert fixed.regret == pytest.approx(child.regret), seed
