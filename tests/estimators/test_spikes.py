"""Spike times give what their binned counts give."""

import numpy as np
import pandas as pd
import pytest

from estimators import Layout, directed_information
from estimators.data.spikes import binned_spikes


@pytest.fixture
def trains():
    random = np.random.default_rng(0)
    leader, other = np.sort(random.uniform(0, 100, (2, 300)))
    return {"a": np.r_[0, leader, 100.05], "b": leader[::2] + 0.1, "c": other}


def as_table(trains):
    rows = [(time, unit) for unit, train in trains.items() for time in train]
    return pd.DataFrame(rows, columns=["when", "cell"])


def test_every_form_gives_the_binned_result(trains):
    counts = np.column_stack([np.histogram(t, np.arange(1002) / 10)[0] for t in trains.values()])
    expected = directed_information(counts > 0, order=1)
    table = as_table(trains)
    numbered = np.column_stack([table.cell.map(ord), table.when])
    for data in (trains, list(trains.values()), table.sort_values("when"), numbered):
        result = directed_information(data, bin_width=0.1, order=1)
        np.testing.assert_allclose(result.upper, expected.upper)
    assert result.labels == (97, 98, 99) and result.model == "discrete"
    assert directed_information(table, bin_width=0.1).labels == tuple("abc")
    by_counts = directed_information(trains, bin_width=0.1, order=1, model="poisson")
    assert by_counts.plugin == pytest.approx(
        directed_information(counts, order=1, model="poisson").plugin
    )


def test_silent_and_duplicated_units_are_named(trains):
    result = directed_information(trains | {"d": [], "e": trains["c"]}, bin_width=0.1)
    assert result.labels == tuple("abc") and "units 'd', 'e'" in " ".join(result.notices)


def test_wide_bins_are_counts(trains):
    assert directed_information(trains, bin_width=1).model == "poisson"


def test_spikes_on_the_edges_of_bins_are_counted_exactly_hours_into_a_record():
    bins = np.random.default_rng(1).random((2, 4000)) < 0.3
    bins[:, [0, -1]] = True
    times = [[float(f"{18_000 + k / 1000:.3f}") for k in np.flatnonzero(row)] for row in bins]
    np.testing.assert_array_equal(binned_spikes(times, 0.001, Layout()).values, bins)


def test_trials_are_binned_apart(trains):
    table = pd.concat([as_table(trains).assign(run=run) for run in (1, 2)])
    assert directed_information(table, bin_width=0.1, order=1, trial="run").rows == 2 * 1000


def test_spikes_without_a_width_do_not_pass_for_two_signals(trains):
    table = as_table(trains)
    with pytest.raises(ValueError, match="--bin-width"):
        directed_information(table.assign(cell=table.cell.map(ord)))


@pytest.mark.parametrize(
    ("width", "message"), [(0, "positive"), (1e-12, "wider"), (20, "too few|two signals")]
)
def test_bad_widths(trains, width, message):
    with pytest.raises(ValueError, match=message):
        directed_information(trains, bin_width=width)
