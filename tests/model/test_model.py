"""A model gives the instance's answer, honours what users add, and refuses what it cannot."""

import pickle
from dataclasses import replace

import numpy as np
import pyomo.environ as pyo
import pytest
from small import all_regrets, least_regret, random_instance

import regret_milp as rm
from regret_milp.methods import method_names

UNITS = [(1, 0), (1e-9, 0), (1e12, 0), (1, 2.0**30)]


def in_units(instance, factor, shift):
    lower, upper = (side * factor + shift for side in (instance.lower, instance.upper))
    return replace(instance, lower=lower, upper=upper)


def solved_by_pyomo(model):
    pyo.assert_optimal_termination(pyo.SolverFactory("appsi_highs").solve(model))
    return pyo.value(model.regret)


@pytest.fixture
def model():
    return rm.build_model(rm.generate("plane50", 5))


def test_pyomo_alone_finds_the_least_regret():
    for seed in range(18):
        instance = random_instance(seed, nodes=(2, 5))
        value = solved_by_pyomo(rm.build_model(instance))
        assert value == pytest.approx(least_regret(instance), rel=2e-4, abs=1e-6), seed


@pytest.mark.parametrize(("factor", "shift"), UNITS)
@pytest.mark.parametrize("own_variable", [False, True])
def test_a_budget_in_the_users_units_matches_brute_force(factor, shift, own_variable):
    binding = 0
    for seed in range(6):
        plain = random_instance(seed, nodes=(4, 5))
        trees, regrets = all_regrets(plain)
        spent = trees @ plain.lower[::-1]
        levels = np.unique(spent.round(4))
        level = levels[len(levels) // 3] + 1e-3
        instance = in_units(plain, factor, shift)
        model = rm.build_model(instance)
        prices = instance.lower[::-1].tolist()
        cost = sum(price * x for price, x in zip(prices, model.x.values(), strict=True))
        if own_variable:
            model.cost = pyo.Var()
            model.link = pyo.Constraint(expr=model.cost == cost)
        budget = level * factor + shift * (len(plain.labels) - 1)
        model.budget = pyo.Constraint(expr=(model.cost if own_variable else cost) <= budget)
        solution = rm.solve(model, threads=1)
        expected = regrets[spent <= level].min()
        binding += expected > regrets.min()
        assert solution.status == "optimal", seed
        assert solution.regret / factor == pytest.approx(expected, rel=1e-6, abs=1e-5), seed
        assert {edge for edge in model.x if model.x[edge].value} == set(solution.edges)
        assert pyo.value(model.regret) / factor == pytest.approx(expected, abs=1e-5)
        if own_variable:
            assert model.cost.value == pytest.approx(pyo.value(cost), abs=1e-4 * factor)
    assert binding >= 3


@pytest.mark.parametrize("method", method_names(exact=True))
def test_own_binaries_limit_the_number_of_hubs_beside_a_huge_interval(method):
    for seed in range(1, 4):
        instance = rm.generate("uniform", 5, seed)
        instance = replace(instance, upper=np.append(1e12, instance.upper[1:]))
        model = rm.build_model(instance)
        model.hub = pyo.Var(model.nodes, domain=pyo.Binary)
        model.link = pyo.Constraint(model.arcs, rule=lambda m, i, j: m.x[i, j] <= m.hub[i])
        model.few = pyo.Constraint(expr=sum(model.hub.values()) <= 2)
        solution = rm.solve(model, method, threads=1)
        trees, regrets = all_regrets(instance)
        hubs = (trees @ (instance.source[:, None] == np.arange(5)) > 0).sum(axis=1)
        assert solution.status == "optimal"
        assert solution.regret == pytest.approx(regrets[hubs <= 2].min())
        assert all(model.hub[source].value == 1 for source, _ in solution.edges)


def test_a_bound_on_the_flow_limits_the_size_of_branches(model):
    for flow in model.spanning.flow.values():
        flow.setub(1)
    assert {source for source, _ in rm.solve(model).edges} == {0}
    assert model.spanning.flow[0, 1].value == pytest.approx(1)


def test_fixing_bounds_and_mutable_parameters_are_read_at_each_solve(model):
    free = rm.solve(model)
    edge = next(edge for edge in free.edges if edge[0] != 0)
    model.most = pyo.Param(initialize=0, mutable=True)
    model.rules = pyo.Block()
    model.rules.one = pyo.Constraint(expr=model.x[edge] <= model.most)
    without = rm.solve(model).regret
    assert without > free.regret
    model.most = 1
    assert rm.solve(model).regret == free.regret
    model.x[edge].setub(0)
    assert rm.solve(model).regret == without
    model.x[edge].setub(1)
    model.x[edge].fix(0)
    assert rm.solve(model).regret == without
    model.x[1, 0].fix(1)  # into the root
    with pytest.raises(ValueError, match="no spanning tree meets"):
        rm.solve(model)


def test_edges_take_tuple_labels_in_either_order_and_a_free_root_can_be_chosen():
    a, b, c = (0, 0), (0, 1), "c"
    edges = [(a, b, 1, 2), (b, c, 1, 2), (c, a, 3, 4)]
    model = rm.build_model(rm.Instance.from_edges(edges, sense="min", directed=False))
    assert model.x[a, c] is model.x[c, a]
    model = rm.build_model(rm.Instance.from_edges(edges, sense="min"))
    model.is_root[c].fix(1)
    solution = rm.solve(model)
    assert (solution.root, solution.regret) == (c, 3) and solved_by_pyomo(model) == 3


@pytest.mark.parametrize("built", [False, True])
@pytest.mark.parametrize("copy", [lambda m: m.clone(), lambda m: pickle.loads(pickle.dumps(m))])
def test_a_copy_is_a_model_of_its_own(model, built, copy):
    free = rm.solve(model)
    if built:
        solved_by_pyomo(model)
    twin = copy(model)
    twin.x[free.edges[-1]].fix(0)
    assert rm.solve(twin).regret == pytest.approx(solved_by_pyomo(twin), rel=2e-4)
    assert rm.solve(twin).regret > rm.solve(model).regret == free.regret


CHANGES = {
    "rewards regret": lambda m: m.regret.set_value(m.x[0, 1] - m.regret.expr),
    "not regret, other": lambda m: m.add_component("other", pyo.Objective(expr=m.x[0, 1])),
    "objective regret is not linear": lambda m: m.regret.set_value(m.x[0, 1] * m.x[0, 2]),
    "model.spanning was changed": lambda m: m.spanning.one_parent[1].deactivate(),
    "model.worst_case was changed": lambda m: m.worst_case.deactivate(),
    "worst_case was restricted": lambda m: m.worst_case.parent_price[1].fix(0),
    "rival_cost was restricted": lambda m: m.rival_cost.setub(1),
    "removed or replaced": lambda m: m.del_component("spanning"),
    "no longer an integer": lambda m: setattr(m.x[0, 1], "domain", pyo.UnitInterval),
    "uses rival_cost": lambda m: m.add_component("c", pyo.Constraint(expr=m.rival_cost <= 1)),
    "c is not linear": lambda m: m.add_component("c", pyo.Constraint(expr=m.x[0, 1] ** 2 <= 0)),
    "SOSConstraint": lambda m: m.add_component("s", pyo.SOSConstraint(var=m.x, sos=1)),
}


@pytest.mark.parametrize("message", CHANGES)
def test_other_changes_are_refused(model, message):
    CHANGES[message](model)
    with pytest.raises(ValueError, match=message):
        rm.solve(model)


def test_a_model_too_large_for_its_dual_still_takes_the_fast_path():
    model = rm.build_model(rm.generate("uniform", 110))
    model.x[0, 1].fix(1)
    assert (0, 1) in rm.solve(model, gap=0.2).edges
    for _ in range(2):  # a failed build must not leave half a block behind
        with pytest.raises(ValueError, match="lack of memory"):
            model.worst_case.nconstraints()
