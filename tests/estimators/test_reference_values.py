"""Values worked out apart from this code; three or more other tools agree on the plug-ins."""

import numpy as np
import pytest

from estimators import directed_information
from estimators.data.sample import Sample
from estimators.intervals.default import memory_factor, root_scale_bounds
from estimators.intervals.persistence import Persistence
from estimators.models.evidence import Evidence
from estimators.models.table import MODELS, named_model


def copying_symbols(symbols):
    random = np.random.RandomState(0)
    x, y = random.randint(0, symbols, 200), random.randint(0, symbols, 200)
    copied = random.rand(199) < 0.6
    y[1:][copied] = x[:-1][copied]
    return np.column_stack([x, y])


def autoregression():
    x, y = np.random.RandomState(0).randn(2, 200)
    for t in range(1, 200):
        x[t] += 0.5 * x[t - 1]
        y[t] += 0.3 * y[t - 1] + 0.4 * x[t - 1]
    return np.column_stack([x, y])


@pytest.mark.parametrize(
    ("data", "order", "forward", "backward"),
    [
        (copying_symbols(2), 1, 0.222548813176, 0.003420838567),
        (copying_symbols(2), 2, 0.258200047675, 0.052276202982),
        (copying_symbols(4), 1, 0.576009252492, 0.107024358100),
        (copying_symbols(4), 2, 0.952146320525, 0.639934789042),
        (autoregression(), 1, 0.164849200976, 0.010796639079),
        (autoregression(), 2, 0.158923960923, 0.007580799358),
    ],
)
def test_plugin_values(data, order, forward, backward):
    plugin = directed_information(data, order=order).plugin
    assert plugin == pytest.approx(np.array([[0, forward], [backward, 0]]), abs=1e-11)


@pytest.mark.parametrize(
    ("plugin", "variance", "rows", "batches", "high", "low", "pairs", "expected"),
    [
        (0.05, 0.12, 1996, 31, 1, 1, 30, (0.0268028267, 0.0803710632)),
        (0, 0, 1996, 31, 1, 1, 30, (0, 0.002989120793)),
        (0.05, 0.1, 19998, 68, 730, 700, 380, (0.02397837611, 0.04117920451)),
    ],
)
def test_common_step(plugin, variance, rows, batches, high, low, pairs, expected):
    evidence = Evidence(Sample(np.zeros((2, 1)), ("x", "y"), np.arange(100), 1))
    evidence.plugin[:], evidence.rows[:], evidence.errors = plugin, rows, np.ones((2, 2, batches))
    evidence.row_variance[:] = variance
    evidence.bias_high[:], evidence.bias_low[:] = high, low
    bounds = root_scale_bounds(evidence, 1, evidence.batches - 1, pairs=pairs, confidence=0.95)
    lower, _, upper = (part[0, 1] for part in bounds[:3])
    assert (lower, upper) == pytest.approx(expected, abs=1e-10)


def test_only_a_target_that_oscillates_beyond_its_order_gets_more_memory():
    values = np.random.default_rng(0).normal(size=(2, 400))
    values[1] += 3 * np.sin(0.6 * np.arange(400))
    sample = Sample(MODELS["gaussian"].prepare(values), ("x", "y"), np.arange(1, 400), 1)
    factor = memory_factor(Persistence(sample))
    assert factor[0, 1] > 3 * factor[0, 0]


@pytest.mark.parametrize(("bins", "expected"), [(None, 2.0967637597), (2, 1.6379694615)])
def test_memory_factor_of_two_walks(bins, expected):
    model = named_model(None, bins) or MODELS["gaussian"]
    walks = np.random.RandomState(0).randn(2, 200).cumsum(1)
    sample = Sample(model.prepare(walks), ("x", "y"), np.arange(1, 200), 1)
    assert memory_factor(Persistence(sample))[1, 0] == pytest.approx(expected, abs=1e-9)
