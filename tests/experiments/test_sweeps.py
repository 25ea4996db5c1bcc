"""A sweep outlives its runs, and its journal outlives the sweep."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import closing
from functools import partial

import pytest

import regret_milp as rm
from regret_milp.experiments.journal import Journal


def unreliable():
    def method(instance, seed):  # local, so that it is pickled whole
        if seed == 1:
            os._exit(3)
        if seed == 2:
            time.sleep(60)
        if seed == 3:
            raise RuntimeError("no luck")
        return [(0, node) for node in instance.labels[1:]]

    return method


def lines_of(journal):
    return [json.loads(line) for line in journal.read_text().splitlines()]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_it_outlives_a_crash_a_hang_and_an_error():
    runs = rm.compare("uniform-10-1", unreliable(), seeds=5, workers=1, kill_after=2).runs
    assert [run.status for run in runs] == ["feasible", "crashed", "hung", "failed", "feasible"]
    assert "exit status 3" in runs[1].error
    assert "no luck" in runs[3].error


def test_a_dask_cluster_gives_the_same_rows():
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 1, "threads_per_worker": 2, "processes": False, "protocol": "tcp"}
    quiet = {"dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with distributed.LocalCluster(host="127.0.0.1", **options, **quiet) as cluster:
        address = cluster.scheduler_address
        runs = rm.compare("uniform-10-1", unreliable(), seeds=3, cluster=address, kill_after=2).runs
    [here] = rm.compare("uniform-10-1", unreliable(), workers=0).runs
    assert [run.status for run in runs] == ["feasible", "crashed", "hung"]
    assert (runs[0].regret, runs[0].edges) == (here.regret, here.edges)


@pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX locks")
def test_a_sweep_killed_halfway_and_resumed_has_every_result_exactly_once(tmp_path):
    import fcntl

    (tmp_path / "mine.py").write_text(
        "import fcntl, os, time\n"
        "def star(instance, seed):\n"
        "    if instance.name == 'uniform-10-3' and not os.path.exists('stuck'):\n"
        "        with open('held', 'w') as held:\n"
        "            fcntl.flock(held, fcntl.LOCK_EX)\n"
        "            open('stuck', 'w').close()\n"
        "            time.sleep(600)\n"
        "    print(instance.name, seed, file=open('calls', 'a'), flush=True)\n"
        "    return [(0, node) for node in instance.labels[1:]]\n"
    )
    start = "import sys; from regret_milp.cli import main; sys.exit(main())"
    options = "uniform-10-* --methods mine.py:star --seeds 3 --workers 1 --journal runs --json"
    command, journal = [sys.executable, "-c", start, "compare", *options.split()], tmp_path / "runs"
    with subprocess.Popen(command, cwd=tmp_path) as sweep:
        try:
            wait_until((tmp_path / "stuck").exists)
        finally:
            sweep.send_signal(signal.SIGKILL)
    assert len(lines_of(journal)) == 6
    with (tmp_path / "held").open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)  # free only if the stuck worker has died with its sweep
    with journal.open("a") as file:
        file.write('{"key": "12ab", "instance": "unif')

    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
    expected = [f"uniform-10-{number} {seed}" for number in (1, 2, 3, 4) for seed in range(3)]
    for runs in (lines_of(journal), json.loads(printed)["runs"]):
        assert [f"{run['instance']} {run['seed']}" for run in runs] == expected
    assert (tmp_path / "calls").read_text().splitlines() == expected


def test_resumed_runs_equal_fresh_ones_whatever_the_labels(tmp_path):
    ends = [((0, 0), frozenset("a")), (frozenset("a"), 2.5), ((0, 0), 2.5)]
    instance = rm.Instance.from_edges(
        [(*pair, 1, 2 + k) for k, pair in enumerate(ends)], sense="min"
    )
    sweep = partial(rm.compare, instance, "enumerate", journal=tmp_path / "runs", workers=0)
    first, second = sweep(), sweep()
    assert (first.resumed, second.resumed) == (0, 1)
    assert second.runs == first.runs


def test_a_result_is_reused_only_for_the_same_run(tmp_path):
    def star(instance, hub=0):
        return [(hub, node) for node in instance.labels if node != hub]

    def edited(instance):
        return star(instance, 1)

    def resumed(seed=1, method=star, **options):
        instances = {"a": rm.generate("undirected_uniform", 5, seed)}
        journal = tmp_path / "runs"
        return rm.compare(instances, {"m": method}, journal=journal, workers=0, **options).resumed

    assert [resumed(), resumed(), resumed(seeds=2)] == [0, 1, 1]
    assert [resumed(seed=2), resumed(time_limit=1), resumed(method=edited)] == [0, 0, 0]
    assert [resumed(method=partial(star, hub=hub)) for hub in (1, 2, 1)] == [0, 0, 1]


@pytest.mark.parametrize("ending", [b"\r\n", b"\r", b"\n\n"])
def test_a_journal_that_an_editor_has_saved_loses_nothing(ending, tmp_path):
    journal = tmp_path / "runs"
    sweep = partial(rm.compare, "uniform-10-1", "midpoint", journal=journal, workers=0)
    sweep(seeds=2)
    journal.write_bytes(b"\xef\xbb\xbf" + ending.join(journal.read_bytes().splitlines()))
    assert [sweep(seeds=3).resumed, sweep(seeds=3).resumed] == [2, 3]


def test_ctrl_c_returns_the_runs_that_have_ended(tmp_path):
    def impatient(instance, seed):
        if seed == 2:
            raise KeyboardInterrupt
        return rm.solve(instance, "midpoint")

    result = rm.compare("uniform-10-1", impatient, seeds=4, workers=0, journal=tmp_path / "runs")
    assert result.interrupted
    assert len(result.runs) == len(lines_of(tmp_path / "runs")) == 2


@pytest.mark.parametrize("text", ["my notes", "a,b\n1,2\n", '{"directed": true}', '{"key": "x"}'])
def test_a_file_that_is_no_journal_is_left_alone(text, tmp_path):
    (tmp_path / "other").write_text(text)
    with pytest.raises(ValueError, match="line 1"):
        rm.compare("uniform-10-1", "midpoint", journal=tmp_path / "other", workers=0)
    assert (tmp_path / "other").read_text() == text


@pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX locks")
def test_two_sweeps_cannot_share_a_journal(tmp_path):
    with closing(Journal(tmp_path / "runs")), pytest.raises(ValueError, match="another sweep"):
        rm.compare("uniform-10-1", "midpoint", journal=tmp_path / "runs", workers=0)


def test_a_dask_worker_that_dies_leaves_a_row():
    distributed = pytest.importorskip("distributed")

    def method(instance):
        os.kill(os.getppid(), signal.SIGTERM)  # the worker of this test's own cluster
        time.sleep(60)

    scheduler = {"dashboard": False, "allowed_failures": 0}
    options = {"n_workers": 1, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(host="127.0.0.1", scheduler_kwargs=scheduler, **options) as dask:
        runs = rm.compare("uniform-10-1", method, cluster=dask.scheduler_address).runs
    assert [run.status for run in runs] == ["crashed"] and "Dask worker" in runs[0].error
