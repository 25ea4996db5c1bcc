"""Heuristics under side constraints, against enumeration."""

import numpy as np
import pytest
from small import all_regrets, random_instance

import regret_milp as rm
from regret_milp.constraints import broken_rule
from regret_milp.heuristics import turns
from regret_milp.methods import method_names


@pytest.fixture(autouse=True)
def brief(monkeypatch):
    monkeypatch.setattr(turns, "_SECONDS_PER_NODE", np.inf)
    monkeypatch.setattr(turns, "_WORK_PER_NODE", 4000)
    monkeypatch.setattr("regret_milp.heuristics.ruled.start._EFFORTS", (0.5, 2.5))
    monkeypatch.setattr("regret_milp.heuristics.scenarios.SCENARIOS", 20)


def random_rules(instance, rng):
    edges = [instance.edge(arc) for arc in rng.permutation(len(instance.lower))]
    rules = {"forced": edges[:1], "forbidden": edges[1:3], "max_degree": 2}
    if instance.directed or instance.root is not None:
        rules |= {"max_depth": 2, "max_subtree": 2, "max_children": 2}
    return rm.Constraints(**{str(name): rules[name] for name in rng.choice(list(rules), 2)})


@pytest.mark.parametrize("method", method_names(exact=False))
def test_a_tree_that_keeps_the_rules_wherever_there_is_one(method):
    solved = best = refused = 0
    for seed in range(45):
        instance = random_instance(seed, nodes=(3, 5))
        rules = random_rules(instance, np.random.default_rng(seed))
        trees, regrets = all_regrets(instance)
        kept = [not broken_rule(instance, rules, tree.nonzero()[0].tolist()) for tree in trees]
        if not any(kept):
            with pytest.raises(rm.NoTreeError):
                rm.solve(instance, method, constraints=rules)
            refused += 1
            continue
        solution = rm.solve(instance, method, constraints=rules)
        assert not broken_rule(instance, rules, solution.arcs), seed
        assert solution.lower_bound - 1e-9 <= regrets[kept].min() <= solution.regret + 1e-9, seed
        solved, best = solved + 1, best + (solution.regret <= regrets[kept].min() + 1e-9)
    assert solved > 20 and refused > 2
    assert best == solved or method not in ("tabu", "annealing")


def test_a_heuristic_that_finds_no_tree_does_not_claim_that_there_is_none():
    with pytest.raises(rm.NoTreeError, match="by midpoint") as raised:
        rm.solve(rm.generate("uniform", 6), "midpoint", constraints=rm.Constraints(max_degree=1))
    assert not raised.value.proved


@pytest.mark.parametrize("family", ["plane15", "var_dense", "undirected_plane50"])
def test_annealing_finds_the_best_path(family, monkeypatch):
    monkeypatch.setattr(turns, "_WORK_PER_NODE", 50_000)
    instance, rules = rm.generate(family, 12), rm.Constraints(max_degree=2)
    least = rm.solve(instance, constraints=rules).regret
    assert rm.solve(instance, "annealing", constraints=rules).regret == pytest.approx(least)
