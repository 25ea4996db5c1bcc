import gzip
import json
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from small import all_regrets, all_trees, random_instance

import regret_milp as rm
from regret_milp.reductions.canonical import canonical_graph, instance_arcs
from regret_milp.trees.edmonds import contract
from regret_milp.trees.worst_case import cheapest_tree

DATA = Path(__file__).parents[3] / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public data sets are absent")


def best_weight(instance):
    return instance.lower[list(rm.solve(instance, "midpoint").arcs)].sum()


def test_the_cheapest_tree_is_a_tree_and_no_tree_is_cheaper():
    for seed in range(600):
        instance = random_instance(seed)
        graph, trees = canonical_graph(instance), all_trees(instance)
        cost = np.random.default_rng(seed).uniform(graph.lower, graph.upper).clip(graph.lower)
        tree = cheapest_tree(graph, cost)
        own = np.bincount(graph.origin, cost, len(instance.lower))[: len(instance.lower)]
        assert trees[:, instance_arcs(instance, graph, tree)].all(axis=1).any(), seed
        assert cost[tree].sum() == pytest.approx((trees @ own).min()), seed


def test_edmonds_dual_proves_its_tree():
    for seed in range(100):
        graph = canonical_graph(random_instance(seed, "rooted", nodes=(2, 30)))
        nested = contract(graph, graph.upper)
        sets = np.eye(nested.sets, graph.nodes, dtype=bool)
        for inner in np.flatnonzero(nested.around >= 0):
            sets[nested.around[inner]] |= sets[inner]
        sets, dual = sets[1:], nested.dual[1 : nested.sets]
        assert (dual @ (sets[:, graph.head] & ~sets[:, graph.tail]) <= graph.upper + 1e-9).all()
        assert (dual[graph.nodes - 1 :] >= -1e-12).all()
        assert dual.sum() == pytest.approx(graph.upper[cheapest_tree(graph, graph.upper)].sum())


def test_max_regret_gives_the_worst_scenario_and_its_rival():
    for seed in range(300):
        instance = random_instance(seed)
        trees, regrets = all_regrets(instance)
        edges = [instance.edge(arc) for arc in trees[-1].nonzero()[0]]
        worst = rm.max_regret(instance, edges)
        assert worst.regret == pytest.approx(regrets[-1]), seed
        assert ((instance.lower <= worst.weights) & (worst.weights <= instance.upper)).all()
        own, rival = (sum(worst.scenario[edge] for edge in tree) for tree in (edges, worst.rival))
        assert abs(own - rival) == pytest.approx(worst.regret), seed


@needs_data
@pytest.mark.parametrize("name", ["br17", "ft53", "ftv33", "ftv70", "kro124p", "p43", "ry48p"])
def test_tsplib_arborescences(name):
    expected = json.loads((DATA / "tsplib" / "expected.json").read_text())[f"{name}.atsp"]
    text = (DATA / "tsplib" / f"{name}.atsp").read_text().partition("EDGE_WEIGHT_SECTION")[2]
    cost = np.array(text.replace("EOF", "").split(), float).reshape(expected["n"], -1)
    for sense in ("min", "max"):
        for key, root in (("root0", 0), ("free", None)):
            instance = rm.Instance.from_matrices(cost, cost, sense=sense, root=root)
            assert best_weight(instance) == expected[f"{sense}_{key}"]


@needs_data
@pytest.mark.parametrize(
    ("name", "total"),
    [("example_00.in", 17), ("example_01.in", 24), ("random_04.in.gz", 2199325501507)],
)
def test_library_checker_arborescences(name, total):
    with (gzip.open if name.endswith("gz") else open)(DATA / "library_checker" / name) as file:
        (nodes, _, root), *arcs = np.loadtxt(file, np.int64).tolist()
    tail, head, cost = np.array(arcs).T
    instance = rm.Instance(range(nodes), tail, head, cost, cost, sense="min", root=root)
    assert best_weight(instance) == total


@pytest.mark.parametrize("root", [0, None])
def test_hubs_that_take_in_their_neighbours_one_by_one(root):
    rng, pairs = np.random.default_rng(0), [(hub, leaf) for hub in (1, 2) for leaf in range(3, 90)]
    tail, head = np.transpose([(0, 1), *pairs, *(pair[::-1] for pair in pairs)])
    upper = rng.random(len(tail)) + 5 * (tail == 0)
    instance = rm.Instance(range(90), tail, head, 0 * upper, upper, sense="min", root=root)
    graph, oracle = canonical_graph(instance), nx.DiGraph()
    oracle.add_weighted_edges_from(zip(tail, head, upper, strict=True))
    least = nx.minimum_spanning_arborescence(oracle).size("weight")
    assert graph.upper[cheapest_tree(graph, graph.upper)].sum() == pytest.approx(least)
