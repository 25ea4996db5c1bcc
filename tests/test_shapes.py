"""Limits on depth and subtrees, against brute force."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pyomo.environ as pyo
import pytest
from small import all_regrets, random_instance

import regret_milp as rm
from regret_milp.exact.branch_and_cut.lp.sides import loads, table
from regret_milp.exact.enumeration import spanning_trees
from regret_milp.heuristics.ruled.shallow import OutOfReach, shallow_tree
from regret_milp.methods import DEFAULT_METHOD, method_names
from regret_milp.reductions.canonical import canonical_graph
from regret_milp.trees.shape import Shape
from regret_milp.trees.worst_case import cheapest_tree


def rooted_instance(seed, nodes):
    instance = random_instance(seed, nodes=nodes)
    return instance if instance.directed else replace(instance, root=seed % len(instance.labels))


def depth_and_subtree(instance, arcs):
    root, tree = instance.root_of(arcs), nx.Graph(instance.to_networkx(arcs))
    depth = nx.eccentricity(tree, root)
    tree.remove_node(root)
    return depth, max(map(len, nx.connected_components(tree)), default=0)


def shape_rules(seed):
    depth, subtree = [(1, None), (2, None), (None, 2), (None, 1), (2, 2), (None, 3), (3, 3)][
        seed % 7
    ]
    return rm.Constraints(max_depth=depth, max_subtree=subtree), [
        9 if v is None else v for v in (depth, subtree)
    ]


@pytest.mark.parametrize("method", method_names(exact=True))
def test_optima_match_brute_force(method):
    binding = impossible = 0
    for seed in range(126 if method == DEFAULT_METHOD else 42):
        instance, (rules, most) = rooted_instance(seed, (4, 5)), shape_rules(seed)
        trees, regrets = all_regrets(instance)
        shapes = np.array([depth_and_subtree(instance, tree.nonzero()[0]) for tree in trees])
        meets = (shapes <= most).all(axis=1)
        if not meets.any():
            impossible += 1
            with pytest.raises(rm.NoTreeError, match="no spanning tree meets"):
                rm.solve(instance, method, constraints=rules, threads=1)
            continue
        solution = rm.solve(instance, method, constraints=rules, threads=1)
        assert solution.status == "optimal", seed
        assert solution.regret == pytest.approx(regrets[meets].min()), seed
        assert (np.array(depth_and_subtree(instance, solution.arcs)) <= most).all(), seed
        binding += solution.regret > regrets.min() + 1e-9
    assert binding > 5 and impossible > 5


@pytest.mark.parametrize("rules", [{"max_depth": 3}, {"max_subtree": 3}])
@pytest.mark.parametrize("family", ["plane50", "uniform", "var_spatial", "undirected_plane50"])
def test_the_cuts_agree_with_the_textbook_rows(family, rules):
    instance, rules = rm.generate(family, 8, 3), rm.Constraints(**rules)
    instance = instance if instance.directed else replace(instance, root=5)
    expected = rm.solve(instance, "milp-plain", constraints=rules, threads=1).regret
    assert rm.solve(instance, constraints=rules).regret == pytest.approx(expected)
    assert rm.solve(rm.build_model(instance, constraints=rules)).regret == pytest.approx(expected)


@pytest.mark.parametrize("family", ["plane15", "uniform", "undirected_plane50"])
def test_the_cuts_on_loads_cut_off_no_optimum(family, monkeypatch):
    cuts = 0
    monkeypatch.setattr(loads, "_FIRST_ROUND", 0)
    for seed in range(4):
        instance = rm.generate(family, 11, seed)
        instance = instance if instance.directed else replace(instance, root=seed)
        rules = rm.Constraints(max_subtree=2 + seed, max_depth=3 if seed == 3 else None)
        monkeypatch.setattr(table, "_NODES_WITH_LOADS", ())
        expected = rm.solve(instance, constraints=rules, threads=1).regret
        monkeypatch.setattr(table, "_NODES_WITH_LOADS", range(50))
        found = rm.solve(instance, constraints=rules, threads=1)
        assert (found.status, found.regret) == ("optimal", pytest.approx(expected)), seed
        cuts += found.statistics.cuts.get("loads", 0)
    assert cuts


@pytest.mark.parametrize("family", ["plane50", "undirected_plane50"])
def test_a_limit_on_the_flow_is_taken_for_one_on_subtrees(family):
    instance, rules = replace(rm.generate(family, 12), root=4), rm.Constraints(max_subtree=3)
    model = rm.build_model(instance)
    others = [node for node in instance.labels if node != 4]
    model.room = pyo.Constraint(others, rule=lambda m, node: m.spanning.flow[4, node] <= 3)
    found = rm.solve(model)
    assert found.constraints == rules
    assert found.regret == pytest.approx(rm.solve(instance, constraints=rules).regret)


def levels_by_hand(instance, rises, least, most):
    """A level for each node, which must rise by `rises[arc]` along the arcs that are in there."""

    def deeper(m, i, j):
        lift = max(most) * m.x[j, i] if i > j != instance.root != i else 0
        return m.level[j] >= m.level[i] + rises[i, j] + lift - 1e3 * max(most) * (1 - m.x[i, j])

    model = rm.build_model(instance)
    model.level = pyo.Var(model.nodes, bounds=lambda _, node: (least[node], None))
    model.low = pyo.Constraint(model.nodes, rule=lambda m, node: m.level[node] <= most[node])
    model.deeper = pyo.Constraint(list(rises), rule=deeper)
    return model


def has_levels(instance, arcs, rises, least, most):
    level = least.copy()
    for i, j in [instance.edge(arc) for arc in arcs] * len(arcs):
        level[j] = max(level[j], level[i] + rises.get((i, j), -np.inf))
    return (level <= most).all()


def test_rows_on_levels_imply_no_more_than_they_say():
    implied = 0
    for seed in range(40):
        rng, unit = np.random.default_rng(seed), 8.0 ** (seed % 3 - 1)
        instance = replace(rm.generate("plane50", 5, seed=seed), root=[0, 2, None, 4][seed % 4])
        arcs = [
            arc for arc in map(instance.edge, range(len(instance.lower))) if rng.random() < 0.99
        ]
        rises = {arc: unit * rng.choice([1, 1, 1.5]) for arc in arcs}
        if seed % 5 == 0:
            rises = {arc: rise for arc, rise in rises.items() if arc[0] != instance.root}
        least, most = unit * rng.choice([0, 0, 0.5], 5), unit * rng.choice([2, 2.5], 5)
        found = rm.solve(levels_by_hand(instance, rises, least, most))
        trees, regrets = all_regrets(instance)
        fits = [has_levels(instance, tree.nonzero()[0], rises, least, most) for tree in trees]
        assert found.regret == pytest.approx(regrets[fits].min())
        implied += found.constraints is not None
    assert implied > 20


def test_a_model_too_large_to_ask_about_each_move_still_gets_a_good_tree(monkeypatch):
    monkeypatch.setattr("regret_milp.model.problem.implied_rules", lambda *_: None)
    instance = rm.generate("plane15", 50)
    rises = dict.fromkeys(map(instance.edge, range(len(instance.lower))), 1)
    found = rm.solve(levels_by_hand(instance, rises, [0] * 50, [3] * 50), "midpoint")
    by_rule = rm.solve(instance, "local-search", constraints=rm.Constraints(max_depth=3))
    assert found.regret < 1.15 * by_rule.regret


def test_fewest_hops_give_a_tree_within_the_depth_or_show_that_there_is_none():
    refused = mended = 0
    for seed in range(300):
        graph, rng = canonical_graph(rooted_instance(seed, (4, 6))), np.random.default_rng(seed)
        allowed = rng.random(graph.arcs) < 0.8
        allowed[cheap := cheapest_tree(graph, graph.upper)] = True
        shape = Shape(int(rng.integers(1, 4)) + graph.free_root, int(rng.choice([2, 9, 9])))
        trees = [tree for tree in map(np.array, spanning_trees(graph)) if allowed[tree].all()]
        try:
            tree = shallow_tree(graph, allowed, shape, cheap, graph.upper)
        except OutOfReach:
            refused += 1
            assert not any(shape.fits(graph, tree) for tree in trees)
        else:
            mended += set(tree) != set(cheap)
            assert set(tree) in map(set, trees) and shape._replace(subtree=9).fits(graph, tree)
    assert min(refused, mended) > 20


def test_the_tightest_depth_of_a_road_network_has_a_tree_and_the_next_is_refused():
    instance = rm.generate("road", 300, seed=9)
    least = nx.eccentricity(nx.Graph(instance.to_networkx()), 0)
    found = rm.solve(instance, "midpoint", constraints=rm.Constraints(max_depth=least))
    assert depth_and_subtree(instance, found.arcs)[0] == least
    with pytest.raises(rm.NoTreeError, match="no spanning tree meets"):
        rm.solve(instance, constraints=rm.Constraints(max_depth=least - 1))


def test_an_undirected_tree_needs_a_root_to_count_from():
    with pytest.raises(ValueError, match="count from a root"):
        rm.solve(rm.generate("undirected_uniform", 5), constraints=rm.Constraints(max_depth=2))
