"""The scripts in examples/ run, and what they tell the reader is true."""

import re
import runpy
from collections import Counter
from pathlib import Path

import pytest

import regret_milp as rm
from regret_milp.cli import main

pytest.importorskip("matplotlib")
EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def printed_by(script):
        runpy.run_path(str(EXAMPLES / script), run_name="__main__")
        return capsys.readouterr().out

    return printed_by


def test_the_river_is_found_once_the_right_question_is_asked(run):
    printed = run("river_on_a_map.py")
    assert "--same-step" in printed and "--season 365.25" in printed
    assert "The tree is the river: True" in printed and "12 days" in printed
    assert Path("river-map.png").read_bytes().startswith(b"\x89PNG")


def test_the_scientist_recovers_the_river(run):
    printed = run("recording_to_tree.py")
    assert "The data show no link" in printed
    assert "The tree is the simulated one: True" in printed
    loss, bound = map(float, re.search(r"lost (\S+) nats, of at most (\S+)\.", printed).groups())
    assert loss <= bound
    assert Path("river.png").read_bytes().startswith(b"\x89PNG")
    assert main(["verify", "river-fit.json"]) == 0


def test_the_planner_gets_a_proved_tree_within_its_limits(run):
    printed = run("constrained_network.py")
    limited = rm.load_result("cables.json")
    degrees = Counter(node for edge in limited.edges for node in edge)
    assert limited.status == "optimal"
    assert degrees.pop("substation") <= 4
    assert max(degrees.values()) == 2
    assert "It keeps 5 of 11" in printed
    assert re.search(r"branch-and-cut +5 +5 +5 +5 ", printed)
