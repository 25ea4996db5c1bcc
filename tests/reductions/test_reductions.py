from dataclasses import replace

import numpy as np
import pytest
from small import all_regrets, least_regret, random_instance

from regret_milp.exact.enumeration import enumerate_trees, spanning_trees
from regret_milp.incumbent import Incumbent
from regret_milp.reductions.canonical import canonical_graph
from regret_milp.reductions.decomposition import decompose
from regret_milp.reductions.presolve import useful_arcs
from regret_milp.reductions.scaling import SCALED_REGRET, scaled
from regret_milp.run import Run
from regret_milp.trees.worst_case import midpoint_tree, worst_case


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


def test_the_regrets_of_parts_add_up_and_any_of_their_trees_can_be_joined():
    split = 0
    for seed in range(450):
        instance = random_instance(seed, nodes=(3, 6 if seed % 3 == 2 else 5))
        graph = canonical_graph(instance)
        graph = graph.subgraph(useful_arcs(graph))
        parts, join = decompose(graph)
        split += len(parts) > 1
        best = sum(solved(part).regret for part in parts)
        assert best == pytest.approx(least_regret(instance)), seed
        trees = [list(spanning_trees(part))[-1] for part in parts]
        arcs = [arc for part, tree in zip(parts, trees, strict=True) for arc in part.origin[tree]]
        joined = join(np.array(arcs, int))
        assert len(joined) == graph.nodes - 1
        total = sum(worst_case(*pair).regret for pair in zip(parts, trees, strict=True))
        assert worst_case(graph, joined).regret <= total + 1e-9, seed
    assert split > 30


@pytest.mark.parametrize("outlier", [0, 1e9])
def test_scaling_keeps_the_regret_of_every_good_tree_and_tames_outliers(outlier):
    for seed in range(300):
        instance = random_instance(seed, nodes=(2, 5))
        rng = np.random.default_rng(seed)
        far, wide = outlier * (rng.random((2, len(instance.lower))) < [[0.3], [0.1]])
        lower, upper = instance.lower + far, instance.upper + far + wide
        graph = canonical_graph(replace(instance, lower=lower, upper=upper))
        incumbent = Incumbent(graph, Run())
        incumbent.offer(midpoint_tree(graph))
        if incumbent.regret < 1e-3:
            continue
        child = scaled(incumbent)
        assert child.graph.lower.min() > -1e-2 and child.graph.upper.max() < 1e4, seed
        factor = SCALED_REGRET / incumbent.regret
        before = {frozenset(t.tolist()): worst_case(graph, t).regret for t in spanning_trees(graph)}
        after = {
            frozenset(child.graph.origin[t].tolist()): worst_case(child.graph, t).regret / factor
            for t in spanning_trees(child.graph)
            if child.rules.admit(t)
        }
        for tree, regret in before.items():
            if min(regret, after.get(tree, np.inf)) <= incumbent.regret:
                assert after[tree] == pytest.approx(regret, abs=outlier * 1e-15 + 1e-12), seed
        # The rival gains nothing from a second arc of a free root.
        tree = child.tree
        fixed = worst_case(child.graph._replace(free_root=False), tree)
        assert fixed.regret == pytest.approx(child.regret), seed
