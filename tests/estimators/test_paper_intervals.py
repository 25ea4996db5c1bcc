"""Each of the paper's interval methods gives the width that its theory says."""

import numpy as np
import pytest
from scipy.stats import chi2

from estimators import (
    FiniteSampleBound,
    MarkovNetwork,
    VarNetwork,
    directed_information,
    mutual_information,
    pilot_bound,
)
from estimators.planning import simultaneous_quantile

LINK = VarNetwork([[0, 0], [1, 0]])  # ρ² = 1/2, which is also n times the estimate's variance
ROWS = 20_000
MIXING = {"interval": "finite-sample", "mixing_steps": 2, "minorization": 1}


def test_theorem_2_puts_its_half_width_around_the_plugin_value():
    data = np.random.default_rng(0).integers(2, size=(5_000_000, 2), dtype=np.int8)
    found = directed_information(data, order=1, **MIXING)
    bound = FiniteSampleBound(signals=2, symbols=2, mixing_steps=2, minorization=1)
    assert found.upper[0, 1] == pytest.approx(found.plugin[0, 1] + bound.half_width(found.rows))
    assert found.upper[0, 1] < np.log(2)


def test_theorem_2_says_when_it_rules_nothing_out():
    found = directed_information(
        MarkovNetwork.random(2, seed=0).sample(500, seed=0), order=1, **MIXING
    )
    assert (found.lower[0, 1], found.upper[0, 1]) == (0, np.log(2))
    assert "rules out no value" in found.notices[-1]


@pytest.mark.parametrize("model", ["var", "gaussian", "garch"])
def test_the_delta_method_gives_the_asymptotic_variance(model):
    found = directed_information(LINK.sample(ROWS, seed=1), order=1, model=model, interval="delta")
    expected = 2 * simultaneous_quantile(2, 0.95) * np.sqrt(0.5 / ROWS)
    assert found.upper[0, 1] - found.lower[0, 1] == pytest.approx(expected, rel=0.12)


def test_the_networks_delta_method_agrees_with_the_pairs():
    data = VarNetwork.random(4, seed=2).sample(ROWS, seed=2)
    whole, pairs = (
        directed_information(data, order=2, model=model, interval="delta")
        for model in ("var", "gaussian")
    )
    assert whole.estimate == pytest.approx(pairs.estimate, abs=1e-3)
    assert whole.upper - whole.estimate == pytest.approx(
        pairs.upper - pairs.estimate, rel=0.25, abs=1e-4
    )


def test_region_sampling_reaches_the_ends_of_the_ellipsoid():
    data = LINK.sample(ROWS, seed=3)
    found = directed_information(data, order=1, model="var", interval="region", draws=20_000)
    # The information is ½ ln(1 + b²), of slope ½ at b = 1, and b has the variance 1/n.
    expected = np.sqrt(chi2.ppf(0.95, 4) / ROWS)
    assert found.upper[0, 1] - found.lower[0, 1] == pytest.approx(expected, rel=0.06)


def test_entropy_regions_add_the_ranges_of_both_entropies():
    data = LINK.sample(5000, seed=4)
    found = directed_information(data, order=1, model="var", interval="entropy-region", draws=1000)
    # Each entropy is ln σ plus a constant, and ln σ has the variance 1/2n.
    radii = np.sqrt(chi2.ppf(1 - 0.05 / 4, [3, 4]) / (2 * 5000))
    assert found.upper[0, 1] - found.lower[0, 1] == pytest.approx(2 * radii.sum(), rel=0.15)


def test_region_sampling_skips_draws_that_are_not_stationary():
    data = VarNetwork([[0.99, 0], [0.3, 0.5]]).sample(300, seed=5)
    found = directed_information(data, order=1, model="var", interval="region")
    assert 0 < found.lower[0, 1] < found.estimate[0, 1] < found.upper[0, 1] < np.inf


@pytest.mark.parametrize("interval", ["region", "entropy-region"])
def test_sampled_intervals_follow_their_seed(interval):
    data = LINK.sample(300, seed=6)
    first, again, other = (
        directed_information(data, interval=interval, draws=20, seed=seed).upper
        for seed in (1, 1, 2)
    )
    assert (first == again).all()
    assert (first != other).any()


def test_a_pilot_gives_theorem_3_its_variance():
    bound = pilot_bound(LINK.sample(ROWS, seed=7), order=1)
    assert (bound.signals, bound.variance) == (2, pytest.approx(0.5, rel=0.25))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (MIXING, "needs the model discrete"),
        ({"interval": "finite-sample", "bins": 2}, "mixing_steps"),
        ({"interval": "region", "model": "garch"}, "needs the model var"),
        ({"interval": "entropy-region", "bins": 2}, "needs the model var, threshold"),
        ({"interval": "region", "draws": 0}, "draws"),
    ],
)
def test_a_method_refuses_what_it_is_not_for(options, message):
    with pytest.raises(ValueError, match=message):
        directed_information(LINK.sample(200, seed=0), **options)


def test_data_with_no_network_var_are_refused():
    data = VarNetwork.random(3, seed=0).sample(200, seed=0)
    with pytest.raises(ValueError, match="rows in time"):
        mutual_information(data, interval="region")
    with pytest.raises(ValueError, match="several others"):
        directed_information(data - data.mean(axis=1, keepdims=True), order=1, interval="region")
    data[:, 0] += 1.04 ** np.arange(200)
    with pytest.raises(ValueError, match="not stationary"):
        directed_information(data, order=1, interval="region")


@pytest.mark.parametrize(
    ("options", "tolerance"),
    [
        (MIXING | {"bins": 2}, 1e-9),
        ({"interval": "delta", "model": "var"}, 1e-6),
        ({"interval": "delta", "model": "threshold"}, 1e-6),
        ({"interval": "region", "model": "var", "draws": 5000}, 0.01),
        ({"interval": "entropy-region", "model": "var"}, 0.05),
        ({"interval": "entropy-region", "model": "garch"}, 0.1),
    ],
)
def test_bounds_are_ordered_and_ignore_the_columns_order_and_units(options, tolerance):
    data = LINK.sample(2000, seed=8)
    plain = directed_information(data, order=1, **options)
    moved = directed_information(data[:, ::-1] * [1e-9, 1e9] + [0, 5e9], order=1, **options)
    assert (np.diff([0 * plain.lower, plain.lower, plain.estimate, plain.upper], axis=0) >= 0).all()
    for field in ("lower", "estimate", "upper"):
        assert pytest.approx(getattr(plain, field), abs=tolerance) == getattr(moved, field).T
