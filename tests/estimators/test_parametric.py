"""Maximum likelihood, the sandwich and the delta method, and the models that are built on them."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.stats import chi2

from benchmarks.nonlinear_series import driven_pair
from estimators import MODELS, Likelihood, VarNetwork, directed_information, likelihood_model
from estimators.models.parametric.pairs import PairRows

NONLINEAR = ["threshold", "bilinear", "garch"]
CHAIN = VarNetwork([[0.5, 0, 0], [0.4, 0.5, 0], [0, 0.4, 0.5]])


def normal(values):
    def log_likelihood(theta):
        return -(((values - theta[0]) / theta[1]) ** 2) / 2 - np.log(theta[1])

    return Likelihood(log_likelihood, [0, values.std() / 3], [(None, None), (1e-12, None)])


@pytest.mark.parametrize("unit", [1, 1e6, 1e-4])
def test_the_sandwich_sees_through_a_wrong_likelihood(unit):
    values = unit * np.random.default_rng(0).laplace(size=50_000)
    estimate = normal(values).fit()
    assert estimate.parameters / unit == pytest.approx(
        [values.mean(), values.std()] / np.array(unit), abs=1e-4
    )
    # Laplace noise has variance 2 and kurtosis 6, where a normal likelihood would assume 3.
    expected = unit * np.sqrt(np.array([2, 2 * 5 / 4]) / len(values))
    assert estimate.standard_errors == pytest.approx(expected, rel=0.08)


def test_the_sandwich_allows_for_correlated_rows():
    values = lfilter([1], [1, -0.5], np.random.default_rng(1).normal(size=50_000))
    assert normal(values).fit().standard_errors[0] == pytest.approx(2 / np.sqrt(50_000), rel=0.08)


def test_the_delta_method_is_the_jacobians_quadratic_form():
    estimate = normal(np.random.default_rng(2).gamma(3, size=2000)).fit()
    mean, deviation = estimate.parameters
    derived = estimate.delta_method(lambda theta: [theta[0] / theta[1], np.log(theta[1])])
    jacobian = np.array([[1 / deviation, -mean / deviation**2], [0, 1 / deviation]])
    assert derived.covariance == pytest.approx(jacobian @ estimate.covariance @ jacobian.T)


def test_region_draws_fill_the_confidence_ellipsoid_evenly():
    estimate = normal(np.random.default_rng(3).gamma(3, size=2000)).fit()
    offsets = estimate.sample_region(4000, confidence=0.9, seed=0) - estimate.parameters
    squares = np.vecdot(offsets @ np.linalg.inv(estimate.covariance), offsets) / chi2.ppf(0.9, 2)
    assert np.quantile(squares, [0.25, 0.5, 1]) == pytest.approx([0.25, 0.5, 1], abs=0.02)


def pair_likelihood(model, rows):
    """Of the driven signal given the source, in the simulation's own units."""
    source, target, _ = driven_pair(model, 0.5, rows, np.random.default_rng(4)).T
    restarts = np.arange(rows - 1) % 5000 == 0
    return MODELS[model].evidence.build(
        PairRows(target[1:], target[:-1, None], source[:-1, None], restarts)
    )


@pytest.mark.parametrize("model", NONLINEAR)
def test_the_written_scores_are_the_likelihoods_gradient(model):
    likelihood = pair_likelihood(model, 5200)
    point = likelihood.maximize() + 0.01
    by_differences = replace(likelihood, scores=None)._scores(point)
    assert np.allclose(likelihood.scores(point), by_differences, atol=1e-5)


@pytest.mark.parametrize(
    ("model", "truth"),
    [
        ("threshold", [0, 0.2, -0.4, -0.5, -1, 0.9, 1]),
        ("bilinear", [0, 0, 0.25, 0, 0.3, 0, 0.3]),
        ("garch", [0.1, 0.1, 0.8, 0, 0.3, 0.5, 0.5]),
    ],
)
def test_each_model_recovers_its_own_parameters(model, truth):
    estimate = pair_likelihood(model, 20_000).fit()
    assert (estimate.standard_errors < 0.05).all()
    assert (np.abs(estimate.parameters - truth) < 4 * estimate.standard_errors).all()


