"""A small share of the coverage study: the hard cases hold, and clean data stay narrow."""

import numpy as np
import pytest
from scipy.signal import butter, lfilter

from estimators import directed_information
from estimators.simulate.var import VarNetwork, gaussian_directed_information


@pytest.mark.parametrize(
    ("coefficients", "noise", "rows"),
    [
        ([[0.5, 0], [0.03, 0.5]], 0, 500),
        ([[0.999, 0], [0.5, 0.5]], 22, 1000),
        ([[0.999, 0], [0.03, 0]], 1, 200),
        ([[0.999, 0], [0.02, 0.999]], 0, 1000),
    ],
    ids=["tiny effect", "drift under noise", "faint coupling", "a walk that sums a walk"],
)
def test_coverage(coefficients, noise, rows):
    """Without the allowance for drift, the last three cover about half the time or less."""
    network, random = VarNetwork(coefficients), np.random.default_rng(0)
    covariances = network.autocovariances(1)
    covariances[0] += noise**2 * np.eye(2)
    truth = gaussian_directed_information(covariances)
    covered = 0
    for _ in range(100):
        data = network.sample(rows, seed=random) + noise * random.normal(size=(rows, 2))
        result = directed_information(data, order=1)
        covered += ((result.lower <= truth) & (truth <= result.upper)).all()
    assert covered >= 93


def test_smooth_signals_and_large_alphabets_are_not_taken_for_slow():
    noise = np.random.default_rng(2).normal(size=(5000, 3))
    smooth = directed_information(lfilter(*butter(4, 0.1), noise, axis=0), order=8)
    assert smooth.upper.max() < 0.02
    many = directed_information(noise[:500], order=1, bins=400)
    assert not any("slow" in notice for notice in smooth.notices + many.notices)


def test_only_the_slow_column_is_named_and_widened():
    data = np.random.default_rng(1).normal(size=(20_000, 3))
    data[:, 1] = data[:, 1].cumsum()
    result = directed_information(data, order=1)
    assert "slow drift of 1," in result.notices[-1] and "--difference" in result.notices[-1]
    assert result.upper[0, 2] < 1e-3 and result.upper[1, 2] > 5 * result.upper[0, 2]
    changes = directed_information(data, order=1, difference=True)
    assert not any("slow" in notice for notice in changes.notices)
