"""Narrow intervals, their p-values, and scenarios that keep the estimates' joint errors."""

import numpy as np
import pytest
from scipy.stats import norm

from estimators import VarNetwork, directed_information, mutual_information

CHAIN = VarNetwork(0.5 * np.eye(6) + 0.3 * np.eye(6, k=-1))


def test_clean_intervals_are_nearly_as_narrow_as_normal_theory():
    ratios = []
    for seed in range(20):
        result = directed_information(CHAIN.sample(300, seed=seed), order=1)
        ideal = (np.sqrt(2 * 296 * result.plugin) + norm.isf(0.05 / 60)) ** 2 / (2 * 296)
        ratios.append((result.upper / ideal)[~np.eye(6, dtype=bool)].mean())
    assert 1 < np.median(ratios) < 1.25


@pytest.mark.parametrize("estimator", [directed_information, mutual_information])
@pytest.mark.parametrize("bins", [None, 3])
def test_a_p_value_is_the_level_at_which_the_lower_end_leaves_zero(estimator, bins):
    data = np.random.default_rng(1).normal(size=(400, 12))
    links = np.linspace(0.1, 0.6, 11)
    data[:, 1:] += links * (data[:, :1] + np.roll(data[:, :1], 1))
    p_value = estimator(data, bins=bins).p_value
    assert ((p_value > 0) & (p_value <= 1)).all() and (p_value.diagonal() == 1).all()
    shown = [
        estimator(data, bins=bins, confidence=level).lower > 0 for level in (0.3, 0.95, 0.9999)
    ]
    assert shown[0].sum() > shown[2].sum()
    for level, links in zip((0.3, 0.95, 0.9999), shown, strict=True):
        assert np.array_equal(p_value < 1 - level, links)


def drawn(result, pairs, seed=0):
    return result.scenarios.among(np.array(pairs)).draw(200, np.random.default_rng(seed))


def test_scenarios_have_three_times_the_estimates_covariance():
    """Signals 1 and 2 are near copies, so what they tell of signal 3 errs together."""

    def fitted(seed):
        data = np.random.default_rng(seed).normal(size=(4000, 3))
        data[:, 1] = data[:, 0] + 0.3 * data[:, 1]
        data[1:, 2] += 0.5 * data[:-1, 0]
        return directed_information(data, order=1)

    results = [fitted(seed) for seed in range(200)]
    across = np.cov([result.estimate[:2, 2] for result in results], rowvar=False)
    within = np.mean([np.cov(drawn(each, [2, 5]).T) for each in results[:30]], axis=0)
    np.testing.assert_allclose(within, 3 * across, rtol=0.25)
    assert within[0, 1] > 0.8 * within[1, 1]


def test_scenarios_repeat_with_their_seed_and_are_symmetric_for_independent_rows():
    result = mutual_information(CHAIN.sample(500, seed=2))
    first = drawn(result, [1, 6], seed=3)
    assert np.array_equal(first, drawn(result, [1, 6], seed=3))
    assert first[:, 0] == pytest.approx(first[:, 1])
    assert not np.array_equal(first, drawn(result, [1, 6], seed=4))
