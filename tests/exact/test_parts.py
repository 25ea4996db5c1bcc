"""Parts take turns, and the result is as if each had been solved alone."""

import threading

import numpy as np
import pytest

import regret_milp as rm
from regret_milp.exact.branch_and_cut import method, parts
from regret_milp.incumbent import Incumbent
from regret_milp.reductions.canonical import canonical_graph, canonical_tree
from regret_milp.reductions.parts import Parts
from regret_milp.run import Run

BLOCKS = [rm.generate("undirected_unit", 14, seed) for seed in range(6)]


def chained(blocks):
    """Each block's last node is the next one's first."""
    columns = [
        (b.source + 13 * k, b.target + 13 * k, b.lower, b.upper) for k, b in enumerate(blocks)
    ]
    arrays = map(np.concatenate, zip(*columns, strict=True))
    return rm.Instance(range(13 * len(blocks) + 1), *arrays, sense="min", directed=False)


@pytest.fixture(autouse=True)
def eager(monkeypatch):
    for name in ("_ALONE_SECONDS", "_TURN_SECONDS", "_LEAST_TABU_SECONDS"):
        monkeypatch.setattr(parts, name, 1e-6)
    monkeypatch.setattr(parts, "_MOST_WAITING", 3)


def started(threads):
    incumbent = Incumbent(canonical_graph(chained(BLOCKS)), Run(threads=threads))
    incumbent.start_at_midpoint()
    return incumbent


@pytest.mark.parametrize("threads", [1, 3])
def test_the_optimum_is_the_sum_of_the_parts(threads):
    solution = rm.solve(chained(BLOCKS), threads=threads)
    assert solution.status == "optimal"
    assert solution.regret == sum(rm.solve(block).regret for block in BLOCKS)


def test_a_report_between_two_batches_of_small_parts_loses_no_tree(monkeypatch):
    monkeypatch.setattr(parts, "_REPORT_SECONDS", 0)
    instance = rm.generate("uniform", 15, 1)
    solution = rm.solve(instance)
    assert solution.status == "optimal" and solution.regret < rm.solve(instance, "midpoint").regret


def test_with_one_thread_no_turn_changes_the_tree(monkeypatch):
    in_turns = rm.solve(chained(BLOCKS), threads=1)
    for name in ("_ALONE_SECONDS", "_LEAST_TABU_SECONDS"):
        monkeypatch.setattr(parts, name, np.inf)
    assert rm.solve(chained(BLOCKS), threads=1).arcs == in_turns.arcs


def test_a_part_that_never_ends_starves_no_other_and_gets_a_tree_from_tabu():
    incumbent, order = started(threads=1), []
    best = sum(rm.solve(block).regret for block in BLOCKS)

    def solve(part):
        order.append(part)
        while part is order[0]:
            incumbent.run.interrupted = len(order) >= len(BLOCKS) and incumbent.regret == best
            part.run.check()
        method._solve_by_lp(part)

    parts.solve_by_parts(incumbent, solve)
    assert incumbent.regret == best


def test_an_error_in_one_part_stops_the_others():
    def solve(part):
        if threading.current_thread() is not threading.main_thread():
            raise ZeroDivisionError
        while True:
            part.run.check()

    with pytest.raises(ZeroDivisionError):
        parts.solve_by_parts(started(threads=2), solve)


@pytest.mark.parametrize(
    "family", ["plane50", "var_dense", "var_spatial", "road", "unit4", "split"]
)
def test_small_parts_get_the_optimum_that_the_lp_gives(family, monkeypatch):
    instances = [rm.generate(family, 12, seed) for seed in range(25)]
    found = [rm.solve(instance).regret for instance in instances]
    monkeypatch.setattr(parts, "search_small_parts", lambda _: None)
    assert found == pytest.approx([rm.solve(instance).regret for instance in instances], rel=1e-6)


@pytest.mark.parametrize("family", ["plane50", "undirected_plane50"])
def test_parts_begin_from_a_start_that_beats_the_midpoint(family):
    best = rm.solve(instance := rm.generate(family, 60))
    whole = Incumbent(canonical_graph(instance), Run(interrupted=True))
    whole.start_at_midpoint()
    assert whole.offer(canonical_tree(instance, whole.graph, np.array(best.arcs)))
    assert Parts(whole).standing.regret.sum() == pytest.approx(best.regret)
