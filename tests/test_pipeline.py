"""`rm.fit`, from data in memory or in files to both trees."""

import sys
from dataclasses import replace
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io

import estimators
import regret_milp as rm
from regret_milp.api import settings_from
from regret_milp.pipeline import assessed, estimate_intervals, interval_instance

DATA = Path(__file__).parents[2] / "shared" / "data"
CORTEX = rm.read_recording(rm.example_path("cortex.csv"))
SIMULATED_LINKS = {
    ("LGN", "V1"): 0.6,
    ("V1", "V2"): 0.5,
    ("V2", "V4"): 0.45,
    ("V1", "MT"): 0.4,
    ("V4", "IT"): 0.4,
    ("MT", "LIP"): 0.35,
    ("LIP", "FEF"): 0.22,
    ("V4", "FEF"): 0.18,
}


def assert_same(intervals, expected):
    assert (intervals.labels, intervals.rows) == (expected.labels, expected.rows)
    np.testing.assert_allclose(intervals.upper, expected.upper, rtol=1e-9)


def test_the_example_is_the_simulation_that_it_claims_to_be():
    coupling = pd.DataFrame(0.4 * np.eye(8), CORTEX.columns, CORTEX.columns)
    for (source, target), strength in SIMULATED_LINKS.items():
        coupling.loc[target, source] = strength
    series, matrix = np.random.RandomState(0).randn(1600, 8), coupling.to_numpy()
    for time in range(1, len(series)):
        series[time] += matrix @ series[time - 1]
    np.testing.assert_allclose(CORTEX, series[100:], atol=0.005)


def test_the_examples_tree_is_proved_and_made_of_simulated_links():
    fit = rm.fit(rm.example_path("cortex.csv"))
    assert (fit.solution.status, fit.solution.root) == ("optimal", "LGN")
    assert set(fit.solution.edges) < set(SIMULATED_LINKS)
    estimate = pd.DataFrame(fit.intervals.estimate, CORTEX.columns, CORTEX.columns)
    weight = sum(estimate.loc[edge] for edge in fit.solution.edges)
    assert fit.regret_share == pytest.approx(fit.solution.regret / weight)


@pytest.mark.parametrize("iid", [False, True])
def test_the_point_tree_is_the_heaviest_and_has_its_own_regret(iid):
    differed = 0
    for start in range(0, 600, 60):
        fit = rm.fit(CORTEX.to_numpy()[start : start + 60], iid=iid, order=None if iid else 1)
        weights, point = fit.intervals.plugin if iid else fit.intervals.estimate, fit.point_solution
        graph = nx.complete_graph(8, nx.Graph if iid else nx.DiGraph)
        nx.set_edge_attributes(graph, {edge: weights[edge] for edge in graph.edges}, "weight")
        best = (nx.maximum_spanning_tree if iid else nx.maximum_branching)(graph).size("weight")
        assert sum(weights[edge] for edge in point.edges) == pytest.approx(best)
        assert point.regret == pytest.approx(rm.max_regret(fit.instance, point.edges).regret)
        assert point.regret >= fit.solution.regret
        differed += point.edges != fit.solution.edges
    assert differed


def test_a_search_that_is_cut_short_is_never_worse_than_the_point_tree():
    for start in range(0, 600, 60):
        fit = rm.fit(CORTEX[start : start + 60], order=1, time_limit=0)
        assert fit.solution.lower_bound <= fit.solution.regret <= fit.point_solution.regret


def test_of_trees_with_the_same_regret_the_robust_one_is_the_heaviest():
    found = estimate_intervals(CORTEX, order=1)
    alike = replace(found, lower=np.zeros((8, 8)), upper=1 - np.eye(8))
    robust = rm.solve(interval_instance(alike))
    fit = assessed(alike, robust, settings_from())
    assert robust.edges != fit.solution.edges == fit.point_solution.edges
    assert (fit.solution.status, fit.solution.regret) == ("optimal", robust.regret)


def test_both_trees_keep_a_given_root():
    fit = rm.fit(CORTEX.to_numpy(), order=1, root="7")
    assert fit.solution.root == fit.point_solution.root == 7


def test_both_trees_keep_the_constraints():
    rules = rm.Constraints(forbidden=[("V1", "V2")], max_children=1)
    fit = rm.fit(CORTEX, order=1, constraints=rules)
    for tree in (fit.solution, fit.point_solution):
        assert ("V1", "V2") not in tree.edges and len({edge[0] for edge in tree.edges}) == 7
    assert fit.estimates[list(fit.point_solution.arcs)].sum() >= fit.weight


def test_keywords_reach_the_estimator_and_the_data_stay_as_they_were():
    frame, options = CORTEX.copy(), {"order": 2, "model": "copula", "confidence": 0.9}
    fit = rm.fit(frame, drop=["V1"], difference=True, **options)
    expected = estimators.directed_information(
        CORTEX.drop(columns="V1"), difference=True, **options
    )
    assert_same(fit.intervals, expected)
    pd.testing.assert_frame_equal(frame, CORTEX)


def test_an_arrays_columns_keep_their_numbers_when_some_are_left_out():
    assert estimate_intervals(CORTEX.to_numpy(), drop=[0, 3]).labels == (1, 2, 4, 5, 6, 7)


@pytest.mark.parametrize("option", [{"order": 1}, {"trial": "V1"}, {"bin_width": 0.1}])
def test_options_for_time_are_refused_for_independent_rows(option):
    with pytest.raises(ValueError, match="does not go with iid"):
        rm.fit(CORTEX, iid=True, **option)


