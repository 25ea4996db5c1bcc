"""`verify`, and the options of `solve` and `fit` that keep a result."""

import json
import sys

import pytest

import regret_milp as rm
from regret_milp.cli import main


@pytest.fixture
def folder(roads, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rm.write_instance(roads.instance, "roads.json")
    return tmp_path


def test_a_saved_result_verifies(folder, capsys):
    assert main(["solve", "roads.json", "--output", "result.json", "--output", "tree.dot"]) == 0
    assert main(["verify", "result.json"]) == 0
    assert "worst-case regret 2." in capsys.readouterr().out
    assert (folder / "tree.dot").read_text().startswith("digraph")
    assert main(["solve", "result.json", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["regret"] == 2


def test_printed_json_verifies_against_its_instance(folder, capsys):
    main(["solve", "roads.json", "--json", "--explain"])
    printed = capsys.readouterr().out
    assert json.loads(printed)["certainty"] == ["certain", "open"]
    (folder / "printed.json").write_text(printed)
    assert main(["verify", "roads.json", "printed.json", "--json"]) == 0
    assert json.loads(capsys.readouterr().out).items() >= {"verified": True, "regret": 2}.items()
    for wrong in (["printed.json"], ["printed.json", "roads.json"]):
        assert main(["verify", *wrong]) == 2
        assert "instance" in capsys.readouterr().err


def test_a_fit_is_plotted_saved_and_verified(folder):
    pytest.importorskip("matplotlib")
    keep = ["--output", "fit.json", "--plot", "fit.pdf", "--save-instance", "intervals.json"]
    assert main(["fit", "--example", *keep]) == 0
    assert (folder / "fit.pdf").read_bytes().startswith(b"%PDF")
    assert main(["verify", "fit.json"]) == main(["verify", "intervals.json", "fit.json"]) == 0
    assert main(["verify", "roads.json", "fit.json"]) == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"regret": 1.9999}, "the regret is given as 1.9999"),
        ({"edges": [["a", "b"], ["a", "c"]]}, "but the tree's is 7.0"),
        ({"edges": [["b", "c"], ["c", "b"]]}, "not a spanning tree"),
        ({"edges": [["a", "b"], ["c", "a"]]}, "is not in the instance"),
        ({"lower_bound": 3}, "is above the regret"),
        ({"lower_bound": 1}, "the gap is given as 0.0"),
        ({"root": "b"}, "the root is given as 'b'"),
    ],
)
def test_a_false_claim_fails(roads, folder, capsys, change, message):
    (folder / "result.json").write_text(json.dumps(json.loads(roads.to_json()) | change))
    for arguments in (["result.json"], ["roads.json", "result.json"]):
        assert main(["verify", *arguments]) == 1
        assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("option", "message"),
    [
        (["--plot", "tree.png"], "pip install matplotlib"),
        (["--plot", "tree.doc"], "must end in .png"),
        (["--output", "tree.txt"], "must end in .json"),
        (["--output", "missing/tree.json"], "no folder missing"),
        (["--output", "./roads.json"], "is an input"),
        (["--output", "folder.json"], "is a folder"),
        (["--output", "x" * 300 + ".json"], "cannot be written"),
    ],
)
def test_a_bad_destination_is_refused_before_the_search(
    folder, capsys, monkeypatch, option, message
):
    (folder / "folder.json").mkdir()
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    monkeypatch.setattr(
        "regret_milp.solving.canonical_graph", lambda *_, **__: pytest.fail("it searched")
    )
    assert main(["solve", "roads.json", *option]) == 2
    assert message in capsys.readouterr().err


def test_a_file_that_cannot_be_written_does_not_cost_the_printout(folder, capsys, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("regret_milp.report.writing.write_text", full_disk)
    assert main(["solve", "roads.json", "--output", "result.json"]) == 2
    printed = capsys.readouterr()
    assert "worst-case regret" in printed.out
    assert "result.json: No space left" in printed.err
