"""What every heuristic promises, and how close the searches come to the optimum."""

import signal
from dataclasses import replace

import numpy as np
import pytest
from small import all_regrets, random_instance

import regret_milp as rm
from regret_milp.heuristics import turns
from regret_milp.heuristics.scenarios import sampled_trees
from regret_milp.reductions.canonical import canonical_graph
from regret_milp.testbed.families import generate

SEARCHES = ("tabu", "annealing")
HEURISTICS = ("midpoint", "pessimistic", "sampling", "local-search", *SEARCHES)


@pytest.fixture(autouse=True)
def no_clock(monkeypatch):
    """Only the count of work ends a search, so that a busy machine changes no result."""
    monkeypatch.setattr(turns, "_SECONDS_PER_NODE", np.inf)


@pytest.mark.parametrize("method", HEURISTICS)
def test_a_spanning_tree_with_its_true_regret_and_a_valid_bound(method):
    for seed in range(60):
        instance = random_instance(seed)
        trees, regrets = all_regrets(instance)
        solution, midpoint = rm.solve(instance, method), rm.solve(instance, "midpoint")
        (row,) = np.flatnonzero(trees[:, list(solution.arcs)].all(axis=1))
        assert solution.status == "feasible"
        assert solution.regret == pytest.approx(regrets[row], abs=1e-9)
        assert solution.lower_bound == pytest.approx(midpoint.regret / 2)
        assert solution.lower_bound <= regrets.min() + 1e-9
        assert method == "pessimistic" or solution.regret <= midpoint.regret
        assert method not in SEARCHES or solution.regret <= regrets.min() + 1e-9


@pytest.mark.parametrize(("sense", "sign"), [("min", 1), ("max", -1)])
def test_pessimistic_is_the_tree_of_the_worst_bounds_even_if_the_midpoint_is_better(sense, sign):
    lower, upper = np.sort(sign * np.array([[0.0, 8], [10, 9]]), axis=0)
    instance = rm.Instance("ab", [0, 0], [1, 1], lower, upper, sense=sense, directed=False)
    assert rm.solve(instance, "pessimistic").regret == 9
    assert rm.solve(instance, "midpoint").regret == 2


def test_scenarios_are_uniform():
    """A draw from [0, 4] is below one from [0, 2] a quarter of the time."""
    graph = canonical_graph(
        rm.Instance("ab", [0, 0], [1, 1], [0, 0], [4, 2], sense="min", directed=False)
    )
    trees = np.concatenate([*sampled_trees(graph, 4000, np.random.default_rng(0))])
    assert (graph.origin[trees] == 0).mean() == pytest.approx(0.25, abs=0.025)


def test_sampling_can_beat_the_midpoint():
    instance = generate("undirected_unit", 15)
    assert rm.solve(instance, "sampling").regret < rm.solve(instance, "midpoint").regret


@pytest.mark.parametrize("method", ["sampling", *SEARCHES])
def test_the_seed_decides_the_tree(method):
    instance = generate("undirected_unit", 44)
    first, again, *others = (rm.solve(instance, method, seed=seed).arcs for seed in (1, 1, 2, 3))
    assert first == again
    assert any(first != other for other in others)


@pytest.mark.parametrize(
    ("family", "nodes", "optimum"),
    [
        ("plane50", 100, 79.69408730),
        ("var_spatial", 50, 0.34207241),
        ("undirected_plane50", 200, 86.61138922),
        ("undirected_unit", 50, 30),
        ("undirected_layers", 30, 14),
    ],
)
def test_tabu_is_within_half_a_percent_of_proven_optima(family, nodes, optimum):
    assert 1 - 1e-7 <= rm.solve(generate(family, nodes), "tabu").regret / optimum <= 1.005


@pytest.mark.parametrize("family", ["plane50", "undirected_plane50"])
@pytest.mark.parametrize(("factor", "shift"), [(1e-9, 0), (1e12, 0), (1, 1e9)])
def test_units_change_nothing(family, factor, shift):
    instance = generate(family, 20)
    lower, upper = instance.lower * factor + shift, instance.upper * factor + shift
    regret = rm.solve(replace(instance, lower=lower, upper=upper), "tabu").regret
    assert regret / factor == pytest.approx(rm.solve(instance, "tabu").regret, rel=1e-6)


@pytest.mark.parametrize("method", ["sampling", "local-search", *SEARCHES])
def test_no_time_leaves_the_midpoint_tree(method):
    instance = generate("undirected_unit", 30)
    assert rm.solve(instance, method, time_limit=0).arcs == rm.solve(instance, "midpoint").arcs


@pytest.mark.parametrize("method", SEARCHES)
def test_ctrl_c_keeps_what_the_search_has_found(method):
    instance = generate("undirected_unit", 300)
    midpoint, pressed = rm.solve(instance, "midpoint").regret, []

    def press_once(progress):
        if progress.regret < midpoint and not pressed:
            pressed.append(progress.regret)
            signal.raise_signal(signal.SIGINT)

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        solution = rm.solve(instance, method, time_limit=30, progress=press_once)
    finally:
        signal.signal(signal.SIGINT, handler)
    assert solution.status == "interrupted"
    assert solution.regret <= pressed[0]
