"""What a solve says about its own work."""

import dataclasses
import json
import logging

import pytest

import regret_milp as rm
from regret_milp.cli import main
from regret_milp.exact.branch_and_cut import search
from regret_milp.run import Stopped

NAMES = ["uniform-15-1", "plane15-30-1", "plane15-100-1", "undirected_split-20-1"]


@pytest.mark.parametrize("name", NAMES)
def test_the_root_bound_lies_between_the_midpoints_and_the_optimum_in_the_users_units(name):
    instance = rm.load_instance(name)
    solution, midpoint = rm.solve(instance, threads=1), rm.solve(instance, "midpoint")
    root = solution.statistics.root_bound
    assert midpoint.statistics.root_bound == midpoint.lower_bound <= root <= solution.lower_bound
    assert solution.nodes or root == solution.lower_bound
    scaled = dataclasses.replace(instance, lower=1024 * instance.lower, upper=1024 * instance.upper)
    assert rm.solve(scaled, threads=1).statistics.root_bound == pytest.approx(1024 * root, rel=0.02)


def test_the_root_bound_is_what_a_search_that_may_not_branch_ends_with(monkeypatch):
    rules = rm.Constraints(max_children=2)
    solved = (
        rm.solve(rm.generate("plane50", 20, k), constraints=rules, threads=1) for k in range(9)
    )
    whole = next(solution for solution in solved if solution.nodes > 3)
    assert whole.statistics.root_bound < whole.lower_bound
    assert whole.statistics.lp_solves > whole.nodes and whole.statistics.cuts
    assert whole.statistics.seconds.keys() >= {"root", "search"}
    finish = search.Search.finish

    def stop_unless_it_seeks_a_first_tree(self, **options):
        if self.bounder.incumbent.tree is not None:
            raise Stopped
        finish(self, **options)

    monkeypatch.setattr(search.Search, "finish", stop_unless_it_seeks_a_first_tree)
    stopped = rm.solve(whole.instance, constraints=rules, threads=1)
    assert stopped.lower_bound == pytest.approx(whole.statistics.root_bound)


def test_presolve_counts_the_parts_and_what_is_left_of_them():
    block = rm.generate("plane50", 12, 1)
    arcs = list(
        zip(block.source.tolist(), block.target.tolist(), block.lower, block.upper, strict=True)
    )
    edges = [(i + k, j + k, low, up) for k in (0, 11) for i, j, low, up in arcs]
    instance = rm.Instance.from_edges([*edges, (22, 23, 0, 1)], sense="min", root=0)
    presolve = rm.solve(instance).statistics.presolve
    assert presolve.parts > presolve.open_parts >= 2
    assert presolve.largest_part <= 12 and 0 < presolve.open_arcs < len(edges)


@pytest.mark.parametrize("method", ["conde", "milp", "tabu"])
def test_any_other_method_is_one_phase(method):
    solution = rm.solve(rm.generate("plane50", 7, 1), method)
    assert method in solution.statistics.seconds and solution.statistics.nodes == solution.nodes
    assert 0 < solution.statistics.root_bound <= solution.lower_bound


def test_the_log_goes_to_stderr_and_the_statistics_are_saved(tmp_path, capsys):
    path = tmp_path / "result.json"
    assert main(["solve", "plane15-100-1", "--log", "--json", "--output", str(path)]) == 0
    out, err = capsys.readouterr()
    statistics = rm.load_result(path).statistics
    assert json.loads(out)["statistics"] == dataclasses.asdict(statistics)
    assert err.startswith("branch-and-cut on 100 nodes") and err.endswith(f"{statistics}\n")
    assert f"Presolve: {statistics.presolve}" in err and "0.00%" in err
    assert not logging.getLogger("regret_milp").handlers
