"""Arc labels against brute force over trees and scenarios."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from small import KINDS, all_trees, extreme_instance, random_instance

import regret_milp as rm


def true_labels(instance):
    """A tree does best against all others at once with its arcs good and the rest bad."""
    lower, upper = instance.lower, instance.upper
    if instance.sense == "max":
        lower, upper = -upper, -lower
    trees = all_trees(instance)
    costs = np.where(trees, lower, upper) @ trees.T
    best = costs <= costs.min(axis=1, keepdims=True) + 1e-12
    used = best @ trees > 0
    return np.where(used.all(axis=0), "certain", np.where(used.any(axis=0), "open", "excluded"))


@pytest.mark.parametrize("kind", KINDS)
def test_small_instances_get_their_exact_labels(kind):
    exact = 0
    for seed in range(200):
        instance = random_instance(seed, kind)
        found, truth = rm.arc_certainty(instance), true_labels(instance)
        assert ((found.labels == truth) | (found.labels == "open") & (not found.exact)).all(), seed
        exact += found.exact
    assert exact == 200 if kind == "undirected" else exact > 195


@pytest.mark.parametrize("kind", KINDS[:2])
def test_the_test_for_large_digraphs_is_never_wrong_and_settles_most_arcs(kind, monkeypatch):
    monkeypatch.setattr("regret_milp.analysis.certainty._ENUMERATION_BUDGET", 0)
    settled = missed = 0
    for seed in range(400):
        instance = random_instance(seed, kind)
        found, truth = rm.arc_certainty(instance), true_labels(instance)
        assert ((found.labels == truth) | (found.labels == "open") & (not found.exact)).all(), seed
        settled += (truth != "open").sum()
        missed += (found.labels != truth).sum()
    assert 0 < missed < 0.4 * settled


@pytest.mark.parametrize(("scale", "shift"), [(2.0**-30, 0), (2.0**40, 0), (1, 1e9)])
def test_units_change_no_label(scale, shift):
    for seed in range(40):
        instance = random_instance(seed)
        lower, upper = np.round(8 * instance.lower), np.round(8 * instance.upper)
        moved = replace(instance, lower=lower * scale + shift, upper=upper * scale + shift)
        truth = true_labels(replace(instance, lower=lower, upper=upper))
        assert rm.arc_certainty(moved).labels.tolist() == truth.tolist(), seed


@pytest.mark.parametrize("kind", KINDS)
def test_huge_weights_beside_small_ones(kind):
    for seed in range(150):
        instance = extreme_instance(seed, kind, (2, 4))
        ends = [
            [Fraction(repr(w)) for w in end.tolist()] for end in (instance.lower, instance.upper)
        ]
        lower, upper = np.array(ends) if instance.sense == "min" else -np.array(ends[::-1])
        trees = all_trees(instance).astype(int)
        costs = np.where(trees, lower, upper) @ trees.T
        used = (costs == costs.min(axis=1, keepdims=True)) @ trees > 0
        found = rm.arc_certainty(instance)
        assert (found.labels == "certain").tolist() == used.all(axis=0).tolist(), seed
        assert (found.labels == "excluded").tolist() == (~used.any(axis=0)).tolist(), seed


def test_a_chain_with_equal_arcs_back_is_settled():
    """The arcs back are as good as any, but each would close a cycle."""
    chain = [(node, node + 1) for node in range(300)]
    edges = [(*pair, 1, 2) for i, j in chain for pair in ((i, j), (j, i))]
    found = rm.arc_certainty(rm.Instance.from_edges(edges, sense="min", root=0))
    assert found.certain == chain
    assert found[7, 6] == "excluded"
    assert found.open == []


def test_strong_links_among_noise_are_certain_though_the_root_is_free():
    lower, upper = np.zeros((40, 40)), np.full((40, 40), 0.02)
    links = [(node // 2, node) for node in range(1, 40)]
    for link in links:
        lower[link], upper[link] = 0.1, 0.3
    found = rm.arc_certainty(rm.Instance.from_matrices(lower, upper, sense="max"))
    assert found.certain == links
    assert len(found.excluded) == 40 * 39 - 39
