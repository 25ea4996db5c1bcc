"""The fast kernels against their definitions, worked out slowly."""

from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.stats import hypergeom

from estimators import MODELS, mutual_information, plugin_mutual_information
from estimators.data.sample import Sample
from estimators.intervals import persistence
from estimators.intervals.default import memory_factor
from estimators.intervals.persistence import Persistence
from estimators.models.counting import tables

DATA = Path(__file__).parents[3] / "shared" / "data"


def gappy_sample(model, values, order):
    rows = np.setdiff1d(np.arange(order, values.shape[1]), np.r_[50:60, 200:204])
    return Sample(MODELS[model].prepare(values), tuple(range(len(values))), rows, order)


def variance_of(sample, influence):
    by_row = influence @ influence / (sample.size - 1)
    totals = np.add.reduceat(influence, sample.batch_edges[:-1])
    by_batch = len(totals) / (len(totals) - 1) * totals @ totals / sample.size
    return by_row, by_batch


def variances(evidence):
    return evidence.row_variance[2, 1], evidence.batch_variance[2, 1]


def pair_of(sample, source, target):
    window = sample.window()
    return window[0, target], window[1:, target].T, window[list(sample.source_lags), source].T


@pytest.mark.parametrize("order", [0, 1, 3])
def test_gaussian_evidence_is_that_of_two_regressions(order):
    values = np.random.default_rng(order).standard_t(5, (3, 400)).cumsum(axis=1)
    sample = gappy_sample("gaussian", values, order)
    evidence = MODELS["gaussian"].evidence(sample)
    y, z, x = pair_of(sample, 2, 1)
    designs = (np.column_stack([np.ones(len(y)), *parts]) for parts in ([z], [z, x]))
    u, e = ((y - design @ np.linalg.lstsq(design, y)[0]) ** 2 for design in designs)
    assert evidence.plugin[2, 1] == pytest.approx(np.log(u.mean() / e.mean()) / 2)
    assert variances(evidence) == pytest.approx(
        variance_of(sample, (u / u.mean() - e / e.mean()) / 2)
    )


def test_a_large_table_has_the_variances_of_its_parts():
    values = np.random.default_rng(0).normal(size=(80, 20_000))
    values[1, 1:] += values[2, :-1]
    large, small = (
        MODELS["gaussian"].evidence(gappy_sample("gaussian", part, 1))
        for part in (values, values[:3])
    )
    np.testing.assert_allclose(large.row_variance[:3, :3], small.row_variance, rtol=1e-3)
    np.testing.assert_allclose(large.batch_variance[:3, :3], small.batch_variance, rtol=1e-3)


def cell_null_mean(rows, with_x, with_y):
    mean = with_x * with_y / rows
    if mean > 30:
        return (rows - with_x) * (rows - with_y) / (rows * (rows - 1))
    counts = np.arange(1, with_x + 1)
    return 2 * hypergeom.pmf(counts, rows, with_x, with_y) @ (counts * np.log(counts / mean))


def jackknife(counter):
    return sum(2 * c + 2 * c * (c - 1) * np.log(1 - 1 / max(c, 2)) for c in counter.values())


@pytest.mark.parametrize("most_dense_cells", [0, 10_000], ids=["by rows", "by bits"])
@pytest.mark.parametrize("order", [0, 1, 2])
def test_discrete_evidence_is_that_of_the_table(order, most_dense_cells, monkeypatch):
    monkeypatch.setattr(tables, "MOST_DENSE_CELLS", most_dense_cells)
    values = np.random.default_rng(order).binomial([[1], [2], [3]], 0.3, (3, 900))
    sample = gappy_sample("discrete", values, order)
    evidence = MODELS["discrete"].evidence(sample)
    y, z, x = pair_of(sample, 2, 1)
    cells = list(zip(map(tuple, z), map(tuple, x), y, strict=True))
    zxy, zx = Counter(cells), Counter(cell[:2] for cell in cells)
    zy, zs = Counter(cell[::2] for cell in cells), Counter(cell[0] for cell in cells)
    d = np.log([zxy[cell] * zs[cell[0]] / (zx[cell[:2]] * zy[cell[::2]]) for cell in cells])
    null_mean = sum(cell_null_mean(zs[a[0]], zx[a], zy[b]) for a in zx for b in zy if a[0] == b[0])
    bias = jackknife(zxy) - jackknife(zx) - jackknife(zy) + jackknife(zs)
    assert evidence.plugin[2, 1] == pytest.approx(d.mean())
    assert variances(evidence) == pytest.approx(variance_of(sample, d - d.mean()))
    assert evidence.bias_high[2, 1] == pytest.approx(null_mean)
    assert evidence.bias_low[2, 1] == pytest.approx(min(null_mean, bias))


