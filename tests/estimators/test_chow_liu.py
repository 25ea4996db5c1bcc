"""The maximum-likelihood tree is the heaviest one, by the quick path and by the general one."""

from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency

from estimators import DiscreteTree, GaussianTree, chow_liu_tree, mutual_information

DATA = Path(__file__).parents[3] / "shared" / "data"


def reference_weight(frame):
    """By SciPy's G statistic, which is 2n times the information, and networkx's Kruskal."""
    graph = nx.complete_graph(frame.columns)
    for one, other in graph.edges:
        table = frame.value_counts([one, other]).unstack(fill_value=0)
        test = chi2_contingency(table, correction=False, lambda_="log-likelihood")
        graph[one][other]["weight"] = test.statistic / (2 * len(frame))
    return nx.maximum_spanning_tree(graph).size("weight")


@pytest.mark.parametrize(
    ("name", "options"),
    [("sachs.2005.discrete.txt", {"sep": "\t"}), ("nltcs.train.data", {"header": None})],
)
def test_real_data_give_the_reference_weight(name, options):
    if not (DATA / name).exists():
        pytest.skip(f"{name} is not in {DATA}")
    frame = pd.read_csv(DATA / name, **options)
    assert chow_liu_tree(frame).weight == pytest.approx(reference_weight(frame))


def test_words_row_numbers_and_gaps_change_nothing():
    plain = DiscreteTree.random(6, symbols=3, seed=1).sample(500, seed=2).add_prefix("x")
    expected = chow_liu_tree(plain)
    assert expected.weight == pytest.approx(reference_weight(plain))
    gap = pd.DataFrame([[np.nan] * 6], columns=plain.columns)
    for variant in (
        plain.map(lambda code: "abc"[code]),
        plain.reset_index(),
        pd.concat([plain[:7], gap, plain[7:]]),
    ):
        found = chow_liu_tree(variant)
        assert found.edges == expected.edges
        assert found.weight == pytest.approx(expected.weight)


def test_measurements_get_the_gaussian_tree():
    truth = GaussianTree([-1, 0, 0, 2], [0, 0.6, -0.7, 0.5])
    found = chow_liu_tree(truth.sample(5000, seed=0).to_numpy())
    assert (found.model, found.edges) == ("gaussian", truth.edges)


@pytest.mark.parametrize("kind", [bool, np.float16, np.float64])
@pytest.mark.parametrize("layout", "CF")
def test_binary_arrays_of_any_type_give_the_general_informations(kind, layout):
    table = DiscreteTree.random(5, seed=3).sample(1001, seed=4).to_numpy()
    expected = mutual_information(table).plugin
    assert chow_liu_tree(table.astype(kind, layout)).information == pytest.approx(expected)


@pytest.mark.parametrize("stray", [2, np.nan])
def test_one_stray_value_in_a_binary_array_is_not_overlooked(stray):
    table = DiscreteTree.random(5, seed=3).sample(1001, seed=4).to_numpy().astype(float, "C")
    table[1, 2] = stray
    assert chow_liu_tree(table).information == pytest.approx(mutual_information(table).plugin)
