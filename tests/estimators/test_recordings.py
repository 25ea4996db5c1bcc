"""Data as people have it: gaps, trials, dates, words and slips."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from estimators import DataError, directed_information, mutual_information

DATA = Path(__file__).parents[3] / "shared" / "data"
ROWS = 800
DAYS = pd.date_range("2020-01-01", periods=ROWS)


@pytest.fixture
def frame():
    data = np.random.default_rng(0).normal(size=(ROWS, 3))
    data[1:, 1] += data[:-1, 0]
    return pd.DataFrame(data, columns=list("abc"))


def said(intervals):
    return " ".join(intervals.notices)


def test_a_gap_and_every_form_of_trials_agree(frame):
    parts = [frame[:400], frame[400:]]
    gap = pd.DataFrame({"a": [np.nan], "b": [np.nan], "c": [np.nan]})
    marked = frame.assign(who=np.repeat(["Ann", "Bo"], 400))
    results = [
        directed_information(pd.concat([parts[0], gap, parts[1]]), order=2),
        directed_information([parts[0], parts[1][list("cba")]], order=2),
        directed_information(frame.to_numpy().reshape(2, 400, 3), order=2),
        directed_information(marked, order=2, trial="who"),
        directed_information(marked.rename(columns={"who": "Subject"}), order=2),
    ]
    for result in results:
        assert result.rows == ROWS - 4
        np.testing.assert_allclose(result.upper, results[0].upper)
    assert "missing value" in said(results[0]) and "'Subject'" in said(results[-1])


def test_interleaved_subjects_are_taken_apart(frame):
    """A long table sorted by time, with one row for each subject at each time."""
    expected = directed_information([frame[:400], frame[400:]], order=1)
    mixed = frame.assign(who=np.repeat([7, 3], 400)).iloc[np.arange(ROWS).reshape(2, -1).T.ravel()]
    for options in ({"trial": "who"}, {}):
        table = mixed if options else mixed.rename(columns={"who": "subject"})
        np.testing.assert_allclose(
            directed_information(table, order=1, **options).upper, expected.upper
        )


def test_an_error_keeps_its_row_when_rows_move():
    counts = pd.DataFrame(np.random.default_rng(0).poisson(3, (200, 2)) * 1.0)
    counts.loc[9, 1] += 0.5
    with pytest.raises(DataError) as caught:
        directed_information(counts.assign(subject=[1, 2] * 100), model="poisson")
    assert (caught.value.column, caught.value.row) == (1, 9)
    assert "in row 10," in str(caught.value) and "in row 11," in caught.value.describe(11)


def test_differences_stay_within_their_trial(frame):
    walks = [frame[:400].cumsum(), frame[400:].cumsum() + 1000]
    expected = directed_information([frame[1:400], frame[401:]], order=1)
    result = directed_information(walks, order=1, difference=True)
    np.testing.assert_allclose(result.upper, expected.upper)


@pytest.mark.parametrize(
    "clock",
    [
        np.arange(ROWS),
        np.arange(ROWS)[::-1],
        (np.arange(ROWS) / 300).round(3),
        np.arange(ROWS) % 100,
        DAYS,
        DAYS.strftime("%d/%m/%Y"),
        DAYS.strftime("%b %d, %Y"),
        DAYS.strftime("%Y%m%d").astype(int),
        pd.bdate_range("2020-01-01", periods=ROWS).astype("int64"),
        DAYS.month,
        DAYS.day,
        1900 + np.arange(ROWS) // 12,
    ],
)
def test_a_clock_is_left_out_whatever_its_name(frame, clock):
    result = directed_information(frame.assign(x=clock), order=1)
    assert result.labels == tuple("abc") and "Left out 'x'" in said(result)


def test_an_array_keeps_its_columns_or_is_refused(frame):
    with pytest.raises(ValueError, match="column 3 counts rows"):
        directed_information(frame.assign(x=np.arange(ROWS)).to_numpy())


def test_signals_that_resemble_clocks_are_kept(frame):
    totals = np.random.default_rng(1).poisson(3, ROWS).cumsum()
    signals = frame.assign(stimulus=np.arange(ROWS) // 20 % 2, totals=totals, time=frame.a**2)
    signals["ring"] = (np.random.default_rng(2).random(ROWS) < 0.97).cumsum() % 8
    signals["trend"] = (10 + frame.c).cumsum()
    assert directed_information(signals, order=1).labels == tuple(signals)
    assert mutual_information(frame.sort_values("a")).labels == tuple("abc")


@pytest.mark.parametrize(
    ("draw", "model"),
    [
        (lambda random: random.choice([-1, 1], (ROWS, 2)), "discrete"),
        (lambda random: random.choice(["on", "off"], (ROWS, 2)), "discrete"),
        (lambda random: random.integers(8, size=(ROWS, 2)), "discrete"),
        (lambda random: random.random((ROWS, 2)) < 0.02, "discrete"),
        (lambda random: random.poisson(1, (ROWS, 2)), "gaussian"),
        (lambda random: random.poisson(20, (ROWS, 2)), "gaussian"),
    ],
)
def test_the_model_is_chosen_and_said(draw, model):
    result = directed_information(draw(np.random.default_rng(2)))
    assert result.model == model and f"Chose the {model} model" in said(result)


@pytest.mark.parametrize("lag", [1, 3])
@pytest.mark.parametrize("model", ["gaussian", "discrete"])
def test_the_order_reaches_the_one_delayed_link(model, lag):
    data = np.random.default_rng(3).normal(size=(5000, 6))
    data[lag:, 1] += 2 * data[:-lag, 0]
    result = directed_information(data > 0 if model == "discrete" else data)
    assert result.order == lag and f"order {lag}" in said(result)


def test_a_table_too_large_to_store_is_counted_sparsely():
    data = np.random.default_rng(4).integers(300, size=(3000, 2))
    result = directed_information(data, model="discrete", order=9)
    assert result.upper[0, 1] == pytest.approx(np.log(300)) and "too few" in said(result)


def with_cell(frame, value):
    frame = frame.astype(object)
    frame.loc[6, "b"] = value
    return frame


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda f: f.assign(d=0.1).to_numpy(), {}, "3 is constant.*--drop 3"),
        (lambda f: f.assign(d=f.a), {}, "'d' duplicates column 'a'"),
        (lambda f: f.assign(d=32 - 1.8 * f.a), {}, "'d' duplicates column 'a'"),
        (lambda f: (f > 0).assign(d=f.c <= 0), {}, "'d' duplicates column 'c'"),
        (lambda f: f.assign(d=f.c.shift()), {}, "'d' follows exactly from column 'c'"),
        (lambda f: f.assign(d=np.sin(f.index)), {"order": 2}, "'d' follows exactly from its own"),
        (lambda f: with_cell(f, "n.a"), {}, "'b'.*'n.a' in row 7"),
        (lambda f: with_cell((f > 0) * 1, "?"), {}, r"'b'.*'\?' in row 7"),
        (lambda f: with_cell(f, np.inf), {}, "'b' is infinite in row 7"),
        (lambda f: f.assign(d=np.where(f.a > 0, "up", "down")), {}, "'d' has the text.*--bins 3"),
        (lambda f: f.set_axis(list("aba"), axis=1), {}, "two columns are named 'a'"),
        (lambda f: f.to_numpy().T, {}, "transposed"),
        (lambda f: f.to_numpy().T.reshape(3, 8, 100), {}, "transposed"),
        (lambda f: f[:8], {}, "too few rows"),
        (lambda f: f[:0], {}, "too few rows"),
        (lambda f: f.a, {}, "a column for each signal"),
        (lambda f: f[["a"]], {}, "at least two signals"),
        (lambda f: [f, f[["a", "b"]]], {}, "trial 2"),
        (lambda f: f, {"trial": "who"}, "no trial column 'who'"),
        (lambda f: f, {"model": "discrete"}, "'a' has 800 distinct values"),
        (lambda f: f, {"model": "poisson"}, "'a' has .* in row 1, not a count"),
        (lambda f: f, {"model": "linear"}, "unknown model"),
        (lambda f: f, {"model": "gaussian", "bins": 4}, "bins belongs"),
        (lambda f: f, {"order": 0}, "order must be"),
        (lambda f: f, {"order": 10**9}, "too few rows"),
        (lambda f: f, {"confidence": 95}, "confidence must"),
        (lambda f: f, {"interval": "wide"}, "unknown interval"),
        (lambda f: f, {"lags": 2}, "lags"),
    ],
)
def test_bad_input_is_named(frame, change, options, message):
    with pytest.raises(ValueError, match=message):
        directed_information(change(frame), **options)


@pytest.mark.skipif(not DATA.exists(), reason="needs the public data sets")
def test_irish_wind_with_and_without_its_dates():
    wind = pd.read_csv(DATA / "wind.data", sep=r"\s+")
    result = directed_information(wind)
    assert "Left out 'Yr', 'Mo', 'Dy'" in said(result)
    assert np.array_equal(result.upper, directed_information(wind.iloc[:, 3:]).upper)
