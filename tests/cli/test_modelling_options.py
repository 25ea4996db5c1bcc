"""Side constraints, rankings and export on the command line."""

import json

import pytest

from regret_milp.cli import main

ROADS = 'source,target,lower,upper\n0,"b,1",8,26\n0,c,16,27\nc,"b,1",11,20\n'


@pytest.fixture
def run(tmp_path, capsys):
    path = tmp_path / "roads.csv"
    path.write_text(ROADS)

    def command(name, *options):
        status = main([name, str(path), *options, "--sense", "min"])
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return command


def test_an_edge_may_have_a_comma_in_its_label(run):
    assert json.loads(run("solve", "--json"))["regret"] == 12
    for rule in (["--force", "0,b,1"], ["--forbid", "c,b,1"], ["--max-degree", "2"]):
        expected = 12 if rule[0] == "--max-degree" else 15
        assert json.loads(run("solve", "--json", *rule))["regret"] == expected


def test_the_best_trees_and_extra_regrets_are_printed(run):
    options = ["--best", "3", "--extra-regret", "0,b,1", "--extra-regret", "0,c"]
    answer = json.loads(run("solve", "--json", *options))
    assert [tree["regret"] for tree in answer["ranking"]["trees"]] == [12, 15]
    assert len(answer["ranking"]["shared_edges"]) == 1
    extras = [(extra["forced"], extra["forbidden"]) for extra in answer["extra_regret"]]
    assert extras == [(3, 0), (0, None)]
    text = run("solve", *options)
    assert "0 -> b,1 in place of c -> b,1" in text and "no such tree" in text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--force", "0,z"], "'z' is not a node"),
        (["--force", "c"], "write SOURCE,TARGET"),
        (["--allow-roots", "c"], "no spanning tree meets"),
        (["--max-children", "0"], "no spanning tree meets"),
        (["--best", "0"], "1 or more"),
        (["--best", "2", "--method", "midpoint"], "needs an exact method"),
    ],
)
def test_a_bad_option_gets_one_message(run, options, message):
    assert message in run("solve", *options)


def test_export_writes_the_model_with_its_rules(run, tmp_path):
    assert run("export", str(tmp_path / "roads.lp"), "--forbid", "0,c") == ""
    text = (tmp_path / "roads.lp").read_text()
    assert "x1_0_c" in text and "side_constraints" in text