@pytest.mark.parametrize(("level", "order"), [(0.3, 1), (40, 2)])
def test_poisson_evidence_is_the_gain_in_likelihood(level, order):
    random = np.random.default_rng(3)
    values = random.poisson(level, (3, 400)).astype(float)
    values[1, 1:] += random.binomial(values[2, :-1].astype(int), 0.5)
    sample = gappy_sample("poisson", values, order)
    y, z, x = pair_of(sample, 2, 1)

    def least_loss(*parts):
        design = np.column_stack([np.ones(len(y)), np.log1p(np.column_stack(parts))])
        return minimize(
            lambda weights: np.mean(np.exp(design @ weights) - y * (design @ weights)),
            np.zeros(design.shape[1]),
            jac=lambda weights: (np.exp(design @ weights) - y) @ design / len(y),
        ).fun

    gain = least_loss(z) - least_loss(z, x)
    assert MODELS["poisson"].evidence(sample).plugin[2, 1] == pytest.approx(gain, rel=1e-5)


@pytest.mark.parametrize("model", ["gaussian", "quantile"])
def test_block_means_give_the_memory_factor_of_the_full_series(model, monkeypatch):
    random = np.random.default_rng(4)
    values = random.normal(size=(3, 20_000)).cumsum(axis=1) / 50 + random.normal(size=(3, 20_000))
    by_blocks = memory_factor(Persistence(gappy_sample(model, values, 1)))
    monkeypatch.setattr(persistence, "MOST_BLOCKS", 20_000)
    exact = memory_factor(Persistence(gappy_sample(model, values, 1)))
    assert exact.min() > 2
    np.testing.assert_allclose(by_blocks, exact, rtol=0.02)


def information_by_counting(table):
    def entropy(*columns):
        shares = np.array(list(Counter(zip(*columns, strict=True)).values())) / len(table)
        return -shares @ np.log(shares)

    columns = table.T.tolist()
    pairs = [[entropy(a) + entropy(b) - entropy(a, b) for a in columns] for b in columns]
    return np.array(pairs) * (1 - np.eye(len(columns)))


@pytest.mark.parametrize("layout", ["C", "F"])
@pytest.mark.parametrize("names", [[0, 1], [-1.5, 0, 7], list("abcd"), range(40), [3]])
def test_plugin_matrix(names, layout):
    table = np.random.default_rng(5).choice(list(names), (700, 4)).copy(order=layout)
    table[::3, 1] = table[::3, 0]
    assert plugin_mutual_information(table) == pytest.approx(information_by_counting(table))


def test_plugin_matrix_counts_a_symbol_that_occurs_once():
    table = np.random.default_rng(6).integers(2, size=(700, 3))
    table[13, 1] = 5
    assert plugin_mutual_information(table) == pytest.approx(information_by_counting(table))


def test_plugin_matrix_refuses_a_missing_value():
    with pytest.raises(ValueError, match="column 1 has a missing value in row 2"):
        plugin_mutual_information([[0, 1], [1, np.nan]])


@pytest.mark.skipif(not DATA.exists(), reason="needs the public data sets")
@pytest.mark.parametrize(
    ("name", "options"),
    [("sachs.2005.discrete.txt", {"sep": "\t"}), ("nltcs.train.data", {"header": None})],
)
def test_public_data(name, options):
    frame = pd.read_csv(DATA / name, **options)
    expected = information_by_counting(frame.to_numpy())
    assert mutual_information(frame).plugin == pytest.approx(expected, abs=1e-12)
    assert plugin_mutual_information(frame) == pytest.approx(expected, abs=1e-12)
