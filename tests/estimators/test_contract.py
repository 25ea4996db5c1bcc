"""What every model promises, whichever table it is added to later."""

import numpy as np
import pandas as pd
import pytest

from estimators import MODELS, directed_information, mutual_information

ESTIMATORS = [(directed_information, name) for name in MODELS] + [
    (mutual_information, name) for name, model in MODELS.items() if model.independent_rows
]
FIELDS = ("lower", "estimate", "upper", "plugin")


def every(estimators):
    names = [f"{function.__name__}-{model}" for function, model in estimators]
    return pytest.mark.parametrize("estimator", estimators, ids=names)


def only(*models):
    return every([estimator for estimator in ESTIMATORS if estimator[1] in models])


def recording(estimator):
    """Column 0 drives column 1, in the form that the model reads; column 2 stands apart."""
    function, model = estimator
    random = np.random.default_rng(1)
    data = random.normal(size=(600, 3))
    data[:, 1] += np.roll(data[:, 0], function is directed_information)
    if MODELS[model].takes == "symbols":
        return np.digitize(data, [-0.5, 0.5])
    return random.poisson(np.exp(data / 2 + 1)) if MODELS[model].takes == "counts" else data


def run(estimator, data, **options):
    function, model = estimator
    if function is directed_information:
        options["order"] = 1
    return function(data, model=model, **options)


def assert_same(first, second, order=slice(None)):
    for field in FIELDS:
        expected = getattr(first, field)[order][:, order]
        np.testing.assert_allclose(getattr(second, field), expected, rtol=1e-4, atol=1e-7)


@every(ESTIMATORS)
def test_bounds_are_ordered_and_find_only_the_link(estimator):
    data = recording(estimator)
    untouched = data.copy()
    result = run(estimator, data)
    assert (result.lower >= 0).all() and np.isfinite(result.upper).all()
    assert (result.lower <= result.estimate).all() and (result.estimate <= result.upper).all()
    assert not any(getattr(result, field).diagonal().any() for field in FIELDS)
    links = [[0, 1]] if result.order else [[0, 1], [1, 0]]
    assert np.argwhere(result.lower > 0).tolist() == links
    assert (result.model, result.labels, result.rows) == (
        estimator[1],
        (0, 1, 2),
        600 - result.order,
    )
    assert np.array_equal(data, untouched)
    if not result.order:
        assert all((getattr(result, field) == getattr(result, field).T).all() for field in FIELDS)


@every(ESTIMATORS)
def test_reordering_columns_changes_nothing(estimator):
    frame = pd.DataFrame(recording(estimator), columns=list("abc"))
    moved = run(estimator, frame[list("cab")])
    assert moved.labels == tuple("cab")
    assert_same(run(estimator, frame), moved, [2, 0, 1])


@every(ESTIMATORS)
def test_more_confidence_is_wider(estimator):
    data = recording(estimator)
    narrow, wide = (run(estimator, data, confidence=level) for level in (0.8, 0.99))
    assert wide.lower[0, 1] < narrow.lower[0, 1] and wide.upper[0, 1] > narrow.upper[0, 1]


@only(*(name for name, model in MODELS.items() if model.takes != "counts"))
def test_rescaling_changes_nothing(estimator):
    data = recording(estimator)
    assert_same(run(estimator, data), run(estimator, data * [1e-170, 1e170, 3] + [0, 0, 1e4]))


@only("copula", "quantile")
def test_monotone_distortion_changes_nothing(estimator):
    data = recording(estimator)
    assert_same(run(estimator, data), run(estimator, np.exp(5 * data)))


@only("discrete")
@pytest.mark.parametrize("names", [[99, -1, 0], [0.5, 1e9, -2.5], ["on", "off", "idle"]])
def test_renaming_symbols_changes_nothing(estimator, names):
    data = recording(estimator)
    assert_same(run(estimator, data), run(estimator, np.array(names)[data]))


def test_renaming_a_large_alphabet_changes_nothing():
    random = np.random.default_rng(2)
    data = random.integers(20, size=(4000, 2))
    renamed = random.permutation(20)[data]
    estimator = (directed_information, "discrete")
    assert_same(run(estimator, data), run(estimator, renamed))


@pytest.mark.parametrize(
    "form", [np.asfortranarray, lambda x: pd.DataFrame(x.T.copy().T, copy=False)]
)
def test_the_callers_values_stay_as_they_are_in_any_layout(form):
    plain = np.random.default_rng(3).normal(5, 2, size=(300, 3))
    data = form(plain)
    directed_information(data)
    mutual_information(data, given=[2])
    assert np.array_equal(data, plain)
