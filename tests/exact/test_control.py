"""Limits, progress, interruption and repeatability of the default method."""

import _thread
import itertools
import threading

import pytest

import regret_milp as rm


@pytest.fixture(scope="module")
def hard():
    return rm.generate("plane15", 300, 1)


def assert_valid_but_open(solution, instance):
    assert solution.regret == rm.max_regret(instance, solution.edges).regret
    assert rm.solve(instance, "midpoint").regret / 2 <= solution.lower_bound < 35.7701
    assert solution.gap == pytest.approx(1 - solution.lower_bound / solution.regret)


@pytest.mark.parametrize("seconds", [0, 0.5])
def test_a_time_limit_leaves_a_tree_and_a_valid_bound(hard, seconds):
    solution = rm.solve(hard, time_limit=seconds)
    assert solution.status == "time_limit"
    assert_valid_but_open(solution, hard)


def test_ctrl_c_leaves_a_tree_and_a_valid_bound(hard):
    timer = threading.Timer(0.3, _thread.interrupt_main)
    solution = rm.solve(hard, progress=lambda _: timer.ident or timer.start())
    assert solution.status == "interrupted"
    assert_valid_but_open(solution, hard)


def test_a_wide_gap_stops_early_and_progress_only_improves(hard):
    seen = []
    solution = rm.solve(hard, gap=0.25, progress=seen.append)
    assert solution.status == "optimal" and 1e-3 < solution.gap <= 0.25
    assert_valid_but_open(solution, hard)
    assert seen[-1][1:3] == (solution.regret, solution.lower_bound)
    for before, after in itertools.pairwise(seen):
        assert after.regret <= before.regret and after.lower_bound >= before.lower_bound


def test_one_thread_gives_the_same_tree_among_many_ties():
    instance = rm.generate("undirected_unit", 40, 2)
    first, second = (rm.solve(instance, threads=1) for _ in range(2))
    assert (first.edges, first.nodes) == (second.edges, second.nodes)


def test_solves_can_run_side_by_side():
    instances, regrets = [rm.generate("plane50", 25, seed) for seed in range(4)], {}
    threads = [
        threading.Thread(target=lambda i=instance: regrets.update({i: rm.solve(i).regret}))
        for instance in instances
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert regrets == {instance: rm.solve(instance).regret for instance in instances}


@pytest.mark.parametrize(
    "option", [{"time_limit": -1}, {"time_limit": float("nan")}, {"gap": 1}, {"threads": 0}]
)
def test_a_bad_option_is_named(hard, option):
    with pytest.raises(ValueError, match=next(iter(option))):
        rm.solve(hard, **option)
