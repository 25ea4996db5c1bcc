"""Constrained optima, rankings and extra regrets, against brute force."""

import math

import numpy as np
import pytest
from small import all_regrets, random_instance

import regret_milp as rm
from regret_milp.methods import DEFAULT_METHOD, method_names

TRIANGLE = rm.Instance.from_edges(
    [("a", "b", 8, 26), ("a", "c", 16, 27), ("c", "b", 11, 20)], sense="min", root="a"
)


def random_constraints(instance, trees, seed):
    """Some rules, and which of the trees meet them."""
    rng = np.random.default_rng(seed)
    nodes, arcs = np.arange(len(instance.labels)), rng.permutation(len(instance.lower))
    children = trees @ (instance.source[:, None] == nodes)
    parents = trees @ (instance.target[:, None] == nodes)
    forced, forbidden = arcs[: rng.integers(2)], arcs[1 : 1 + rng.integers(3)]
    rules = {"forced": map(instance.edge, forced), "forbidden": map(instance.edge, forbidden)}
    meets = trees[:, forced].all(axis=1) & ~trees[:, forbidden].any(axis=1)
    if rng.random() < 0.5:
        rules["max_degree"] = 2
        meets &= (children + parents).max(axis=1) <= 2
    elif instance.directed:
        rules["max_children"] = {0: 0, 1: 1}
        meets &= (children[:, :2] <= [0, 1]).all(axis=1)
    if instance.directed and instance.root is None:
        rules["roots"] = rng.permutation(nodes)[:2].tolist()
        meets &= (parents[:, rules["roots"]] == 0).any(axis=1)
    return rm.Constraints(**rules), meets


@pytest.mark.parametrize("method", method_names(exact=True))
def test_constrained_optima_match_brute_force(method):
    impossible, count = 0, 150 if method == DEFAULT_METHOD else 30
    for seed in range(count):
        instance = random_instance(seed, nodes=(3, 5))
        trees, regrets = all_regrets(instance)
        constraints, meets = random_constraints(instance, trees, seed)
        if not meets.any():
            impossible += 1
            with pytest.raises(rm.NoTreeError, match="no spanning tree meets") as raised:
                rm.solve(instance, method, constraints=constraints, threads=1)
            assert raised.value.proved
            continue
        solution = rm.solve(instance, method, constraints=constraints, threads=1)
        assert solution.status == "optimal", seed
        assert solution.regret == pytest.approx(regrets[meets].min()), seed
        assert trees[meets][:, list(solution.arcs)].all(axis=1).any(), seed
    assert 0 < impossible < 0.7 * count


def test_children_of_an_undirected_tree_count_from_its_root():
    edges = [(0, 1, 1, 1), (0, 2, 1, 1), (1, 2, 5, 5)]
    one_child = rm.Constraints(max_children=1)
    for root, regret in ((0, 4), (1, 0)):
        instance = rm.Instance.from_edges(edges, sense="min", directed=False, root=root)
        assert rm.solve(instance, constraints=one_child).regret == regret


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"forced": [("b", "a")]}, "not in the instance"),
        ({"forced": ("a", "b")}, "not an edge"),
        ({"forced": [("a", "b")], "forbidden": [("a", "b")]}, "both forced and forbidden"),
        ({"roots": "a"}, "must be a list"),
        ({"roots": ["b"]}, "not among the allowed roots"),
        ({"max_children": 1.5}, "whole number"),
        ({"max_degree": {"z": 1}}, "'z' is not a node"),
    ],
)
def test_a_bad_rule_is_named(rules, message):
    with pytest.raises(ValueError, match=message):
        rm.solve(TRIANGLE, constraints=rm.Constraints(**rules))


def test_no_tree_in_time_is_not_reported_as_no_tree_at_all():
    instance = rm.generate("uniform", 30)
    with pytest.raises(rm.NoTreeError, match="within the time limit") as raised:
        rm.solve(instance, "milp", constraints=rm.Constraints(max_children=1), time_limit=0)
    assert not raised.value.proved


def test_the_ranking_holds_the_k_best_trees_in_order():
    for seed in range(90):
        instance = random_instance(seed)
        ranking = rm.most_robust_trees(instance, k := 5 + 10 * (seed % 4 == 0), threads=1)
        expected = np.sort(all_regrets(instance)[1])[:k]
        assert ranking.status == "optimal"
        assert [solution.regret for solution in ranking] == pytest.approx(expected), seed
        assert [solution.lower_bound for solution in ranking] == pytest.approx(expected, rel=2e-6)
        assert len({solution.arcs for solution in ranking}) == len(expected)
        shared = set.intersection(*(set(solution.edges) for solution in ranking))
        assert set(ranking.shared_edges) == shared


def test_a_ranking_that_runs_out_of_time_says_so():
    ranking = rm.most_robust_trees(rm.generate("uniform", 30), 10_000, time_limit=0.3)
    assert ranking.status == "time_limit" and 1 <= len(ranking) < 10_000
    assert "stopped early" in str(ranking)


def test_extra_regrets_match_brute_force():
    for seed in range(45):
        instance = random_instance(seed, nodes=(2, 4))
        trees, regrets = all_regrets(instance)
        edges = [instance.edge(arc) for arc in range(len(instance.lower))]
        for used, extra in zip(trees.T, rm.extra_regret(instance, edges, threads=1), strict=True):
            least = [regrets[used == side].min(initial=math.inf) for side in (1, 0)]
            expected = np.array(least) - regrets.min()
            assert [extra.forced, extra.forbidden] == pytest.approx(expected, abs=1e-5), seed
            assert extra.status == "optimal"
