"""Weights of very different sizes, against enumeration in exact fractions."""

from dataclasses import replace

import numpy as np
import pytest
from small import exact_regrets, extreme_instance, random_instance

import regret_milp as rm
from regret_milp.exact.branch_and_cut import method as branch_and_cut
from regret_milp.methods import METHODS


def cases(count, first=0):
    """Without the few that have too many trees to score every pair."""
    for seed in range(first, first + count):
        instance = extreme_instance(seed)
        if len(instance.lower) <= 13:
            yield seed, instance, exact_regrets(instance)


def assert_right(solution, regrets, least, note):
    own = regrets[frozenset(solution.arcs)]
    assert solution.regret == pytest.approx(float(own), rel=1e-9, abs=0), note
    assert solution.lower_bound <= least * (1 + 1e-9), note
    if METHODS[solution.method].exact:
        assert solution.status == "optimal" and own <= least * (1 + 1.01e-6), note


def test_every_tree_is_scored_exactly():
    for seed, instance, regrets in cases(300):
        for tree, regret in list(regrets.items())[:10]:
            found = rm.max_regret(instance, [instance.edge(arc) for arc in tree]).regret
            assert found == pytest.approx(float(regret), rel=1e-9, abs=0), seed


@pytest.mark.parametrize("method", METHODS)
def test_every_method_is_right(method):
    count = {"branch-and-cut": 1500, "conde": 300, "midpoint": 600}.get(method, 60)
    for seed, instance, regrets in cases(count):
        solution = rm.solve(instance, method, threads=1)
        assert_right(solution, regrets, min(regrets.values()), seed)
        if method == "midpoint":
            assert solution.regret <= 2 * min(regrets.values()) * (1 + 1e-9), seed


@pytest.mark.parametrize("method", ["branch-and-cut", "conde", "LP alone"])
def test_a_forbidden_arc_may_leave_a_poor_first_scale(method, monkeypatch):
    if method == "LP alone":
        monkeypatch.setattr(branch_and_cut, "quick_search", lambda b: b.incumbent.rules.allowed)
    for seed, instance, regrets in cases(300, first=2000):
        arc = min(rm.solve(instance, "midpoint").arcs)
        if allowed := [regret for tree, regret in regrets.items() if arc not in tree]:
            rules = rm.Constraints(forbidden=[instance.edge(arc)])
            name = method.replace("LP alone", "branch-and-cut")
            assert_right(rm.solve(instance, name, constraints=rules), regrets, min(allowed), seed)


@pytest.mark.parametrize("kind", ["rooted", "free", "undirected"])
def test_huge_weights_that_all_good_trees_share_leave_a_larger_optimum_alone(kind):
    for seed in range(12):
        instance = random_instance(seed, kind, (25, 25))
        ends = (np.array([instance.lower, instance.upper]) * 8).round()
        plain = replace(instance, lower=ends[0], upper=ends[1], sense="min")
        # A dear way out to a pair of new nodes, a cheap way round it, and arcs that mean "none".
        extra = [
            (0, 25, 1e18, 1e18),
            (25, 26, -1e30, -1e30),
            (1, 26, 1e12, 1e12),
            (2, 3, 1e40, 1e99),
        ]
        rows = [(*plain.edge(arc)[:2], *(ends[:, arc] + 1e15)) for arc in range(ends.shape[1])]
        if kind == "undirected":
            extra[2] = (25, 26, 1e12, 1e12)
        options = {"sense": "min", "directed": plain.directed, "root": plain.root}
        solution = rm.solve(rm.Instance.from_edges(rows + extra, **options), threads=1)
        assert solution.status == "optimal", seed
        assert solution.regret == rm.solve(plain, threads=1).regret, seed