@pytest.fixture
def halves(tmp_path):
    CORTEX[:700].to_csv(tmp_path / "first.csv", index=False)
    CORTEX[700:].iloc[:, ::-1].to_csv(tmp_path / "second.csv", index=False, sep=";")
    return [tmp_path / "first.csv", tmp_path / "second.csv"]


def test_files_and_a_trial_column_give_the_same_trials(halves):
    expected = estimators.directed_information([CORTEX[:700], CORTEX[700:]], order=1)
    assert expected.rows == len(CORTEX) - 2
    assert_same(estimate_intervals(halves, order=1), expected)
    marked = CORTEX.assign(block=CORTEX.index >= 700)
    assert_same(estimate_intervals(marked, order=1, trial="block", columns=list(CORTEX)), expected)
    with pytest.raises(ValueError, match="given twice"):
        rm.fit([*halves, halves[0]])


def test_text_among_numbers_is_placed_in_its_own_file_and_row(halves):
    lines = halves[1].read_text().split("\n")
    lines[20] = "oops" + lines[20][lines[20].index(";") :]
    halves[1].write_text("\n".join(["Second half", "", *lines[:9], "# pause", *lines[9:]]))
    with pytest.raises(ValueError, match=r"second\.csv: column 'FEF' .*'oops' in row 24"):
        rm.fit(halves)


def test_a_fault_keeps_its_line_where_alternating_subjects_are_taken_apart(tmp_path):
    counts = pd.DataFrame(np.random.default_rng(0).poisson(3.0, (200, 2)), columns=["a", "b"])
    counts = counts.assign(subject=np.arange(200) % 2, b=counts.b.mask(counts.index == 9, -1))
    counts.to_csv(tmp_path / "counts.csv", index=False)
    with pytest.raises(ValueError, match=r"counts\.csv: column 'b' has -1.* row 11\b"):
        rm.fit(tmp_path / "counts.csv", model="poisson")


@pytest.mark.parametrize(
    "clock",
    [pd.date_range("2024", periods=len(CORTEX)), np.arange(len(CORTEX)), CORTEX.index / 250],
)
@pytest.mark.parametrize("name", ["clock.csv", "bare.csv", "clock.parquet"])
def test_dates_and_row_numbers_are_left_out_aloud(tmp_path, clock, name):
    frame = CORTEX.assign(when=clock)
    if name.endswith("csv"):
        frame.to_csv(tmp_path / name, index=False, header=name != "bare.csv")
    else:
        frame.to_parquet(tmp_path / name)
    intervals = estimate_intervals(tmp_path / name, order=1)
    assert len(intervals.labels) == 8
    assert any(notice.startswith("Left out") for notice in intervals.notices)


def test_spikes_come_as_tables_cells_or_trials_and_names_choose_units(tmp_path):
    trains = {
        unit: np.sort(np.random.default_rng(unit).uniform(0, 60, 300 + unit)) for unit in (1, 2, 3)
    }
    table = pd.DataFrame([(unit, time) for unit in trains for time in trains[unit]])
    table.to_csv(tmp_path / "spikes.csv", index=False, header=False)
    table.assign(depth=0.5).to_csv(tmp_path / "more.csv", index=False, header=["id", "t", "depth"])
    scipy.io.savemat(tmp_path / "cells.mat", {"s": np.array(list(trains.values()), dtype=object)})
    options = {"bin_width": 0.05, "order": 1}
    expected = estimators.directed_information({2: trains[2], 3: trains[3]}, **options)
    for data in (trains, tmp_path / "spikes.csv", tmp_path / "cells.mat"):
        assert_same(estimate_intervals(data, drop="1", **options), expected)
    assert_same(estimate_intervals(tmp_path / "more.csv", drop="depth,1", **options), expected)
    twice = estimate_intervals([table, table], columns=[2, 3], **options)
    assert twice.rows == 2 * expected.rows


def test_a_users_own_estimators_module_is_named_and_not_run(tmp_path, monkeypatch):
    (tmp_path / "estimators.py").write_text("raise SystemExit")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "estimators")
    with pytest.raises(ValueError, match=r"estimators\.py hides the package"):
        rm.fit(CORTEX)


@pytest.mark.skipif(not DATA.exists(), reason="the public recordings are not here")
@pytest.mark.parametrize(
    ("name", "options", "shape"),
    [
        ("wind.data", {"drop": "Yr,Mo,Dy"}, (6574, 12)),
        ("hungary-chickenpox.continuous.txt", {}, (522, 20)),
        ("SFI-heartRate_breathVol_bloodOx.txt", {}, (34000, 3)),
        ("timeseries2.csv", {}, (200, 10)),
        ("sachs.2005.discrete.txt", {"iid": True}, (5400, 11)),
        ("nltcs.train.data", {"iid": True}, (16181, 16)),
    ],
)
def test_public_recordings_fit_as_they_are(name, options, shape):
    assert rm.read_recording(DATA / name, drop=options.get("drop")).shape == shape
    solution = rm.fit(DATA / name, **options).solution
    assert (solution.status, len(solution.edges)) == ("optimal", shape[1] - 1)


@pytest.mark.skipif(not DATA.exists(), reason="the public recordings are not here")
def test_the_public_spike_file_needs_a_bin_width_and_nothing_else():
    path = DATA / "Jan1912da02spks.mat"
    with pytest.raises(ValueError, match="--bin-width"):
        rm.fit(path)
    assert estimate_intervals(path, bin_width=0.1).labels == tuple(range(1, 103))
