"""Three things that a record may not be: short in its lags, independent by rows, and complete."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from estimators import VarNetwork, directed_information, mutual_information

DELAYS = {(0, 1): 2, (1, 2): 6, (1, 3): 15, (0, 4): 31}


def delayed_tree(own=(0.5,), rows=6000, seed=0, delays=DELAYS):
    data = np.random.default_rng(seed).normal(size=(rows + 300, 1 + len(delays)))
    data[:, 0] = lfilter([1], [1, *-np.array(own)], data[:, 0])
    for (source, target), delay in delays.items():
        data[delay:, target] += 0.5 * data[:-delay, source] / data[:, source].std()
        data[:, target] = lfilter([1], [1, *-np.array(own)], data[:, target])
    return data[300:]


def best_sources(result):
    return {(int(result.estimate[:, target].argmax()), target) for target in range(1, 5)}


@pytest.mark.parametrize("own", [(0,), (0.5,), (0.9,), (1.5, -0.8)])
@pytest.mark.parametrize("model", ["gaussian", "copula"])
def test_long_delays_give_the_true_sources(own, model):
    result = directed_information(delayed_tree(own), model=model)
    assert best_sources(result) == set(DELAYS)
    assert result.order >= 31 and all(result.lower[pair] > 0 for pair in DELAYS)
    assert {pair: result.delay[pair] for pair in DELAYS} == DELAYS
    assert result.lags(0, 4)[1][-3:] == [30, 31, 32]


@pytest.mark.parametrize("form", ["symbols", "counts", "gaps", "trials", "threshold"])
def test_long_delays_in_other_forms(form):
    random, data = np.random.default_rng(1), delayed_tree()
    data, model = {
        "symbols": (np.array([1, 0, 2])[np.digitize(data, [-0.5, 0.5])], None),
        "counts": (random.poisson(np.exp(data / 2 + 1)), "poisson"),
        "gaps": (np.where(random.random(data.shape) < 0.1, np.nan, data), None),
        "trials": (data.reshape(50, 120, 5), None),
        "threshold": (data[:2000], "threshold"),
    }[form]
    result = directed_information(data, model=model)
    assert best_sources(result) == set(DELAYS)
    assert {pair: result.delay[pair] for pair in DELAYS} == DELAYS


def test_a_long_delay_costs_the_other_pairs_no_width():
    data = np.random.default_rng(12).normal(size=(4000, 4))
    plain = directed_information(data)
    data[120:, 1] += data[:-120, 0]
    result = directed_information(data)
    assert plain.order == 1 and np.argwhere(result.lower > 0).tolist() == [[0, 1]]
    assert result.upper[2, 3] == pytest.approx(plain.upper[2, 3], rel=0.1)


def test_a_signals_own_long_memory_is_not_credited_to_its_child():
    data = np.random.default_rng(3).normal(size=(6000, 2))
    data[:, 0] = lfilter([1], [1, *[0] * 23, -0.6], data[:, 0])
    data[20:, 1] += data[:-20, 0]
    assert np.argwhere(directed_information(data).lower > 0).tolist() == [[0, 1]]


@pytest.mark.parametrize("seed", range(6))
def test_paths_through_near_links_leave_the_order_alone(seed):
    data = VarNetwork.random(6, density=0.5, seed=seed).sample(5000, seed=seed)
    chosen = directed_information(data)
    assert chosen.order <= 8
    assert np.array_equal(chosen.upper, directed_information(data, order=chosen.order).upper)


def test_a_periodic_stimulus_stays_a_signal():
    data = np.random.default_rng(4).normal(size=(3000, 2))
    data[:, 0] = np.arange(3000) // 20 % 2
    data[1:, 1] += data[:-1, 0]
    assert directed_information(data).lower[0, 1] > 0


@pytest.mark.parametrize("bins", [None, 2])
def test_dependent_rows_show_no_false_link(bins):
    network, random = VarNetwork(0.99 * np.eye(5)), np.random.default_rng(5)
    results = [mutual_information(network.sample(2000, seed=random), bins=bins) for _ in range(40)]
    assert sum(result.lower.any() for result in results) <= 2
    assert all("--unordered" in result.notices[-1] for result in results)


def test_a_sorted_table_can_say_so():
    data = np.random.default_rng(6).normal(size=(2000, 3))
    data[:, 1] += 2 * data[:, 0]
    plain, by_first = mutual_information(data), data[data[:, 0].argsort()]
    told = mutual_information(by_first, unordered=True)
    assert not any("--unordered" in notice for notice in plain.notices + told.notices)
    assert told.upper == pytest.approx(mutual_information(data, unordered=True).upper)
    assert told.lower[0, 1] > mutual_information(by_first).lower[0, 1]


@pytest.mark.parametrize("order", [0, 1, 2])
@pytest.mark.parametrize("symbols", [None, 2, 12])
def test_each_pair_uses_the_rows_that_it_has(order, symbols):
    random = np.random.default_rng(7)
    data = random.integers(symbols, size=(900, 4)) if symbols else random.normal(size=(900, 4))
    frame = pd.DataFrame(data).mask(random.random(data.shape) < [0.1, 0.15, 0, 0.3])
    options = {"model": "discrete" if symbols else "gaussian"}
    if order:
        result = directed_information(frame, order=order, **options)
    else:
        result = mutual_information(frame, **options)

    for source, target in ((0, 1), (2, 3), (3, 2)):
        lags = range(1, order + 1)
        own = [frame[target].shift(lag) for lag in lags]
        added = [frame[source].shift(lag) for lag in lags or [0]]
        table = pd.concat([frame[target], *own, *added], axis=1).dropna().to_numpy()
        gain = entropy_of_first(table[:, : 1 + order], symbols) - entropy_of_first(table, symbols)
        assert result.plugin[source, target] == pytest.approx(gain)


def entropy_of_first(table, symbolic):
    """Given the other columns, and up to a constant."""
    if not symbolic:
        design = np.column_stack([np.ones(len(table)), table[:, 1:]])
        return np.log(np.linalg.lstsq(design, table[:, 0])[1][0]) / 2
    counts = [np.unique(part, axis=0, return_counts=True)[1] for part in (table[:, 1:], table)]
    return (counts[0] @ np.log(counts[0]) - counts[1] @ np.log(counts[1])) / len(table)


def test_two_columns_that_never_meet_are_named():
    frame = pd.DataFrame(np.random.default_rng(8).normal(size=(400, 3)), columns=list("abc"))
    frame.loc[:250, "a"] = frame.loc[250:, "b"] = np.nan
    with pytest.raises(ValueError, match=r"too few rows.*'a'.*--drop a"):
        directed_information(frame)
