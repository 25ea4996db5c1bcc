"""Added costs and caps on the regret, against brute force."""

import numpy as np
import pyomo.environ as pyo
import pytest
from small import all_regrets, random_instance

import regret_milp as rm
from regret_milp.methods import DEFAULT_METHOD, method_names


def priced(seed):
    """A model, a cost on its arcs and hubs, and every tree's regret and cost."""
    instance, rng = random_instance(seed, nodes=(4, 5)), np.random.default_rng(seed)
    trees, regrets = all_regrets(instance)
    prices, model = rng.normal(seed % 2, 1, len(instance.lower)), rm.build_model(instance)
    cost = sum(price * x for price, x in zip(prices.tolist(), model.x.values(), strict=True)) + 3
    costs = trees @ prices + 3
    if seed % 4 == 1:  # a charge for each node that is the source of an arc
        model.hub = pyo.Var(model.nodes, domain=pyo.Binary)
        model.link = pyo.Constraint(model.arcs, rule=lambda m, *arc: m.x[arc] <= m.hub[arc[0]])
        cost += 0.7 * sum(model.hub.values())
        costs += 0.7 * (trees @ (instance.source[:, None] == np.arange(5)) > 0).sum(axis=1)
    elif seed % 4 == 2:
        model.total = pyo.Var()
        model.link = pyo.Constraint(expr=model.total == cost)
        cost = model.total
    model.x[instance.edge(len(prices) - 1)].fix(trees[0, -1]) if seed % 5 == 0 else None
    kept = (trees[:, -1] == trees[0, -1]) | (seed % 5 > 0)
    return model, cost, regrets[kept], costs[kept]


def assert_reports(solution, goal, best, seed):
    assert solution.status == "optimal", seed
    assert solution.objective == pytest.approx(best, abs=1e-5), seed
    assert solution.objective == pytest.approx(pyo.value(goal), abs=1e-9), seed
    assert solution.regret == rm.max_regret(solution.instance, solution.edges).regret
    assert best - 1e-4 <= solution.lower_bound <= best + 1e-7, seed


@pytest.mark.parametrize("method", method_names(exact=True))
def test_a_cost_added_to_the_regret(method):
    for seed in range(100 if method == DEFAULT_METHOD else 12):
        (model, cost, regrets, costs), weight = priced(seed), (1, 2.5, 0.01)[seed % 7 % 3]
        model.regret.set_value(weight * model.regret.expr + cost)
        solution = rm.solve(model, method, threads=1)
        assert_reports(solution, model.regret, (weight * regrets + costs).min(), seed)


@pytest.mark.parametrize("weight", [0, 0.5])
@pytest.mark.parametrize("method", [DEFAULT_METHOD, "milp-plain"])
def test_a_cost_under_a_cap_on_the_regret(method, weight):
    binding = 0
    for seed in range(40 if method == DEFAULT_METHOD else 6):
        model, cost, regrets, costs = priced(seed)
        cap = np.sort(regrets)[len(regrets) // 5 * (seed % 2)]  # which some tree has exactly
        model.regret.deactivate()
        model.cap = pyo.Constraint(expr=model.regret.expr <= cap)
        model.goal = pyo.Objective(expr=cost + weight * model.regret.expr)
        values = weight * regrets + costs
        best = values[regrets <= cap + 1e-9].min()
        assert_reports(rm.solve(model, method, threads=1), model.goal, best, seed)
        binding += best > values.min()
    assert binding >= 2


def test_a_cap_that_no_tree_meets_is_told_from_one_that_changes_nothing():
    model = rm.build_model(instance := rm.generate("plane50", 8))
    least = rm.solve(instance).regret
    model.most = pyo.Param(initialize=2 * least, mutable=True)
    model.cap = pyo.Constraint(expr=model.regret <= model.most)
    solution = rm.solve(model)
    assert (solution.regret, solution.objective) == (pytest.approx(least), None)
    model.most = 0.99 * least
    with pytest.raises(rm.NoTreeError, match="cap on the regret") as raised:
        rm.solve(model)
    assert raised.value.proved


def test_an_objective_with_no_least_value_is_refused():
    model = rm.build_model(rm.generate("plane50", 5))
    model.gain = pyo.Var()
    model.link = pyo.Constraint(expr=model.gain >= model.x[0, 1])
    model.regret.set_value(model.regret.expr - model.gain)
    with pytest.raises(ValueError, match="no least value"):
        rm.solve(model)


def test_a_result_with_an_objective_is_saved_and_printed(tmp_path):
    model = rm.build_model(rm.generate("plane50", 6))
    model.regret.set_value(model.regret.expr - 100 * model.x[0, 1])
    solution = rm.solve(model)
    solution.save(tmp_path / "result.json")
    assert rm.load_result(tmp_path / "result.json").objective == solution.objective < 0
    assert "objective" in str(solution) and solution.gap < 1e-6
