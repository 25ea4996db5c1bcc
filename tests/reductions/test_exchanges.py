"""Fixed edges and their classes, against enumeration and against the LP alone."""

import numpy as np
import pytest
from small import exact_regrets, extreme_instance, random_instance

import regret_milp as rm
from regret_milp.exact.branch_and_cut import fixing, method
from regret_milp.heuristics.neighbourhood.candidates import cheapest_allowed_tree
from regret_milp.incumbent import Incumbent
from regret_milp.reductions.canonical import canonical_graph
from regret_milp.reductions.classes import Classes
from regret_milp.reductions.exchanges import (
    FORBIDDEN,
    FREE,
    IN,
    OUT,
    REQUIRED,
    fix_edges,
    probe,
    unsorted,
)
from regret_milp.run import Run
from regret_milp.trees.worst_case import cheapest_tree_at_any_cost, worst_case


def keeps(state, chosen):
    return not (state[chosen] <= OUT).any() and not (state[~chosen] >= IN).any()


def random_fixings(graph, rng, share):
    chosen = graph.mask(cheapest_tree_at_any_cost(graph, rng.random(graph.arcs)))
    return np.where(chosen, REQUIRED, FORBIDDEN) * (rng.random(graph.arcs) < share)


@pytest.mark.parametrize("make", [random_instance, extreme_instance])
def test_every_best_tree_keeps_what_is_fixed(make):
    fixed = probed = 0
    for seed in range(400):
        instance = make(seed, "undirected", (3, 5))
        graph = canonical_graph(instance)
        state = random_fixings(graph, np.random.default_rng(seed), 0.2 * (seed % 2))
        trees = [(np.isin(graph.origin, [*t]), r) for t, r in exact_regrets(instance).items()]
        trees = [(chosen, regret) for chosen, regret in trees if keeps(state, chosen)]
        sortings, least = unsorted(graph.arcs), min(regret for _, regret in trees)
        while count := fix_edges(graph, state, sortings):
            fixed += count
        for edge in range(graph.arcs):
            probed += state[edge] == FREE and probe(graph, state, edge, sortings)
        assert all(keeps(state, chosen) for chosen, regret in trees if regret == least), seed
    assert fixed > 1000 and probed > 10


def test_a_tree_gains_the_sum_of_what_it_gains_in_each_class_and_no_more_than_foretold():
    split = 0
    for seed in range(300):
        rng = np.random.default_rng(seed)
        tied, road = random_instance(seed, "undirected", (8, 14)), ("undirected_road", 50, seed)
        graph = canonical_graph(tied if seed % 2 else rm.generate(*road))
        state, sortings = random_fixings(graph, rng, 0.6 * rng.random()), unsorted(graph.arcs)
        fix_edges(graph, state, sortings)
        classes = Classes(graph, state)
        chosen, regret = (
            classes.chosen.copy(),
            worst_case(graph, classes.chosen.nonzero()[0]).regret,
        )
        split += len(classes.sizes) > 1
        for index, most_gain in enumerate(classes.most_gains):
            small, rules, start = classes.problem(index)
            tree = cheapest_allowed_tree(
                small, rng.random(small.arcs), rules.allowed, rules.required
            )
            gain = worst_case(small, start).regret - worst_case(small, tree).regret
            assert gain <= most_gain + 1e-9, seed
            own = small.origin >= 0
            chosen[small.origin[own]], regret = small.mask(tree)[own], regret - gain
        assert keeps(state, chosen) and chosen.sum() == graph.nodes - 1, seed
        assert worst_case(graph, chosen.nonzero()[0]).regret == pytest.approx(regret), seed
    assert split > 50


@pytest.mark.parametrize("most_free", [0, 40])
@pytest.mark.parametrize("family", ["undirected_plane50", "undirected_road", "undirected_grid"])
def test_the_optimum_is_that_of_the_lp_alone(family, most_free, monkeypatch):
    monkeypatch.setattr(fixing, "_MOST_FREE_TO_BRANCH", most_free)
    for seed in range(8):
        graph = canonical_graph(rm.generate(family, 36 if "grid" in family else 90, seed))
        fixed, alone = Incumbent(graph, Run()), Incumbent(graph, Run())
        for incumbent, solve in ((fixed, method._solve), (alone, method._solve_by_lp)):
            incumbent.start_at_midpoint()
            solve(incumbent)
        assert fixed.closed and fixed.regret == pytest.approx(alone.regret, rel=1e-6), seed


def test_huge_weights_beside_small_ones(monkeypatch):
    monkeypatch.setattr("regret_milp.reductions.parts._FEW_ARCS", 0)
    for seed in range(400):
        monkeypatch.setattr(fixing, "_MOST_FREE_TO_BRANCH", 40 * (seed % 2))
        instance = extreme_instance(seed // 2, "undirected", (4, 5))
        solution, least = rm.solve(instance), float(min(exact_regrets(instance).values()))
        assert solution.status == "optimal", seed
        assert solution.lower_bound / (1 + 1e-9) <= least <= solution.regret <= least * (1 + 1e-6)
