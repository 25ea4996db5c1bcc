"""The two main commands: what they print where, and how they end."""

import json
import os
import signal
import subprocess
import sys
from importlib.metadata import version

import pytest

import estimators
import regret_milp as rm
from regret_milp.cli import main, output

SOLVE_KEYS = {"status", "regret", "lower_bound", "gap", "root", "edges", "method", "seconds"}
CORTEX, CABLES = (str(rm.example_path(name)) for name in ("cortex.csv", "cables.csv"))


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run_command(*arguments):
        try:
            status = main(arguments)
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run_command


def test_solve_prints_one_object_and_nothing_else(run):
    status, out, err = run("solve", CABLES, "--sense", "min", "--undirected", "--json")
    result = json.loads(out)
    assert (status, err, result["status"]) == (0, "", "optimal")
    assert result.keys() >= SOLVE_KEYS
    instance = rm.read_instance(CABLES, sense="min", directed=False)
    assert result["regret"] == rm.solve(instance, "enumerate").regret
    assert result["regret"] == rm.max_regret(instance, result["edges"]).regret


def test_solve_takes_a_catalogue_name_and_a_typed_root(run):
    result = json.loads(run("solve", "var_tree-6-1", "--root", "4", "--json")[1])
    assert (result["root"], len(result["edges"])) == (4, 5)


def test_fit_shows_both_trees_and_sends_notices_aside(run):
    status, out, err = run("fit", "--example")
    assert status == 0
    for words in (
        "LGN (root)",
        "gaussian model, order 1",
        "of the tree's weight",
        "point estimates",
    ):
        assert words in out
    assert "Chose order 1" in err
    assert "Chose" not in out


def test_fit_gives_the_librarys_result_and_an_instance_that_solves_to_it(run):
    words = "--columns V1,V2 V4 MT --order 2 --confidence 0.8 --bins 2 --difference --root MT"
    _, out, _ = run("fit", CORTEX, *words.split(), "--save-instance", "saved.json", "--json")
    result, labels = json.loads(out), ["V1", "V2", "V4", "MT"]
    fit = rm.fit(
        CORTEX, columns=labels, order=2, confidence=0.8, bins=2, difference=True, root="MT"
    )
    assert result.keys() >= SOLVE_KEYS
    assert (result["labels"], result["root"], len(result["intervals"])) == (labels, "MT", 12)
    for row in result["intervals"]:
        pair = labels.index(row.pop("source")), labels.index(row.pop("target"))
        assert row == {part: getattr(fit.intervals, part)[pair] for part in row}
        assert list(row) == ["lower", "estimate", "upper"]
    assert result["point_tree"]["regret"] == pytest.approx(fit.point_solution.regret)
    again = json.loads(run("solve", "saved.json", "--json")[1])
    assert (again["regret"], again["root"]) == (pytest.approx(result["regret"]), "MT")


def test_fit_gives_the_loss_bound_the_support_and_the_links(run):
    result, fit = json.loads(run("fit", CORTEX, "--json", "--links")[1]), rm.fit(CORTEX)
    assert result["loss_bound"] == fit.loss_bound <= result["regret"]
    number = result["labels"].index
    assert result["support"] == [fit.support[number(i), number(j)] for i, j in result["edges"]]
    assert result["links"] == fit.links().to_dict("records")
    rows = run("fit", CORTEX, "--links")[1].partition("strongest first")[2].splitlines()[2:]
    assert [row.split()[:2] for row in rows] == fit.links()[["source", "target"]].values.tolist()


def test_the_file_may_follow_a_list_of_columns(run):
    result = json.loads(run("fit", "--json", "--drop", "LGN,V1", "V2", CORTEX)[1])
    assert result["labels"] == ["V4", "MT", "IT", "LIP", "FEF"]


def test_the_options_for_reading_reach_the_keys(run):
    frame = rm.read_recording(CORTEX, columns="V1,V2,V4").assign(k=range(1500))
    table = frame.melt("k", var_name="area", value_name="rate").sample(frac=1, random_state=0)
    table.assign(rate=table.rate.astype(str).mask(table.k == 7, "*")).to_csv(
        "long.csv", index=False
    )
    words = "--long area,rate --time k --missing * --order 1 --json"
    result = json.loads(run("fit", "long.csv", *words.split())[1])
    assert (sorted(result["edges"]), result["rows"]) == ([["V1", "V2"], ["V2", "V4"]], 1497)


def test_a_named_interval_method_gets_its_options_and_the_seed(run):
    words = "--columns V1,V2 --model var --interval region --interval-option draws=20 --seed 3"
    result = json.loads(run("fit", CORTEX, *words.split(), "--json")[1])
    frame = rm.read_recording(CORTEX, columns="V1,V2")
    expected = estimators.directed_information(
        frame, model="var", interval="region", draws=20, seed=3
    )
    assert result["intervals"][0]["upper"] == expected.upper[0, 1]


