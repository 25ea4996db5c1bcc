"""`plan` and `samples`, and the paper's models and intervals through `fit`."""

import json

import pandas as pd
import pytest

from estimators import (
    DiscreteTree,
    FiniteSampleBound,
    VarNetwork,
    directed_information,
    pilot_bound,
    pilot_exponent,
)
from regret_milp.cli import main

THEOREM_2 = ["--signals", 6, "--symbols", 2, "--mixing-steps", 2, "--minorization", 1]


@pytest.fixture
def command(capsys):
    def run(*words, status=0):
        assert main([str(word) for word in words]) == status
        printed = capsys.readouterr()
        return (
            printed.err if status else json.loads(printed.out) if "--json" in words else printed.out
        )

    return run


@pytest.fixture
def pilot(tmp_path):
    strong, weak = [[0.9, 0.1], [0.1, 0.9]], [[0.7, 0.3], [0.3, 0.7]]
    words = [["no", "yes"]] * 3
    tree = DiscreteTree([-1, 0, 1], [[0.5, 0.5], strong, weak], labels="abc", symbols=words)
    tree.sample(3000, seed=0).to_csv(tmp_path / "pilot.csv", index=False)
    return tmp_path / "pilot.csv"


@pytest.fixture
def recording(tmp_path):
    series = VarNetwork([[0.5, 0], [0.6, 0.2]]).sample(500, seed=0)
    pd.DataFrame(series, columns=["x", "y"]).to_csv(tmp_path / "recording.csv", index=False)
    return tmp_path / "recording.csv"


def test_plan_names_the_weakest_edge_and_its_rival(command, pilot):
    found, expected = command("plan", pilot, "--json"), pilot_exponent(pd.read_csv(pilot))
    assert (found["edge"], found["rival"], found["near_tie"]) == (["b", "c"], ["a", "c"], False)
    assert (found["rate"], found["rows"]) == (pytest.approx(expected.rate), expected.rows())
    text = command("plan", pilot)
    assert "b — c" in text
    assert "A rate is not a probability" in text


def test_plan_promises_no_rows_for_a_tie(command, tmp_path):
    rows = [f"{a},{b},{c}\n" for a in "01" for b in "01" for c in "01"]
    (tmp_path / "tie.csv").write_text("a,b,c\n" + "".join(rows * 5))
    assert command("plan", tmp_path / "tie.csv", "--json")["rows"] is None
    assert "no number is enough" in command("plan", tmp_path / "tie.csv")


def test_terminal_escapes_in_labels_are_shown_and_not_obeyed(command, pilot):
    frame = pd.read_csv(pilot).rename(columns={"c": "c\x1b[2J"})
    frame.to_csv(pilot, index=False)
    assert r"c\x1b[2J" in command("plan", pilot)
    frame.assign(**{"d\x1b[2J": frame.a}).to_csv(pilot, index=False)
    assert r"--drop 'd\x1b[2J'" in command("plan", pilot, status=2)


def test_plan_needs_three_variables(command, pilot):
    assert "at least 3 variables" in command("plan", pilot, "--drop", "c", status=2)


def test_samples_answers_in_both_directions(command):
    bound = FiniteSampleBound(signals=6, symbols=2, mixing_steps=2, minorization=1)
    assert command("samples", *THEOREM_2, "--half-width", 0.1, "--json")["rows"] == bound.rows(0.1)
    assert "0.2056 nats" in command("samples", *THEOREM_2, "--rows", "1e8")
    assert command("samples", *THEOREM_2, "--rows", 100, "--json")["half_width"] is None
    assert "19,679 rows" in command(
        "samples", "--signals", 6, "--variance", 0.2, "--half-width", 0.01
    )


def test_samples_takes_its_variance_from_a_pilot(command, recording):
    found = command("samples", "--pilot", recording, "--rows", 5000, "--json")
    assert found["half_width"] == pytest.approx(
        pilot_bound(pd.read_csv(recording)).half_width(5000)
    )


def test_samples_refuses_a_mixture_of_the_theorems(command):
    assert "Theorem 3" in command("samples", *THEOREM_2, "--variance", 1, "--rows", 10, status=2)


@pytest.mark.parametrize(
    ("words", "options"),
    [
        ("--model garch", {"model": "garch"}),
        (
            "--model var --interval region --interval-option draws=50 --seed 3",
            {"model": "var", "interval": "region", "draws": 50, "seed": 3},
        ),
        (
            "--bins 2 --interval finite-sample --interval-option mixing-steps=3 "
            "--interval-option minorization=0.5",
            {"bins": 2, "interval": "finite-sample", "mixing_steps": 3, "minorization": 0.5},
        ),
    ],
)
def test_fit_reaches_the_papers_estimators(command, recording, words, options):
    found = command("fit", recording, "--order", 1, "--json", *words.split())
    expected = directed_information(pd.read_csv(recording), order=1, **options)
    uppers = {(arc["source"], arc["target"]): arc["upper"] for arc in found["intervals"]}
    assert uppers["x", "y"] == pytest.approx(expected.upper[0, 1], rel=1e-4)
