"""A solve inside other programs, on other machines, and between broken streams."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import highspy
import networkx as nx
import pytest

import regret_milp as rm
from regret_milp import cores
from regret_milp.cli import main
from regret_milp.highs import mip

NEEDS_AN_LP = rm.generate("undirected_plane50", 40)
posix = pytest.mark.skipif(sys.platform == "win32", reason="uses a POSIX shell")


def users_knapsack(threads, callback=None):
    highs = highspy.Highs()
    highs.silent()
    highs.setOptionValue("threads", threads)
    x = highs.addBinaries(12)
    highs.addConstr(sum((7 * k % 11 + 3) * x[k] for k in range(12)) <= 31)
    if callback:
        highs.cbMipImprovingSolution.subscribe(callback)
    return highs.maximize(sum((5 * k % 13 + 2) * x[k] for k in range(12))).name


@pytest.mark.parametrize("threads", [1, 3])
def test_the_users_own_highs_runs_after_before_and_around_a_solve(threads):
    seen = []

    def session():
        rm.solve(NEEDS_AN_LP)
        seen.append(users_knapsack(threads))
        rm.solve(NEEDS_AN_LP)
        seen.append(users_knapsack(threads, lambda _: seen.append(rm.solve(NEEDS_AN_LP).status)))

    thread = threading.Thread(target=session)  # each thread has a pool of its own
    thread.start()
    thread.join()
    assert (seen[0], seen[1], seen[-1]) == ("kOk", "optimal", "kOk")


def interrupted_solve():
    def press(progress):
        if not pressed:
            pressed.append(signal.raise_signal(signal.SIGINT))

    pressed = []
    return rm.solve(rm.generate("plane15", 200), progress=press, time_limit=20).status


def test_under_asyncio_the_first_ctrl_c_returns_the_tree():
    async def task():
        return interrupted_solve()

    assert asyncio.run(task()) == "interrupted"


def test_a_programs_own_handler_hears_ctrl_c_too_and_stays():
    heard = []
    usual = signal.signal(signal.SIGINT, handler := lambda *_: heard.append(True))
    try:
        assert interrupted_solve() == "interrupted" and heard == [True]
        assert signal.getsignal(signal.SIGINT) is handler
    finally:
        signal.signal(signal.SIGINT, usual)


def test_a_path_object_in_sys_path_reaches_the_child_process(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "path", [*sys.path, tmp_path])
    monkeypatch.setattr(mip, "_MOST_ENTRIES_IN_A_THREAD", 0)
    assert rm.solve(rm.generate("plane50", 6), "milp-plain").status == "optimal"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"cpu.max": "150000 100000\n"}, 2),
        ({"cpu.max": "max 100000\n"}, 64),
        ({"cpu/cpu.cfs_quota_us": "50000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 64),
        ({}, 64),
    ],
)
def test_a_containers_quota_limits_the_cores(files, expected, tmp_path, monkeypatch):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(cores, "_CONTROL_GROUP", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    assert cores.available_cores() == expected


@pytest.mark.parametrize("family", ["undirected_uniform", "var_dense"])
@pytest.mark.parametrize("write", [nx.write_graphml, nx.write_gml])
def test_networkx_can_write_graphs_that_have_no_root(family, write, tmp_path):
    instance = rm.generate(family, 5)
    write(instance.to_networkx(), tmp_path / "instance")
    write(rm.solve(instance).to_networkx(), tmp_path / "tree")
    assert rm.Instance.from_networkx(instance.to_networkx()).root is None


def test_a_name_cannot_steer_the_terminal():
    assert "\x1b" not in repr(
        rm.Instance.from_edges([("a", "b", 0, 1)], sense="min", name="\x1b[2J")
    )


@posix
@pytest.mark.parametrize("streams", [">&- 2>&-", ">/dev/full 2>/dev/full", "2>&- >printed.json"])
def test_broken_streams_cost_no_file(streams, tmp_path):
    if "full" in streams and not Path("/dev/full").exists():
        pytest.skip("needs /dev/full")
    command = f'"$0" -m regret_milp fit --example --json --output fit.json {streams}'
    done = subprocess.run(["sh", "-c", command, sys.executable], cwd=tmp_path)
    assert done.returncode == (2 if "full" in streams else 0)
    regret = rm.load_result(tmp_path / "fit.json").solution.regret
    if "printed" in streams:
        assert json.loads((tmp_path / "printed.json").read_text())["regret"] == regret


def test_an_output_that_fails_costs_no_other(tmp_path, monkeypatch, capsys):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("regret_milp.report.saved.as_json", full_disk)
    outputs = ["--output", str(tmp_path / "a.json"), "--output", str(tmp_path / "b.csv")]
    assert main(["solve", "--example", *outputs]) == 2
    assert "a.json: No space left" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["b.csv"]
