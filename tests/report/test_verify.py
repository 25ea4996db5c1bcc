"""`verify` solves again, and old results stay readable."""

import json
from pathlib import Path

import numpy as np
import pytest

import regret_milp as rm
from regret_milp.cli import main

STORED = Path(__file__).parents[1] / "cases" / "stored-v1"
OLD_RESULTS = ["solution", "heuristic", "constrained", "fit", "fit-iid"]
INSTANCE = rm.generate("plane50", 8)
STAR = [[0, node] for node in range(1, 8)]


@pytest.fixture
def verify(tmp_path, capsys):
    def run(data, *options):
        (tmp_path / "result.json").write_text(json.dumps(data))
        status = main(["verify", *options, str(tmp_path / "result.json"), "--json"])
        return status, json.loads(capsys.readouterr().out)

    return run


def saved(result):
    return json.loads(result.to_json())


def stored(name):
    return json.loads((STORED / f"{name}.json").read_text())


def star_claim():
    regret = rm.max_regret(INSTANCE, STAR).regret
    return {"status": "optimal", "edges": STAR, "regret": regret, "lower_bound": regret, "gap": 0}


def test_true_claims_are_confirmed(verify):
    rules = rm.Constraints(forced=[(0, np.int64(3))], max_children={0: 1, 3: 1}, max_degree=3)
    for options in ({}, {"method": "tabu"}, {"gap": 0.6}, {"constraints": rules}):
        status, answer = verify(saved(rm.solve(INSTANCE, **options)))
        assert (status, answer["claim"]) == (0, "confirmed"), options


def test_a_star_that_claims_to_be_optimal_is_refuted(verify):
    bare = {key: star_claim()[key] for key in ("status", "edges", "regret")}
    for data, options in ((saved(rm.solve(INSTANCE)) | star_claim(), ()), (bare, [INSTANCE.name])):
        status, answer = verify(data, *options)
        assert (status, answer["verified"], answer["claim"]) == (1, False, "refuted")


def test_loading_never_solves(tmp_path, monkeypatch):
    (tmp_path / "star.json").write_text(json.dumps(saved(rm.solve(INSTANCE)) | star_claim()))
    monkeypatch.setattr("regret_milp.solving.Incumbent", lambda *_, **__: pytest.fail("it solved"))
    assert rm.load_result(tmp_path / "star.json").status == "optimal"


def test_a_better_tree_leaves_open_what_unknown_constraints_may_explain(verify):
    model = rm.build_model(INSTANCE)
    model.x[rm.solve(INSTANCE).edges[-1]].fix(0)
    second = rm.most_robust_trees(INSTANCE, 2)[1]
    for data in (stored("constrained"), saved(rm.solve(model)), saved(second)):
        status, answer = verify(data)
        assert (status, answer["claim"]) == (0, "open") and "constraints" in answer["reason"]


def test_a_time_limit_leaves_the_claim_open(verify):
    solution = rm.solve(rm.generate("plane50", 30))
    status, answer = verify(saved(solution), "--time-limit", "0")
    assert (status, answer["claim"]) == (0, "open") and "time limit" in answer["reason"]


def test_a_result_keeps_its_rules_and_is_held_to_them(verify, tmp_path):
    solution = rm.solve(INSTANCE, constraints=rm.Constraints(max_children={0: 1}))
    solution.save(tmp_path / "kept.json")
    assert rm.load_result(tmp_path / "kept.json").constraints == solution.constraints
    status, answer = verify(saved(solution) | star_claim())
    assert status == 1 and "max_children is 1, but 0 has 7" in answer["mismatch"]


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("solution", {"lower_bound": 0, "gap": 1}, "called optimal, but its gap is 100"),
        ("solution", {"status": "feasible", "lower_bound": -33, "gap": 2}, "negative"),
        ("fit", {"confidence": 7}, "the confidence is 7"),
        ("fit", {"estimate": np.ones((8, 8)).tolist()}, "outside its interval"),
    ],
)
def test_impossible_figures_fail(verify, name, change, message):
    data = stored(name)
    (data["fit"]["intervals"] if "fit" in data else data).update(change)
    status, answer = verify(data)
    assert status == 1 and message in answer["mismatch"]


def test_optimal_means_within_the_gap_that_was_asked_for(verify):
    data = saved(rm.solve(INSTANCE))
    status, answer = verify(data | {"lower_bound": data["regret"] / 2, "gap": 0.5})
    assert status == 1 and "called optimal" in answer["mismatch"]


def holds(new, old):
    if isinstance(old, dict):
        return all(holds(new[key], value) for key, value in old.items() if key != "version")
    return new == old


@pytest.mark.parametrize("name", OLD_RESULTS)
def test_results_of_version_1_open_whole(name, verify):
    again = saved(rm.load_result(STORED / f"{name}.json"))
    assert holds(again, stored(name))
    assert (again["version"], again["other_constraints"]) == (2, None)
    assert verify(again) == verify(stored(name))


def test_instances_and_journals_of_version_1_open_whole(tmp_path):
    assert rm.solve(rm.read_instance(STORED / "fit-instance.json")).regret == pytest.approx(
        stored("fit")["regret"]
    )
    journal = tmp_path / "journal.jsonl"
    journal.write_bytes((STORED / "journal.jsonl").read_bytes())
    lines = [json.loads(line) for line in journal.read_text().splitlines()]
    names, methods = ([*dict.fromkeys(line[k] for line in lines)] for k in ("instance", "method"))
    result = rm.compare(names, methods, journal=journal, workers=0)
    assert result.resumed == len(lines)
    assert sorted(run.seconds for run in result.runs) == sorted(line["seconds"] for line in lines)
