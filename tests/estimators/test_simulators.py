"""The simulators' exact values match references, and their samples match the exact values."""

import numpy as np
import pytest
from scipy.stats import entropy

from estimators.simulate.markov import MarkovNetwork
from estimators.simulate.var import VarNetwork

CHAIN = [[0.5, 0, 0], [0.4, 0.5, 0], [0, 0.4, 0.5]]


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        (1, [0.0920525146, 0.1165011780, 0.0051670033, 0.0000143026]),
        (3, [0.0920016824, 0.1164468440, 0.0238829544, 0.0000004282]),
    ],
)
def test_var_information_matches_the_reference_values(order, expected):
    information = VarNetwork(CHAIN).directed_information(order)
    assert information[[0, 1, 0, 2], [1, 2, 2, 1]] == pytest.approx(expected, abs=1e-10)
    assert information[:, 0] == pytest.approx(0, abs=1e-20)


def test_var_samples_have_the_exact_autocovariances():
    lags = [[[0.4, 0.2], [-0.3, 0.1]], [[0.1, 0], [0.4, 0.2]]]
    network = VarNetwork(lags, [[1, 0.5], [0.5, 2]])
    series = network.sample(200_000, seed=0)
    for lag, exact in enumerate(network.autocovariances(3)):
        measured = series[lag:].T @ series[: len(series) - lag] / len(series)
        assert measured == pytest.approx(exact, abs=0.03)


def test_a_slow_var_is_stationary_from_its_first_row():
    network = VarNetwork([[0.99]])
    first_rows = [network.sample(1, seed=seed)[0, 0] for seed in range(500)]
    assert np.var(first_rows) == pytest.approx(1 / (1 - 0.99**2), rel=0.2)


def counted_information(series, source, target, order, same_step=False, given=()):
    windows = np.lib.stride_tricks.sliding_window_view(series, order + 1, axis=0)
    x, y = windows[:, source, : order + same_step], windows[:, target, -1:]
    z = np.hstack([windows[:, target, :-1], *(windows[:, signal] for signal in given)])

    def joint(*parts):
        columns = np.hstack(parts)
        return entropy(np.bincount(columns @ 3 ** np.arange(columns.shape[1])))

    return joint(z, y) - joint(z) - joint(x, z, y) + joint(x, z)


@pytest.mark.parametrize("question", [(True, []), (False, [0]), (True, [1])], ids=str)
def test_markov_information_within_a_step_or_given_a_signal_is_the_limit_of_counting(question):
    network = MarkovNetwork.random(4, density=0.8, concentration=0.3, seed=3)
    same_step, given = question
    series, nodes = network.sample(100_000, seed=2), [k for k in range(4) if k not in given]
    exact = network.directed_information(1, same_step=same_step, given=given)
    assert np.abs(exact - network.directed_information(1)[np.ix_(nodes, nodes)]).max() > 0.01
    for source, target in [(0, 1), (1, 0), (2, 0), (1, 2)]:
        counted = counted_information(series, nodes[source], nodes[target], 1, *question)
        assert counted == pytest.approx(exact[source, target], abs=0.006)


@pytest.mark.parametrize(("symbols", "order"), [(2, 2), (3, 1)])
def test_markov_information_is_the_limit_of_counting(symbols, order):
    network = MarkovNetwork.random(3, symbols=symbols, density=0.6, concentration=0.5, seed=1)
    series, exact = network.sample(100_000, seed=2), network.directed_information(order)
    assert exact.max() > 0.05
    for source, target in [(0, 1), (1, 0), (2, 0), (1, 2)]:
        counted = counted_information(series, source, target, order)
        assert counted == pytest.approx(exact[source, target], abs=0.005)


def test_a_large_markov_network_needs_only_each_pairs_ancestors():
    noisy_copy = [[0.9, 0.1], [0.1, 0.9]]
    star = MarkovNetwork([[]] + [[0]] * 19, [[0.5, 0.5]] + [noisy_copy] * 19)
    information = star.directed_information()
    assert information[0, 1:] == pytest.approx(np.log(2) - entropy([0.9, 0.1]))
    assert (information[1:] == 0).all()


def test_minorization_of_a_sticky_chain():
    sticky = MarkovNetwork([[0]], [[[0.9, 0.1], [0.1, 0.9]]])
    assert sticky.minorization(2) == pytest.approx(0.2)
    assert sticky.minorization(5, order=2) == pytest.approx(1 - 0.8**3)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: VarNetwork([[1.0]]), "not stationary"),
        (lambda: VarNetwork([[0.1, 0.2]]), "square"),
        (lambda: VarNetwork([[0.1]], [[-1]]), "positive definite"),
        (lambda: MarkovNetwork([[0]], [[0.5, 0.5]]), "shape"),
        (lambda: MarkovNetwork([[]], [[0.5, 0.6]]), "sum to 1"),
        (lambda: MarkovNetwork([[0], [1]], [np.eye(2)] * 2).directed_information(), "several"),
        (lambda: MarkovNetwork.random(13, density=1, seed=0).directed_information(), "states"),
    ],
)
def test_bad_networks_are_refused(build, message):
    with pytest.raises(ValueError, match=message):
        build()
