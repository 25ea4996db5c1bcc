"""Every exact method against brute force, and the default against the plain MILP."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from small import least_regret, random_instance

import regret_milp as rm
from regret_milp.exact.branch_and_cut import method as branch_and_cut
from regret_milp.exact.branch_and_cut import (
    nodes,
    quick_search,
    root,
    search,
)
from regret_milp.exact.branch_and_cut.root import FAMILIES
from regret_milp.methods import METHODS

EXACT = [name for name, method in METHODS.items() if method.exact]
CASES = [
    case
    for name in ("traps", "mmrbipy", "extremes")
    for case in json.loads((Path(__file__).parents[1] / "cases" / f"{name}.json").read_text())
]


def assert_optimal(solution, regret, note=None, rounding=1e-12):
    assert solution.status == "optimal", note
    assert solution.regret == pytest.approx(regret, rel=1e-6, abs=rounding), note
    assert solution.regret == rm.max_regret(solution.instance, solution.edges).regret, note
    assert solution.lower_bound <= regret * (1 + 1e-9) + rounding, note
    assert solution.gap <= 1e-6, note


def skip_small_parts(monkeypatch):
    monkeypatch.setattr("regret_milp.reductions.parts._FEW_ARCS", 0)
    monkeypatch.setattr("regret_milp.exact.branch_and_cut.small_parts._MOST_NODES", 0)


def skip_the_quick_search(monkeypatch):
    """It would leave the LP no small digraph to solve."""
    skip_small_parts(monkeypatch)
    monkeypatch.setattr(branch_and_cut, "solve_by_fixing", lambda whole, solve: solve(whole))
    monkeypatch.setattr(
        branch_and_cut, "quick_search", lambda bounder: bounder.incumbent.rules.allowed
    )


@pytest.fixture(params=[*EXACT, "no small parts", "LP alone", "LP after one split"])
def method(request, monkeypatch):
    if request.param == "no small parts":
        skip_small_parts(monkeypatch)
    if request.param == "LP alone":
        skip_the_quick_search(monkeypatch)
    if request.param == "LP after one split":
        skip_small_parts(monkeypatch)
        monkeypatch.setattr(quick_search, "_STEPS_A_PHASE", 1)
        monkeypatch.setattr(quick_search, "_DEPTH", 2)
    return request.param if request.param in EXACT else "branch-and-cut"


def test_random_small_instances(method):
    for seed in range({"branch-and-cut": 3000, "conde": 1000, "enumerate": 600}.get(method, 200)):
        instance = random_instance(seed)
        assert_optimal(rm.solve(instance, method, threads=1), least_regret(instance), seed)


def test_recorded_cases(method, tmp_path):
    for case in CASES:
        path = tmp_path / "case.json"
        path.write_text(json.dumps(case["instance"]))
        instance = rm.read_instance(path)
        if case["regret"] is None:
            with pytest.raises(ValueError, match="cannot be reached"):
                rm.solve(instance, method)
        elif method not in ("enumerate", "benders") or len(instance.labels) <= 6:
            assert_optimal(rm.solve(instance, method, threads=1), case["regret"], case["name"], 0)


@pytest.mark.parametrize("change", ["tiny", "huge", "shifted", "never use"])
def test_units_and_outliers(method, change):
    for seed in range(90 if method == "branch-and-cut" else 12):
        instance = random_instance(seed, nodes=(3, 5))
        # On a grid that adding 1e9 does not disturb.
        lower, upper = (instance.lower * 1024).round(), (instance.upper * 1024).round()
        instance = replace(instance, lower=lower / 1024, upper=upper / 1024)
        factor = {"tiny": 1e-9, "huge": 1e12}.get(change, 1)
        shift = 1e9 * (change == "shifted")
        lower, upper = instance.lower * factor + shift, instance.upper * factor + shift
        if change == "never use":
            arc = seed % len(lower)
            lower[arc], upper[arc] = (0, 1e12) if instance.sense == "min" else (-1e12, 0)
            instance = replace(instance, lower=lower, upper=upper)
        solution = rm.solve(replace(instance, lower=lower, upper=upper), method, threads=1)
        assert_optimal(solution, least_regret(instance) * factor, seed, rounding=1e-12 * factor)


@pytest.mark.parametrize("name", FAMILIES)
def test_each_family_of_cuts_alone_is_exact(name, monkeypatch):
    family, uses = FAMILIES[name], []
    watched = family._replace(solve=lambda *given: uses.append(1) or family.solve(*given))
    skip_the_quick_search(monkeypatch)
    monkeypatch.setattr(root, "FAMILIES", {"first": watched} | FAMILIES)
    for seed in range(400):
        instance = random_instance(seed, nodes=(3, 5))
        assert_optimal(rm.solve(instance, threads=1), least_regret(instance), seed)
    assert len(uses) > 20


@pytest.mark.parametrize(
    "family",
    ["uniform", "plane15", "plane50", "var_tree", "var_dense", "var_spatial"]
    + [f"undirected_{kind}" for kind in ("uniform", "plane15", "plane50", "unit")],
)
def test_the_default_agrees_with_the_plain_milp_where_it_must_branch(family, monkeypatch):
    instances = [rm.generate(family, 10, seed) for seed in range(6)]
    with monkeypatch.context() as patch:  # with few cuts, so that even small instances branch
        skip_the_quick_search(patch)
        patch.setattr(root, "settle_root", lambda _, __, bound: bound)
        patch.setattr(root, "GLANCE", root.GLANCE._replace(violation=1e9))
        patch.setattr(root, "FAMILIES", {name: FAMILIES[name] for name in ("order", "greedy")})
        patch.setattr(nodes, "NODE_EFFORT", nodes.NODE_EFFORT._replace(violation=1e9))
        branched = max(map(rm.solve, instances), key=lambda solution: solution.nodes)
    assert branched.nodes > 2
    regret = rm.solve(branched.instance, "milp-plain", threads=1).regret
    assert_optimal(branched, regret)
    assert_optimal(rm.solve(branched.instance), regret)


@pytest.mark.parametrize("family", ["plane15", "plane50", "var_dense", "var_spatial"])
def test_all_three_relaxations_agree_on_larger_instances(family, monkeypatch):
    for seed in range(6):
        instance = rm.generate(family, 26, seed)
        regret = rm.solve(instance, threads=1).regret
        for name in ("block", "order"):
            with monkeypatch.context() as patch:
                skip_the_quick_search(patch)
                patch.setattr(root, "FAMILIES", {name: FAMILIES[name]._replace(suits=bool)})
                patch.setattr(root, "_hedges_on_direction", lambda _: False)
                assert_optimal(rm.solve(instance, threads=1), regret, seed)


@pytest.mark.parametrize(
    ("name", "regret"),
    [
        ("uniform-500-1", 269.72464332),
        ("plane15-100-1", 19.95412618),
        ("var_dense-100-1", 0.92425750),
        ("var_spatial-50-1", 0.34207241),
        ("undirected_uniform-500-1", 299.52869802),
        ("undirected_plane50-200-1", 86.61138922),
        ("undirected_unit-50-1", 30),
        ("undirected_layers-100-1", 49),
    ],
)
def test_optima_that_another_solver_found(name, regret, monkeypatch):
    """With threads from the first node on, and with waiting nodes out of room."""
    monkeypatch.setattr(search, "_SECONDS_ALONE", 0.0)
    monkeypatch.setattr(search, "_WAITING_BYTES", 1e4)
    solution = rm.solve(rm.load_instance(name), threads=3)
    assert_optimal(solution, regret, rounding=1e-8)


@pytest.mark.parametrize("quick", [True, False])
def test_a_gap_of_zero_is_reached(quick, monkeypatch):
    if not quick:
        skip_the_quick_search(monkeypatch)
    for seed in range(10):
        solution = rm.solve(rm.generate("plane50", 25, seed), gap=0, threads=1)
        assert solution.status == "optimal"
        assert np.isclose(solution.lower_bound, solution.regret, rtol=1e-9)
