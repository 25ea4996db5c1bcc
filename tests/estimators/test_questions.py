"""The same step, given columns, seasons, drift and delays, against direct fits and counts."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.signal import lfilter

from estimators import MODELS, VarNetwork, directed_information, mutual_information

CONDITIONAL = [name for name, model in MODELS.items() if model.conditional]


def noise(rows, signals, seed=0, memory=0.4):
    shocks = np.random.default_rng(seed).normal(size=(rows, signals))
    return lfilter([1], [1, -memory], shocks, axis=0)


def as_read_by(model, data):
    if MODELS[model].takes == "counts":
        return np.random.default_rng(9).poisson(np.exp(data / 3 + 1.5))
    return (data > 0) * 1 if MODELS[model].takes == "symbols" else data


def links(result):
    return np.argwhere(result.lower > 0).tolist()


def said(result):
    return " ".join(result.notices)


def log_likelihood(model, present, columns):
    """The mean over the rows, up to a constant."""
    if model == "discrete":
        with_present = np.column_stack([columns, present])
        counts = [
            np.unique(part, axis=0, return_counts=True)[1] for part in (with_present, columns)
        ]
        return (counts[0] @ np.log(counts[0]) - counts[1] @ np.log(counts[1])) / len(present)
    design = np.column_stack(
        [np.ones(len(present)), np.log1p(columns) if model == "poisson" else columns]
    )
    if model == "gaussian":
        return -np.log(np.linalg.lstsq(design, present)[1][0]) / 2
    return -minimize(
        lambda weights: np.mean(np.exp(design @ weights) - present * (design @ weights)),
        np.zeros(design.shape[1]),
        jac=lambda weights: (np.exp(design @ weights) - present) @ design / len(present),
        tol=1e-10,
    ).fun


@pytest.mark.parametrize("model", ["gaussian", "discrete", "poisson"])
@pytest.mark.parametrize(("same_step", "given"), [(True, []), (False, [2]), (True, [2])])
@pytest.mark.parametrize(
    ("order", "form"), [(1, "plain"), (2, "plain"), (1, "trials"), (3, "plain")]
)
def test_plugin_values_are_those_of_a_direct_fit(model, same_step, given, order, form):
    data = noise(3000, 3)
    data[:, 1] += 0.5 * data[:, 0] + 0.5 * np.roll(data[:, 0], 1) + np.roll(data[:, 2], 1)
    frame = pd.DataFrame(as_read_by(model, data))
    trials = frame.groupby(frame.index // (300 if form == "trials" else 3000))
    result = directed_information(
        [trial.to_numpy() for _, trial in trials],
        model=model,
        order=order,
        same_step=same_step,
        given=given,
    )
    assert (result.labels, result.given) == (tuple(range(3 - len(given))), tuple(given))
    for source, target in ((0, 1), (1, 0)):
        kept = [(target, lag) for lag in range(1, order + 1)]
        kept += [(column, lag) for column in given for lag in range(order + 1)]
        added = [(source, lag) for lag in range(1 - same_step, order + 1)]
        terms = [trials[column].shift(lag) for column, lag in [(target, 0), *kept, *added]]
        table = pd.concat(terms, axis=1).dropna().to_numpy()
        alone, helped = (
            log_likelihood(model, table[:, 0], table[:, 1:end]) for end in (1 + len(kept), None)
        )
        assert result.plugin[source, target] == pytest.approx(helped - alone, abs=1e-7)


def test_a_weekly_season_is_a_mean_for_each_day_even_past_a_gap():
    data = noise(1400, 2) + np.array([0, 3, -1, 2, 0, 5, 1])[np.arange(1400) % 7, None]
    data[500:503], data[800, 0] = np.nan, np.nan
    frame = pd.DataFrame(data)
    days = [(frame.index.to_series() % 7 == day) * 1.0 for day in range(6)]
    table = (
        pd.concat([frame[1], *days, frame[1].shift(), frame[0].shift()], axis=1).dropna().to_numpy()
    )
    alone, helped = (log_likelihood("gaussian", table[:, 0], table[:, 1:end]) for end in (-1, None))
    assert directed_information(data, order=1, season=7).plugin[0, 1] == pytest.approx(
        helped - alone
    )


def test_given_independent_rows_have_their_partial_correlation():
    data = noise(2000, 3, memory=0)
    data[:, :2] += data[:, 2:]
    precision = np.linalg.inv(np.cov(data.T))
    partial = precision[0, 1] ** 2 / (precision[0, 0] * precision[1, 1])
    result = mutual_information(data, given=[2])
    assert result.plugin[0, 1] == pytest.approx(-np.log1p(-partial) / 2)
    assert not result.lower.any() and mutual_information(data).lower[0, 1] > 0


TIME = np.arange(6000)
SHARED = {
    "season": (2 * np.sin(2 * np.pi * TIME / 50.5), {"season": 50.5}, "--season 50.5"),
    "sharp season": (3.0 * (TIME % 24 < 5) - 1, {"season": 24}, "--season 24"),
    "drift": (3 * np.sin(TIME / 1500) - TIME / 3000, {"detrend": True}, "--detrend"),
}


@pytest.mark.parametrize("model", CONDITIONAL)
@pytest.mark.parametrize("kind", SHARED)
def test_what_signals_share_in_time_is_no_link_once_it_is_given(model, kind):
    shared, options, advice = SHARED[kind]
    data = noise(6000, 4, seed=1)
    data[1:, 1] += 0.6 * data[:-1, 0]
    data = as_read_by(model, data + shared[:, None])
    plain, given = (directed_information(data, model=model, **each) for each in ({}, options))
    assert plain.estimate[2, 3] > 3 * given.estimate[2, 3] and advice in said(plain)
    # Seen through noise, a target also tells a little of its source.
    assert links(given) in ([[0, 1]], [[0, 1], [1, 0]]) and advice not in said(given)


@pytest.mark.parametrize("model", ["gaussian", "copula", "discrete", "poisson"])
@pytest.mark.parametrize("lags", [(0, 1), (1, 3), (9, 20)])
def test_a_common_driver_is_no_link_once_it_is_given(model, lags):
    data = noise(6000, 4, seed=2, memory=0)
    driver = as_read_by(model, 2 * data[:, 3])
    felt = np.log1p(driver) if model == "poisson" else driver
    for column, lag in enumerate(lags):
        data[:, column] += np.roll(felt - felt.mean(), lag) / felt.std()
    data[1:, 2] += data[:-1, 1]
    frame = pd.DataFrame(as_read_by(model, data[:, :3]), columns=list("abc")).assign(d=driver)
    assert directed_information(frame.drop(columns="d"), model=model).lower[0, 1] > 0
    assert links(directed_information(frame, model=model, given="d")) == [[1, 2]]


def test_words_can_be_given_to_a_model_of_numbers():
    states = np.random.default_rng(3).integers(3, size=3000)
    frame = pd.DataFrame(noise(3000, 2, seed=2, memory=0) + np.array([0, 2, -1])[states, None])
    frame["state"] = np.array(["rest", "walk", "run"])[states]
    assert not directed_information(frame, given=["state"], same_step=True).lower.any()


@pytest.mark.parametrize("model", CONDITIONAL)
def test_both_directions_share_the_interval_of_the_same_step(model):
    data = noise(5000, 3, seed=4)
    data[:, 1] += data[:, 0]
    data[:, 2] += data[:, 1] + np.roll(data[:, 1], 1)
    data = as_read_by(model, data)
    result = directed_information(data, model=model, same_step=True)
    for whole, lagged in ((result.lower, result.lagged_lower), (result.upper, result.lagged_upper)):
        assert whole - lagged == pytest.approx((whole - lagged).T)
    assert result.lower[0, 1] > 0 and result.lower[1, 0] > 0 and result.delay[0, 1] == 0
    assert result.direction_settled[1, 2] and not result.direction_settled[2, 1]
    assert np.array_equal(result.lower > 0, result.p_value < 0.05)


def test_advice_is_given_only_where_the_record_calls_for_it():
    data = noise(2000, 4, seed=5)
    data[1:, 1] += data[:-1, 0]
    for quiet in (data, data.cumsum(axis=0)):
        assert "--s" not in said(directed_information(quiet))
    assert "--same-step" in said(directed_information(noise(2000, 4) + data[:, 3:]))


def test_the_exact_values_of_a_var_lie_in_the_intervals():
    network = VarNetwork(VarNetwork.random(4, seed=1).coefficients, (np.eye(4) + 1) / 2)
    truth = network.directed_information(2, same_step=True, given=[1])
    result = directed_information(
        network.sample(50_000, seed=0), order=2, same_step=True, given=[1]
    )
    assert ((result.lower <= truth) & (truth <= result.upper)).all()
    assert (result.upper - result.lower).max() < 0.06 < truth.max()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "garch", "same_step": True}, "same_step does not go with the garch model"),
        ({"model": "threshold", "season": 7}, "season does not go with the threshold model"),
        ({"interval": "delta", "detrend": True}, "detrend goes with the default interval"),
        ({"given": ["z"]}, "no column 'z'"),
        ({"given": ["a", "b"]}, "at least two signals"),
        ({"season": 1}, "at least 2"),
        ({"season": "year"}, "season must be"),
        ({"bins": 6, "given": "a", "order": 2}, "given would split each table"),
    ],
)
def test_a_question_that_cannot_be_answered_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        directed_information(pd.DataFrame(noise(500, 3), columns=list("abc")), **options)


def test_a_chosen_order_leaves_the_tables_room_for_what_is_given():
    data = noise(3000, 5, seed=6, memory=0)
    data[3:, 1] += 3 * data[:-3, 0]
    result = directed_information(data > 0, given=[2, 3, 4])
    assert result.near == 1 and links(result) in ([], [[0, 1]])
