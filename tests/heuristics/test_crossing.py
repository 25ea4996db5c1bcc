import numpy as np
import pytest
from small import random_instance

import regret_milp as rm
from regret_milp.heuristics.crossing import crossed
from regret_milp.reductions.canonical import canonical_graph, instance_arcs
from regret_milp.run import Run
from regret_milp.trees.worst_case import cheapest_tree, worst_case


def two_trees(graph, seed):
    costs = np.random.default_rng(seed).uniform(graph.lower, graph.upper, (2, graph.arcs))
    return [cheapest_tree(graph, cost.clip(graph.lower)) for cost in costs]


def test_a_cross_is_a_tree_of_its_parents_arcs_and_no_worse_than_the_first():
    changed = 0
    for seed in range(400):
        instance = random_instance(seed, nodes=(4, 14))
        graph = canonical_graph(instance)
        tree, other = two_trees(graph, seed)
        cross = crossed(graph, tree, other, Run())
        assert np.isin(cross, [tree, other]).all(), seed
        edges = [instance.edge(arc) for arc in instance_arcs(instance, graph, cross)]
        assert rm.max_regret(instance, edges).regret <= worst_case(graph, tree).regret + 1e-9, seed
        changed += set(cross) != set(tree)
    assert changed > 100


@pytest.mark.parametrize("family", ["road", "undirected_grid"])
def test_a_cross_of_large_trees_beats_both(family):
    graph = canonical_graph(rm.generate(family, 400, 1))
    trees = two_trees(graph, 0)
    regrets = [worst_case(graph, tree).regret for tree in (crossed(graph, *trees, Run()), *trees)]
    assert regrets[0] < 0.95 * min(regrets[1:])
