import networkx as nx
import numpy as np
import pandas as pd
import pytest

import regret_milp as rm

TRIANGLE = [("r", "a", 1, 4), ("r", "b", 2, 3), ("a", "b", 0, 5)]


def triangle(*extra, **options):
    return rm.Instance.from_edges([*TRIANGLE, *extra], **{"sense": "min", "root": "r", **options})


def test_any_hashable_labels_and_parallel_arcs_survive_and_the_graph_is_untouched():
    graph = nx.MultiDiGraph()
    graph.add_edge((0, 1), frozenset("x"), key="slow", lower=5, upper=6)
    graph.add_edge((0, 1), frozenset("x"), key="fast", lower=-1, upper=0)
    before = graph.copy()
    solution = rm.solve(rm.Instance.from_networkx(graph, sense="min"))
    assert (solution.edges, solution.root) == ([((0, 1), frozenset("x"), "fast")], (0, 1))
    assert list(solution.to_networkx().edges) == solution.edges
    assert nx.utils.graphs_equal(graph, before)


def test_in_a_matrix_zero_is_an_arc_nan_is_none_and_the_diagonal_is_ignored():
    lower = np.array([[np.inf, 0, np.nan], [np.nan, 9, 0], [np.nan, np.nan, np.nan]])
    instance = rm.Instance.from_matrices(lower, lower, sense="max")
    assert rm.solve(instance).edges == [(0, 1), (1, 2)]


def test_data_frames_are_aligned_by_label():
    lower = pd.DataFrame([[0, 1], [5, 0]], index=["a", "b"], columns=["a", "b"])
    instance = rm.Instance.from_matrices(lower[::-1], (lower + 1)[["b", "a"]], sense="min")
    assert instance.to_networkx().edges["a", "b"] == {"lower": 1, "upper": 2}


def test_an_undirected_matrix_gives_each_edge_once():
    full = np.array([[0, 1, 2], [1, 0, 3], [2, 3, 0.0]])
    for matrix in (full, np.where(np.tri(3), full, np.nan)):
        instance = rm.Instance.from_matrices(matrix, matrix, sense="min", directed=False)
        assert sorted(instance.lower) == [1, 2, 3]
    with pytest.raises(ValueError, match="symmetric"):
        rm.Instance.from_matrices(np.triu(full), full, sense="min", directed=False)


@pytest.mark.parametrize(
    ("extra", "options", "message"),
    [
        ([("b", "a", 2, 1)], {}, r"\('b', 'a'\): lower 2.0 is above upper 1.0"),
        ([("b", "a", np.nan, 1)], {}, r"\('b', 'a'\): lower is nan"),
        ([("b", "a", 0, np.inf)], {}, r"\('b', 'a'\): upper is inf"),
        ([("b", "a", "low", 1)], {}, "lower is 'low', not a number"),
        ([("b", "a", 0, None)], {}, "upper is missing"),
        ([], {"root": "depot"}, "unknown root: 'depot'"),
        ([], {"sense": None}, "sense must be 'min' or 'max'"),
        ([], {"root": "a"}, "'r' cannot be reached from 'a'"),
        ([("c", "b", 0, 1)], {"root": None}, "no other root reaches every node"),
        ([("c", "d", 0, 1)], {"directed": False}, "'c', 'd' cannot be reached"),
    ],
)
def test_a_bad_instance_is_refused_with_its_cause(extra, options, message):
    with pytest.raises(ValueError, match=message):
        rm.solve(triangle(*extra, **options))


@pytest.mark.parametrize(
    ("edges", "message"),
    [
        ([("r", "a")], "has 2 edges, not 1"),
        ([("r", "b"), ("a", "b")], "'a' cannot be reached"),
        ([("r", "a"), ("r", "a")], "'b' cannot be reached"),
        ([("r", "a"), ("b", "a")], "not in the instance"),
    ],
)
def test_max_regret_refuses_what_is_not_a_spanning_tree(edges, message):
    with pytest.raises(ValueError, match=message):
        rm.max_regret(triangle(), edges)
