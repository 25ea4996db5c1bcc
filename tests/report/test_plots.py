"""Plots show every node and arc, legibly."""

import itertools

import numpy as np
import pytest

import regret_milp as rm

backend = pytest.importorskip("matplotlib.backends.backend_agg")


def hundred_nodes(shape):
    rng = np.random.default_rng(0)
    parent = {"path": lambda v: v - 1, "star": lambda v: 0, "bush": rng.integers}[shape]
    edges = [(f"sensor {parent(v)}", f"sensor {v}", 0, 1) for v in range(1, 100)]
    return rm.solve(rm.Instance.from_edges(edges, sense="min"), "midpoint")


@pytest.mark.parametrize("shape", ["path", "star", "bush"])
def test_a_hundred_labels_lie_on_the_page_and_apart(shape):
    solution = hundred_nodes(shape)
    figure = solution.plot(kind="tree")
    renderer = backend.FigureCanvasAgg(figure).get_renderer()
    [axes] = figure.axes
    assert {text.get_text().strip("… ") for text in axes.texts} >= set(solution.instance.labels)
    assert sum(len(lines.get_segments()) for lines in axes.collections) == 99
    boxes = [text.get_window_extent(renderer) for text in axes.texts]
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert not any(one.overlaps(other) for one, other in itertools.combinations(boxes, 2))
    assert max(figure.get_size_inches()) < 24


def test_the_intervals_are_those_of_the_tree_and_its_rival(roads):
    [axes] = roads.plot(kind="intervals").axes[0].child_axes
    drawn = [[line[:, 0].tolist() for line in lines.get_segments()] for lines in axes.collections]
    assert drawn == [[[1, 2]], [[2, 5]], [[3, 9]]]
    assert [dots.get_xdata().tolist() for dots in axes.lines] == [[2], [5], [3]]


def test_the_rival_is_shown_with_what_it_gains(roads):
    titles = [axes.texts[0].get_text() for axes in roads.plot(kind="rival").axes]
    assert titles == ["In its worst scenario the tree weighs 7", "Its rival weighs 5, better by 2"]


def test_labels_are_not_read_as_mathtext(awkward, tmp_path):
    awkward.plot(tmp_path / "tree.svg")
    assert r"$\no{$" in (tmp_path / "tree.svg").read_text()


def test_a_single_node_plots_in_a_notebook():
    instance = rm.Instance.from_edges([], nodes=["alone"], sense="min")
    assert rm.solve(instance, "midpoint").plot()._repr_png_().startswith(b"\x89PNG")


def test_an_unknown_kind_is_refused(roads):
    with pytest.raises(ValueError, match="kind must be one of all, tree, rival, intervals"):
        roads.plot(kind="pie")
