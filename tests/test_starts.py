"""A start is used, or refused with the reason."""

import json

import pyomo.environ as pyo
import pytest

import regret_milp as rm
from regret_milp.cli import main
from regret_milp.methods import method_names

STAR = [(0, node) for node in range(1, 12)]


@pytest.fixture(scope="module")
def best():
    return rm.solve(rm.generate("plane50", 12, 2))


@pytest.mark.parametrize("method", method_names(takes_start=True))
def test_no_method_ends_worse_than_its_start(best, method):
    assert rm.solve(best.instance, "midpoint").regret > best.regret
    for start in (best, best.edges, best.to_networkx()):
        assert rm.solve(best.instance, method, start=start, time_limit=0).regret == best.regret


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": STAR[1:]}, "no tree of the instance: a spanning tree of 12 nodes has 11"),
        ({"start": [(1, 2), (2, 1), *STAR[2:]]}, "1, 2 cannot be reached"),
        ({"start": 7}, "a tree is a list"),
        ({"start": STAR, "constraints": rm.Constraints(max_children=3)}, "but 0 has 11"),
        ({"start": STAR, "method": "midpoint"}, "no use for a start"),
    ],
)
def test_a_bad_start_is_refused(best, options, message):
    with pytest.raises(ValueError, match=message):
        rm.solve(best.instance, **options)


def test_a_start_that_breaks_a_models_row_names_it(best):
    model = rm.build_model(best.instance)
    model.few = pyo.Constraint(expr=sum(model.x[0, :]) <= 3)
    with pytest.raises(ValueError, match="breaks the constraint few"):
        rm.solve(model, start=STAR)


@pytest.mark.parametrize("name", ["tree.json", "tree.csv"])
def test_a_saved_tree_starts_the_command(best, name, tmp_path, capsys):
    best.save(tmp_path / name)
    options = ["--start", str(tmp_path / name), "--time-limit", "0", "--json"]
    assert main(["solve", "plane50-12-2", *options]) == 0
    assert json.loads(capsys.readouterr().out)["regret"] == best.regret
