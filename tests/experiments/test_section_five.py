"""The paper's simulation ranks its trees as the theory says it must."""

import json

import pytest

from regret_milp.cli import main


@pytest.mark.parametrize("interval", ["region", "default"])
def test_the_trees_are_ranked_and_drawn(interval, tmp_path, capsys):
    picture = tmp_path / "trees.svg"
    assert main(["reproduce", "--interval", interval, "--json", "--plot", str(picture)]) == 0
    result = json.loads(capsys.readouterr().out)
    *sampled, midpoint, exact, true = result["trees"]
    regrets = [tree["regret"] for tree in sampled]
    assert len(sampled) == 3
    assert regrets == sorted(regrets)
    assert exact["regret"] <= min(regrets[0], midpoint["regret"], true["regret"])
    assert midpoint["regret"] <= 2 * exact["regret"]
    assert true["true_loss"] == 0
    shared = set.intersection(*({*map(tuple, tree["edges"])} for tree in sampled))
    assert {*map(tuple, result["common"])} == shared
    assert "sampled 3" in picture.read_text()
