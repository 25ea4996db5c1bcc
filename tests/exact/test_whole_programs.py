"""What is particular to the methods that hand HiGHS a whole program."""

import _thread
import threading

import numpy as np
import pytest
from small import random_instance

import regret_milp as rm
from regret_milp.exact.tree_mip import TreeMip
from regret_milp.highs import mip
from regret_milp.incumbent import Incumbent
from regret_milp.reductions.canonical import canonical_graph
from regret_milp.reductions.presolve import useful_arcs
from regret_milp.reductions.scaling import SCALED_REGRET, scaled
from regret_milp.run import Run


def test_the_start_meets_every_row_and_has_the_trees_regret():
    checked = 0
    for seed in range(60):
        graph = canonical_graph(random_instance(seed, nodes=(3, 8)))
        incumbent = Incumbent(graph, Run())
        incumbent.start_at_midpoint()
        if incumbent.regret < 1e-6:
            continue
        child = scaled(incumbent)
        whole = TreeMip(child, child.graph.subgraph(useful_arcs(child.graph)))
        start, (lower, upper, _, rows) = whole.start(), whole.program
        total = rows.sums(rows.entries.value * start[rows.entries.across])
        assert (np.append(total - rows.lower, start - lower) > -1e-8).all(), seed
        assert (np.append(rows.upper - total, upper - start) > -1e-8).all(), seed
        assert whole.cost @ start == pytest.approx(SCALED_REGRET), seed
        checked += 1
    assert checked > 40


def test_a_worker_process_gives_the_same_optimum(monkeypatch):
    monkeypatch.setattr(mip, "_MOST_ENTRIES_IN_A_THREAD", 0)
    instance = rm.generate("plane50", 6)
    solution = rm.solve(instance, "benders", threads=1)
    assert solution.status == "optimal"
    assert solution.regret == pytest.approx(rm.solve(instance, "enumerate").regret)


@pytest.mark.parametrize("method", ["milp-plain", "benders", "conde"])
def test_ctrl_c_returns_the_best_tree_so_far(method):
    instance, timer = rm.generate("var_spatial", 30), threading.Timer(0.5, _thread.interrupt_main)
    solution = rm.solve(instance, method, progress=lambda _: timer.ident or timer.start())
    assert solution.status == "interrupted"
    assert solution.regret == rm.max_regret(instance, solution.edges).regret
    assert solution.regret / 2 <= solution.lower_bound < solution.regret


@pytest.mark.parametrize("method", ["milp", "milp-plain"])
def test_a_program_too_large_for_memory_is_refused(method):
    with pytest.raises(ValueError, match="memory; use branch-and-cut"):
        rm.solve(rm.generate("uniform", 300), method)