@pytest.mark.parametrize("model", NONLINEAR)
def test_each_model_finds_what_a_linear_one_misses_and_nothing_else(model):
    data = driven_pair(model, 0.5, 4000, np.random.default_rng(5))
    found = directed_information(data, model=model, order=1)
    assert np.argwhere(found.lower).tolist() == [[0, 1]]
    assert found.estimate[0, 1] > directed_information(data, order=1).estimate[0, 1] + 0.01


@pytest.mark.parametrize("model", NONLINEAR)
def test_each_model_covers_the_exact_information_of_a_linear_link(model):
    network = VarNetwork([[0, 0], [0.6, 0]])
    found = directed_information(network.sample(5000, seed=6), model=model, order=2)
    truth = network.directed_information(2)
    assert (found.lower <= truth).all()
    assert (truth <= found.upper).all()
    assert found.estimate == pytest.approx(truth, abs=0.02)


@pytest.mark.parametrize("model", NONLINEAR)
def test_no_recursion_runs_from_one_trial_into_the_next(model):
    generator = np.random.default_rng(7)
    trials = [driven_pair(model, 0.5, 60, generator)[:, :2] for _ in range(10)]
    forward, backward = (
        directed_information(t, model=model, order=1) for t in (trials, trials[::-1])
    )
    assert forward.plugin == pytest.approx(backward.plugin, abs=1e-6)


@pytest.mark.parametrize("size", [30, 1e6])
def test_one_outlier_is_no_link_in_volatility(size):
    data = np.random.default_rng(0).normal(size=(400, 2))
    data[100, 0], data[99, 1] = size, 2.5
    assert not directed_information(data, model="garch", order=1).lower.any()


def users_linear_model(rows):
    design = np.column_stack([np.ones(len(rows.present)), rows.own_past, rows.source_past])

    def log_likelihood(theta):
        return -((rows.present - design @ theta[1:]) ** 2) * np.exp(-2 * theta[0]) / 2 - theta[0]

    return Likelihood(log_likelihood, np.zeros(1 + design.shape[1]))


@pytest.mark.parametrize(("unit", "level"), [(1, 0), (50, 1000), (0.001, 0)])
def test_a_users_gaussian_likelihood_gives_the_gaussian_models_values(unit, level):
    data = level + unit * CHAIN.sample(1000, seed=8)
    own = directed_information(data, model=likelihood_model(users_linear_model, name="mine"))
    shipped = directed_information(data, model="gaussian")
    assert (own.model, own.order) == ("mine", shipped.order)
    assert own.plugin == pytest.approx(shipped.plugin, abs=1e-6)
    assert own.estimate == pytest.approx(shipped.estimate, abs=1e-6)
    assert own.upper == pytest.approx(shipped.upper, rel=0.35)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda rows: Likelihood(lambda theta: -theta @ theta, [1]), "each row"),
        (lambda rows: Likelihood(lambda theta: np.log(theta * rows.present), [1]), "not finite"),
        (
            lambda rows: Likelihood(lambda theta: theta[0] * rows.present, [1, 2], [(0, 1)]),
            "bounds",
        ),
    ],
)
def test_a_faulty_likelihood_is_named(build, message):
    with pytest.raises(ValueError, match=message):
        directed_information(CHAIN.sample(200, seed=0), model=likelihood_model(build))


@pytest.mark.parametrize("model", NONLINEAR)
def test_an_exact_prediction_is_named(model):
    data = CHAIN.sample(200, seed=0)
    data[1:, 2] = data[:-1, 0]
    with pytest.raises(ValueError, match=r"column 2 .* column 0.*exactly"):
        directed_information(data, model=model, order=1)
