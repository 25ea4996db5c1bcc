"""What a solution or a fit says about itself, in a terminal and in a notebook."""

import json
import sys
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from small import all_regrets, all_trees, random_instance

import regret_milp as rm
from regret_milp.report.summary import indistinguishable


def test_a_solution_prints_its_tree_and_figures(roads):
    lines = [line.split() for line in str(roads).splitlines()]
    assert lines[:3] == [["a", "(root)"], ["`->", "b", "[1,", "2]"], ["`->", "c", "[2,", "5]"]]
    assert ["worst-case", "regret", "2"] in lines
    assert ["status", "optimal", "(proved)"] in lines


def test_a_path_deeper_than_the_recursion_limit_prints_in_short_lines():
    nodes = 3 * sys.getrecursionlimit()
    edges = [(node, node + 1, 0, 1) for node in range(nodes - 1)]
    lines = str(rm.solve(rm.Instance.from_edges(edges, sense="min"), "midpoint")).splitlines()
    assert sum("[0, 1]" in line for line in lines) == nodes - 1
    assert max(map(len, lines)) < 80


def test_a_narrow_interval_far_from_zero_shows_its_width():
    instance = rm.Instance.from_edges([("a", "b", 1e9 + 0.25, 1e9 + 0.5)], sense="min")
    assert "[1000000000.25, 1000000000.5]" in str(rm.solve(instance, "midpoint"))


def test_the_explanation_names_certain_arcs_and_drivers(roads):
    lines = [" ".join(line.split()) for line in roads.explain().splitlines()]
    assert lines[0] == "The intervals settle 1 of the tree's 2 arcs."
    assert "`-> b [1, 2] certain" in lines
    assert "all arcs 1 certain, 2 open, 1 excluded (exact)" in lines
    assert lines[-2:] == ["a -> c [3, 9] in its worst rival 2", "b -> c [2, 5] in the tree 1.5"]


@pytest.mark.parametrize(("detour", "words"), [(1, "others may tie"), (2, "settle the tree")])
def test_a_tree_with_no_regret_is_settled_only_if_nothing_ties(detour, words):
    edges = [("a", "b", 1, 1), ("b", "c", 1, 1), ("a", "c", detour, detour)]
    solution = rm.solve(rm.Instance.from_edges(edges, sense="min", root="a"), "midpoint")
    assert words in solution.explain().splitlines()[0]


@pytest.mark.parametrize("iid", [False, True])
@pytest.mark.parametrize("signals", [2, 5])
def test_a_fit_of_pure_noise_says_so_first(iid, signals):
    fit = rm.fit(np.random.default_rng(1).normal(size=(800, signals)), iid=iid, method="midpoint")
    first, second, *_ = str(fit).splitlines()
    assert first.startswith("The data show no link") and "no evidence of structure" in second
    assert "settle" not in str(fit) and fit.links().empty


def test_a_fit_opens_with_its_links_its_support_and_its_loss_bound(chain_fit):
    lines = str(chain_fit).splitlines()
    assert lines[0].startswith("The data show 2 of the 12 possible links among the 4 signals")
    assert lines[1].startswith("Of the tree's 3 arcs, 2 are well supported (90% or more): all but")
    assert f"at most {chain_fit.loss_bound:.3g} nats" in lines[2]
    [marked] = [line for line in lines if line.endswith("*")]
    assert "[0, " in marked and "no evidence" not in str(chain_fit)


def test_links_that_the_data_cannot_rank_are_still_links():
    shared = np.random.default_rng(2).normal(size=(500, 13))
    text = str(rm.fit(shared[:, 1:] + shared[:, :1], iid=True, method="midpoint"))
    assert text.startswith("The data show 66 of the 66 possible links")
    assert "no evidence" not in text and len(text.splitlines()) <= 36


def test_the_links_are_the_pairs_above_0_strongest_first(chain_fit):
    links, intervals = chain_fit.links(), chain_fit.intervals
    assert links[["source", "target"]].values.tolist() == [["y", "z"], ["x", "y"]]
    for name in ("lower", "estimate", "upper", "p_value"):
        assert links[name].tolist() == getattr(intervals, name)[[1, 0], [2, 1]].tolist()
    assert links.support.tolist() == chain_fit.support[[1, 0], [2, 1]].tolist()
    assert links.in_tree.all()


def test_a_loaded_fits_own_text_is_not_obeyed(chain_fit, tmp_path):
    saved = json.loads(chain_fit.to_json())
    saved["fit"]["intervals"] |= {"notices": ["\x1b[2J"], "model": "\x1b[2J"}
    (tmp_path / "fit.json").write_text(json.dumps(saved))
    assert "\x1b" not in str(rm.load_result(tmp_path / "fit.json"))


def test_trees_are_called_indistinguishable_only_if_each_could_be_best():
    called = 0
    for seed in range(150):
        instance = replace(random_instance(seed), sense="min")
        solution = rm.solve(instance, "midpoint")
        if indistinguishable(solution):
            called += 1
            trees = all_trees(instance)
            costs = np.where(trees, instance.lower, instance.upper) @ trees.T
            assert (costs.diagonal() <= costs.min(axis=1) + 1e-12).all(), seed
            assert str(solution).startswith("The intervals cannot tell trees apart")
    assert called > 10


def test_drivers_are_the_intervals_whose_midpoints_save_most():
    for seed in range(60):
        instance = random_instance(seed, nodes=(3, 4))
        solution = rm.solve(instance, "midpoint")
        row = all_trees(instance)[:, list(solution.arcs)].sum(axis=1).argmax()
        gains = {}
        for arc, middle in enumerate((instance.lower + instance.upper) / 2):
            lower, upper = instance.lower.copy(), instance.upper.copy()
            lower[arc] = upper[arc] = middle
            left = all_regrets(replace(instance, lower=lower, upper=upper))[1][row]
            gains[instance.edge(arc)] = solution.regret - left
        drivers = solution.drivers(2)
        for driver in drivers:
            assert driver.gain == pytest.approx(gains[driver.edge], abs=1e-9), seed
            assert driver.in_tree == (driver.edge in solution.edges)
        found = [*(driver.gain for driver in drivers), 0, 0][:2]
        assert found == pytest.approx(sorted(gains.values(), reverse=True)[:2], abs=1e-9), seed


def test_labels_stay_text_in_a_terminal_and_a_notebook(awkward):
    assert "\x1b" not in awkward.explain()
    page = ElementTree.fromstring(awkward._repr_html_())
    assert page.find(".//b") is None
    assert page.find(".//td").text == "<b>&lt; (root)"


def test_a_notebook_shows_a_fit_with_its_notices(chain_fit):
    paragraphs = [p.text for p in ElementTree.fromstring(chain_fit._repr_html_()).iter("p")]
    assert paragraphs[0].startswith("The data show")
    assert chain_fit.notices
    assert set(chain_fit.notices) <= set(paragraphs)
