"""The loss bound and the arcs' support, against enumeration and against known networks."""

from itertools import product

import networkx as nx
import numpy as np
import pytest

import regret_milp as rm
from estimators import MODELS, VarNetwork
from regret_milp.analysis.loss import assess

NETWORK = VarNetwork.random(4, radius=0.4, seed=3)


def trees(directed, root=None):
    for parents in product(range(4), repeat=4):
        arcs = [(parent, child) for child, parent in enumerate(parents) if parent != child]
        is_tree = len(arcs) == 3 and nx.is_tree(nx.MultiGraph(arcs)) and len({*sum(arcs, ())}) == 4
        top = root if directed else 0
        if is_tree and (top is None or parents[top] == top):
            yield arcs


def weight(matrices, arcs):
    return matrices[(..., *zip(*arcs, strict=True))].sum(axis=-1, dtype=float)


@pytest.mark.parametrize("options", [{}, {"root": 2}, {"iid": True}])
def test_the_bounds_and_the_support_are_those_of_enumeration(options):
    fit = rm.fit(NETWORK.sample(3000, seed=0), **options)
    trust = assess(fit.intervals, fit.solution, fit.point_solution, seed=5)
    drawn = fit.intervals.scenarios.draw(200, np.random.default_rng(5))
    scenarios, directed = drawn.reshape(200, 4, 4), fit.instance.directed
    every = list(trees(directed, options.get("root")))
    weights = np.array([weight(scenarios, arcs) for arcs in every])
    for bound, solution in zip(trust[:2], (fit.solution, fit.point_solution), strict=True):
        losses = np.sort(weights.max(axis=0) - weight(scenarios, solution.edges))
        assert bound == pytest.approx(min(losses[190], solution.regret), abs=1e-7)
    support = np.zeros((4, 4))
    for best in weights.argmax(axis=0):
        support[tuple(zip(*every[best], strict=True))] += 1 / 200
    assert trust.support == pytest.approx(support if directed else support + support.T, abs=0.011)


def test_reading_the_edges_by_turns_changes_no_scenario(monkeypatch):
    data = np.random.default_rng(0).normal(size=(500, 40))
    fit = rm.fit(data, iid=True, method="midpoint")
    monkeypatch.setattr("regret_milp.analysis.loss.FIRST_EDGES_A_NODE", 1)
    by_turns = rm.fit(data, iid=True, method="midpoint")
    assert by_turns.loss_bound == pytest.approx(fit.loss_bound)
    assert (by_turns.support == fit.support).all()


def test_the_bound_holds_and_is_far_below_the_regret():
    held, shares, every = 0, [], list(trees(directed=True))
    for seed in range(60):
        network = VarNetwork.random(4, radius=0.5, seed=seed)
        fit, truth = rm.fit(network.sample(400, seed=seed), order=1), network.directed_information()
        bound = assess(fit.intervals, fit.solution, fit.point_solution, seed).loss_bound
        best = max(weight(truth, arcs) for arcs in every)
        held += best - weight(truth, fit.solution.edges) <= bound + 1e-12
        shares.append(bound / max(fit.solution.regret, 1e-12))
    assert held >= 57 and np.mean(shares) < 0.4


@pytest.mark.parametrize("model", MODELS)
def test_every_model_supports_a_plain_link(model):
    random = np.random.default_rng(0)
    data = random.normal(size=(800, 3))
    data[1:, 1] += data[:-1, 0]
    forms = {"symbols": data > 0, "counts": random.poisson(np.exp(data / 2 + 1))}
    fit = rm.fit(forms.get(MODELS[model].takes, data), model=model, order=1)
    trust = assess(fit.intervals, fit.solution, fit.point_solution, seed=0)
    assert trust.support[0, 1] > 0.95 and trust.support.sum() == pytest.approx(2)
    assert 0 < trust.loss_bound < fit.weight / 2


def test_tables_with_too_few_rows_promise_nothing():
    random = np.random.default_rng(1)
    fit = rm.fit(random.integers(8, size=(400, 3)), order=2)
    trust = assess(fit.intervals, fit.solution, fit.point_solution, seed=0)
    assert trust.point_loss_bound > np.log(8) and trust.support.max() < 0.7


def test_a_tree_gets_no_credit_for_a_drift_that_the_record_has_not_shown():
    """The robust tree often takes the arc back from the slow target, for its high upper end."""
    network, random = VarNetwork([[0.3, 0], [0.8, 0.998]]), np.random.default_rng(2)
    backward = 0
    for _ in range(20):
        data = network.sample(5000, seed=random) + [0, 3] * random.normal(size=(5000, 2))
        fit = rm.fit(data, order=1)
        if fit.solution.edges == [(1, 0)]:
            backward += 1
            assert fit.loss_bound > fit.intervals.estimate[0, 1] - fit.intervals.estimate[1, 0]
    assert backward >= 5
