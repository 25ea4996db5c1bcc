"""Arc labels against brute force over trees and scenarios."""

import numpy as np
import pytest
from small import KINDS, all_trees, random_instance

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


def test_undirected_labels_are_exact():
    for seed in range(400):
        instance = random_instance(seed, "undirected")
        found = rm.arc_certainty(instance)
        assert found.exact
        assert found.labels.tolist() == true_labels(instance).tolist(), seed


@pytest.mark.parametrize("kind", KINDS[:2])
def test_directed_labels_are_never_wrong_and_seldom_needlessly_open(kind):
    settled = missed = 0
    for seed in range(500):
        instance = random_instance(seed, kind)
        found, truth = rm.arc_certainty(instance), true_labels(instance)
        assert not found.exact
        assert ((found.labels == truth) | (found.labels == "open")).all(), seed
        settled += (truth != "open").sum()
        missed += (found.labels != truth).sum()
    assert missed < 0.15 * settled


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