def test_fit_for_independent_rows_names_the_chow_liu_tree(run):
    assert "maximum-likelihood Chow-Liu tree" in run("fit", "--example", "--iid")[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["solve"], "give either an instance"),
        (["solve", "absent.json"], "absent.json: no such file"),
        (["solve", "absent"], "absent: no such file"),
        (["solve", CABLES], "--sense"),
        (["solve", CABLES, "--sense", "min", "--root", "west"], "cannot be reached from 'west'"),
        (["solve", "--example", "--root", "moon"], "unknown root: 'moon'"),
        (["solve", "--example", "--method", "magic"], "unknown method 'magic'"),
        (["solve", "--example", "--time-limit", "soon"], "--time-limit"),
        (["fit", "."], "directory"),
        (["fit", CORTEX, "--drop", "V9"], "no column 'V9'"),
        (["fit", CORTEX, "--root", "V9"], "unknown root: 'V9'"),
        (["fit", CORTEX, "--method", "magic"], "unknown method 'magic'"),
        (["fit", CORTEX, "--time-limit", "-1"], "time_limit"),
        (["fit", CORTEX, "--unordered"], "needs iid"),
        (["fit", CORTEX, "--time", "when"], "no clock column 'when'"),
        (["fit", CORTEX, "--long", "V1"], "long takes two columns"),
        (["fit", CORTEX, "--axes", "time,space"], "axes must name"),
        (["fit", CORTEX, "--confidence", "95"], "confidence"),
        (["fit", CORTEX, "--interval-option", "colour=3"], "colour"),
        (["fit", CORTEX, "--save-instance", "absent/saved.json"], "no folder absent"),
        (["fit", CORTEX, "--save-instance", "saved.csv"], "name the file .json"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(run, arguments, message):
    status, out, err = run(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_a_long_wait_for_the_intervals_is_announced(run, monkeypatch):
    monkeypatch.setattr("regret_milp.pipeline.LONG_WAIT", 1000)
    assert run("fit", CORTEX)[2].startswith("Estimating the intervals for all pairs of 8 columns")


def test_the_data_are_never_overwritten(run, tmp_path):
    (tmp_path / "data.txt").write_text(text := rm.example_path("cortex.csv").read_text())
    status, _, err = run("fit", "data.txt", "--save-instance", "./data.txt")
    assert (status, (tmp_path / "data.txt").read_text()) == (2, text)
    assert "would be overwritten" in err


def test_a_terminal_gets_a_live_line_that_is_wiped_at_the_end(run, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    _, out, err = run("solve", "--example", "--json")
    *_, last, wipe = filter(None, err.split("\r"))
    assert f"incumbent {json.loads(out)['regret']:g}" in last
    assert all(word in last for word in ("bound", "gap 0.00%", "nodes"))
    assert wipe == " " * len(last.rstrip())


def test_ctrl_c_still_prints_the_best_tree(run, monkeypatch):
    pressed = []

    def press_once(progress):
        if not pressed:
            pressed.append(progress)
            signal.raise_signal(signal.SIGINT)
        return ""

    monkeypatch.setattr(output, "progress_text", press_once)
    status, out, _ = run("solve", "uniform-60-1", "--json")
    result = json.loads(out)
    assert (status, result["status"], len(result["edges"])) == (0, "interrupted", 59)


def test_fits_help_names_every_model_and_interval(run, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    text = run("fit", "--help")[1]
    assert all(name in text for name in (*estimators.MODELS, *estimators.INTERVALS))


def test_the_version_is_printed(run):
    assert run("--version")[:2] == (0, f"regret-milp {version('regret-milp')}\n")


def modules_imported_by(folder, *arguments):
    """As a process of its own, in a folder where a user's estimators.py lies in wait."""
    (folder / "estimators.py").write_text("raise SystemExit('the wrong estimators')")
    command = [sys.executable, "-X", "importtime", "-m", "regret_milp", *arguments]
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-500:]
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_help_and_a_json_solve_import_nothing_heavy(tmp_path):
    instance = rm.Instance.from_edges([("α", "β", 0, 1), ("β", "α", 0, 2)], sense="min")
    rm.write_instance(instance, tmp_path / "net.json")
    imported = modules_imported_by(tmp_path, "solve", "net.json")
    assert "numba" in imported
    assert not imported & {"pandas", "networkx", "rich", "pyomo", "matplotlib", "estimators"}
    assert "numpy" not in modules_imported_by(tmp_path, "--help")


def test_fit_works_beside_a_users_own_estimators_module(tmp_path):
    assert "estimators.information" in modules_imported_by(tmp_path, "fit", "--example")
