"""Results go to other programs, and come back, without change."""

import csv
import json
from dataclasses import fields
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from small import random_instance

import regret_milp as rm
from regret_milp.report.fits import fit_json
from regret_milp.report.writing import WRITERS


def test_the_frame_has_the_worst_case_of_each_arc(roads):
    frame = roads.to_frame(all_arcs=True)
    assert frame.certainty.tolist() == ["certain", "open", "open", "excluded"]
    assert frame.worst_weight[frame.in_tree].sum() - frame.worst_weight[frame.in_rival].sum() == 2
    assert roads.to_frame()[["source", "target"]].values.tolist() == [["a", "b"], ["b", "c"]]


def test_the_frame_of_a_fit_has_its_estimates(chain_fit):
    row = chain_fit.to_frame().set_index(["source", "target"]).loc["x", "y"]
    assert row.estimate == chain_fit.intervals.estimate[0, 1]
    assert row.in_point_tree and row.support == chain_fit.support[0, 1]


def test_graphml_reads_back_as_the_tree(roads):
    tree = nx.parse_graphml(roads.to_graphml())
    assert list(tree.edges(data="certainty")) == [("a", "b", "certain"), ("b", "c", "open")]
    assert (tree.graph["root"], tree.graph["regret"], tree["b"]["c"]["upper"]) == ("a", 2, 5)


def test_dot_draws_open_arcs_dashed(roads):
    assert '  "b" -> "c" [label="[2, 5]", style=dashed];' in roads.to_dot().splitlines()


def test_awkward_labels_stay_distinct_text(awkward, tmp_path):
    tree = nx.parse_graphml(awkward.to_graphml())
    assert nx.is_arborescence(tree) and len(tree) == 8
    assert r'[label="say \"hi\"\\ #2"]' in awkward.to_dot()
    assert '[label="<b>&amp;lt; #0"]' in awkward.to_dot()
    awkward.save(tmp_path / "tree.csv")
    rows = list(csv.DictReader((tmp_path / "tree.csv").read_text().splitlines()))
    assert [row["source"] for row in rows[4:6]] == ["'=1+1", "1"]


def test_a_saved_solution_loads_again(awkward, tmp_path):
    solutions = [rm.solve(random_instance(seed), "midpoint") for seed in range(40)]
    assert any(solution.instance.keys for solution in solutions)
    for solution in [awkward, *solutions]:
        solution.save(tmp_path / "result.json")
        loaded = rm.load_result(tmp_path / "result.json")
        assert loaded.to_dict() == solution.to_dict()
        assert (loaded.trace, loaded.instance.labels) == (solution.trace, solution.instance.labels)
        assert loaded.to_frame(all_arcs=True).equals(solution.to_frame(all_arcs=True))
        assert len(nx.parse_graphml(loaded.to_graphml()).edges) == len(solution.edges)


@pytest.mark.parametrize("iid", [False, True])
def test_a_saved_fit_loads_again(iid, tmp_path):
    data = np.random.default_rng(2).normal(size=(400, 4)).cumsum(axis=1)
    fit = rm.fit(data, iid=iid, method="enumerate")
    fit.save(tmp_path / "fit.json.gz")
    loaded = rm.load_result(tmp_path / "fit.json.gz")
    assert str(loaded) == str(fit) and loaded.links().equals(fit.links())
    assert (loaded.loss_bound, loaded.point_loss_bound) == (fit.loss_bound, fit.point_loss_bound)
    np.testing.assert_array_equal(loaded.support, fit.support)
    for field in (f for f in fields(fit.intervals) if f.metadata.get("saved", True)):
        ours, theirs = (getattr(one.intervals, field.name) for one in (fit, loaded))
        assert field.name == "scenarios" or np.array_equal(ours, theirs), field.name


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"regret": 1.5}, "the regret is given as 1.5, but the tree's is 2.0"),
        ({"version": 3}, "format version 3"),
        ({"format": None}, "not a saved result"),
        ({"instance": {"edges": 3}}, 'in "instance": not node-link'),
        ({"trace": [[1]]}, '"trace" is damaged'),
        ({"status": "best"}, "\"status\" is 'best'"),
        ({"fit": {}}, 'in "fit": the result has no'),
    ],
)
def test_a_changed_file_is_refused(roads, tmp_path, change, message):
    (tmp_path / "result.json").write_text(json.dumps(json.loads(roads.to_json()) | change))
    with pytest.raises(ValueError, match=f"result.json: .*{message}"):
        rm.load_result(tmp_path / "result.json")


@pytest.mark.parametrize("ending", WRITERS)
def test_every_format_takes_both_kinds_of_result_and_obeys_no_label(
    awkward, chain_fit, tmp_path, ending
):
    for result, label in ((awkward, "=1+1"), (chain_fit, "noise")):
        result.save(path := tmp_path / f"result{ending}")
        assert label in path.read_text() and "\x1b" not in path.read_text()


@pytest.mark.parametrize("change", [{"loss_bound": 1e3}, {"support": [[2.0] * 4] * 4}], ids=str)
def test_a_fits_impossible_figures_are_refused(chain_fit, tmp_path, change):
    saved = json.loads(chain_fit.to_json())
    saved["fit"] |= change
    (tmp_path / "fit.json").write_text(json.dumps(saved))
    with pytest.raises(ValueError, match=r"loss bound|support"):
        rm.load_result(tmp_path / "fit.json")


@pytest.mark.parametrize("name", ["fit", "fit-iid"])
def test_a_fit_of_version_1_has_none_for_what_it_did_not_store(name, tmp_path):
    fit = rm.load_result(Path(__file__).parents[1] / "cases" / "stored-v1" / f"{name}.json")
    assert fit.loss_bound is fit.point_loss_bound is fit.support is fit.intervals.delay is None
    assert len(fit.links()) == (fit.instance.lower > 0).sum() and fit.links().support.isna().all()
    assert str(fit).startswith("The data show") and fit_json(fit)["support"] is None
    fit.save(tmp_path / "again.json")
    assert str(rm.load_result(tmp_path / "again.json")) == str(fit)
    pytest.importorskip("matplotlib")
    fit.plot(tmp_path / "old.svg")


def test_a_failed_save_leaves_the_older_file(tmp_path):
    instance = rm.Instance.from_edges([(frozenset("a"), "b", 0, 1)], sense="min")
    (tmp_path / "result.json").write_text("older")
    with pytest.raises(ValueError, match="cannot be saved"):
        rm.solve(instance, "midpoint").save(tmp_path / "result.json")
    assert (tmp_path / "result.json").read_text() == "older"
