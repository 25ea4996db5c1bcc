"""Same-step links, delays and conditions, from the options to the summary, tables and plots."""

import json

import numpy as np
import pandas as pd
import pytest

import regret_milp as rm
from regret_milp.cli import main

ROWS = 4000


@pytest.fixture(scope="module")
def table():
    """Every 10 min: a drives b at once, and c after 3 rows. A driver and a day move them all."""
    a, b, c, driver = np.random.default_rng(0).normal(size=(4, ROWS))
    shared = driver + 2 * np.sin(2 * np.pi * np.arange(ROWS) / 144)
    signals = {"a": a + shared, "b": b + a + shared, "c": c + np.roll(a, 3) + shared}
    times = pd.date_range("2024", periods=ROWS, freq="10min")
    return pd.DataFrame({"time": times, **signals, "driver": driver})


@pytest.fixture(scope="module")
def fit(table):
    return rm.fit(table, same_step=True, given=["driver"], season=144, root="a")


def test_the_summary_has_the_question_the_delays_and_the_unsettled_directions(fit):
    lines = str(fit).splitlines()
    assert "Of the tree's links, the direction is settled for 1 of 2." in lines
    assert "the same step included, given 'driver' and a season of 144 rows:" in lines
    [b], [c] = ([line for line in lines if f"-> {name}  " in line[:8]] for name in "bc")
    assert b.endswith("~") and "3 (30 min)" in c and not c.endswith("~")


def test_tables_and_plots_have_the_delays(fit):
    for frame in (fit.links(), fit.to_frame()):
        rows = frame.set_index(["source", "target"]).loc[[("a", "b"), ("a", "c")]]
        assert rows[["delay", "delay_time"]].values.tolist() == [[0, 0], [3, 30]]
        assert rows.direction_settled.tolist() == [False, True]
    pytest.importorskip("matplotlib")
    assert any("3 (30 min)" in text.get_text() for text in fit.plot(kind="tree").axes[0].texts)


def test_the_command_asks_the_same_question_and_saves_it(fit, table, tmp_path, capsys):
    table.to_csv(data := tmp_path / "data.csv", index=False)
    words = "--same-step --given driver --season 144 --root a --json --output"
    assert main(["fit", str(data), *words.split(), str(tmp_path / "fit.json")]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["edges"], result["delay"]) == ([["a", "b"], ["a", "c"]], [0, 3])
    assert (result["tick"], result["given"]) == ({"length": 10, "unit": "min"}, ["driver"])
    assert result["regret"] == pytest.approx(fit.solution.regret)
    loaded = rm.load_result(tmp_path / "fit.json")
    pd.testing.assert_frame_equal(loaded.links(), fit.links())


@pytest.mark.parametrize("option", [{"same_step": True}, {"season": 12}, {"detrend": True}])
def test_questions_about_time_are_refused_for_independent_rows(table, option):
    with pytest.raises(ValueError, match="does not go with iid"):
        rm.fit(table, iid=True, **option)
