"""Plots show every node and arc, legibly."""

import itertools

import numpy as np
import pandas as pd
import pytest

import regret_milp as rm
from regret_milp.cli import main
from regret_milp.report.writing import PLOT_KINDS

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


def texts(figure):
    return " ".join(text.get_text() for text in figure.findobj(lambda a: hasattr(a, "get_text")))


@pytest.mark.parametrize("kind", PLOT_KINDS)
def test_every_plot_carries_the_verdict_and_no_type_3_font(chain_fit, roads, tmp_path, kind):
    from matplotlib.figure import Figure

    for result, words in ((chain_fit, "The data show 2 of"), (roads, "The intervals settle 1")):
        for ax in (None, Figure().add_subplot()):
            figure = result.plot(tmp_path / "plot.pdf", kind=kind, ax=ax)
            assert words in texts(figure) and (ax is None or ax.figure is figure)
            assert b"/Type3" not in (tmp_path / "plot.pdf").read_bytes()


def test_a_fits_arcs_show_their_weight_and_support(chain_fit):
    shown = texts(chain_fit.plot(kind="tree"))
    assert f"{chain_fit.intervals.estimate[0, 1]:.2g} 100%" in shown


def test_the_heat_map_has_every_pair_and_frames_the_tree(chain_fit):
    [axes] = chain_fit.plot(kind="heatmap").axes[0].child_axes
    np.testing.assert_array_equal(
        axes.images[0].get_array().filled(0), chain_fit.intervals.estimate
    )
    corners = {tuple(path.vertices[0] + 0.5) for path in axes.collections[-1].get_paths()}
    instance, arcs = chain_fit.instance, list(chain_fit.solution.arcs)
    assert corners == set(zip(instance.target[arcs], instance.source[arcs], strict=True))


PLACES = {"a": (11.0, 48.0), "b": (12.5, 47.0), "c": (13.0, 49.5)}


def test_nodes_lie_where_any_form_of_positions_puts_them(roads, tmp_path):
    from matplotlib.figure import Figure

    table = pd.DataFrame(PLACES, ["lon", "lat"]).T.rename_axis("name")
    table[::-1].assign(depth=3)[["depth", "lat", "lon"]].to_csv(tmp_path / "named.csv")
    table.to_csv(tmp_path / "bare.txt", header=False, sep=" ")
    for pos in (PLACES, table, table.to_numpy(), tmp_path / "named.csv", tmp_path / "bare.txt"):
        axes = Figure().add_subplot()
        axes.imshow(np.zeros((2, 2)), extent=(10, 14, 46, 50))
        roads.plot(pos=pos, ax=axes)
        assert axes.collections[0].get_offsets().tolist() == table.values.tolist()
        assert axes.get_xlim() == (10, 14)


def test_positions_are_checked_before_the_search(roads, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rm.write_instance(roads.instance, "roads.json")
    words = ["solve", "roads.json", "--plot", "map.png", "--positions", "places.csv"]
    (tmp_path / "places.csv").write_text("name,x,y\na,0,0\nb,1,0\n")
    assert main(words) == 2
    assert capsys.readouterr()[:2] == (
        "",
        "regret-milp: places.csv: there is no position for 'c'\n",
    )
    (tmp_path / "places.csv").write_text("name,x,y\na,0,0\nb,1,0\nc,1,1\n")
    assert main(words) == 0 and (tmp_path / "map.png").exists()


def test_an_unknown_kind_is_refused(roads):
    with pytest.raises(ValueError, match="kind must be one of all, tree, rival, intervals"):
        roads.plot(kind="pie")
