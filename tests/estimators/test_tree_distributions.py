"""Tree distributions agree with their whole joint tables, and with SciPy's normal."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import rel_entr
from scipy.stats import multivariate_normal

from estimators import DiscreteTree, GaussianTree, chow_liu_tree, fit_tree

TREE = DiscreteTree.random(5, symbols=3, seed=0)
NORMAL = GaussianTree(
    [2, 2, -1, 0], [0.5, -0.7, 0, 0.8], means=[1, 2, 3, 4], deviations=[1, 2, 0.5, 9], labels="abcd"
)


def test_the_joint_table_is_the_product_of_the_conditionals():
    root, first, second = [0.2, 0.8], [[0.1, 0.9], [0.6, 0.4]], [[0.2, 0.3, 0.5], [1, 0, 0]]
    tree = DiscreteTree([1, -1, 1], [first, root, second])
    joint = np.einsum("b,ba,bc->abc", root, first, second)
    assert tree.joint() == pytest.approx(joint)
    assert tree.joint([2, 0]) == pytest.approx(joint.sum(axis=1).T)
    assert tree.pair(2, 0) == pytest.approx(joint.sum(axis=1).T)


def test_discrete_samples_and_scores_follow_the_joint_table():
    rows, joint = TREE.sample(100_000, seed=1), TREE.joint()
    cells = tuple(rows.to_numpy().T)
    shares = np.bincount(np.ravel_multi_index(cells, joint.shape), minlength=joint.size) / len(rows)
    assert shares == pytest.approx(joint.ravel(), abs=0.003)
    assert np.allclose(TREE.log_likelihood(rows), np.log(joint[cells]))


def test_discrete_divergence_is_that_of_the_joint_tables():
    other = DiscreteTree.random(5, symbols=3, seed=1)
    expected = rel_entr(other.joint(), TREE.joint()).sum()
    assert TREE.divergence_from(other) == pytest.approx(expected)
    assert TREE.divergence_from(other.joint()) == pytest.approx(expected)


def test_the_likelihood_of_a_fit_is_its_trees_weight_less_the_entropies():
    rows = TREE.sample(2000, seed=2)
    best = chow_liu_tree(rows)
    shares = [rows[column].value_counts(normalize=True) for column in rows]
    entropies = -sum(share @ np.log(share) for share in shares)
    fitted = fit_tree(rows, best.edges, pseudocount=0)
    assert fitted.log_likelihood(rows).mean() == pytest.approx(best.weight - entropies)


@pytest.mark.parametrize("truth", [TREE, NORMAL])
def test_a_fit_converges_on_the_true_tree_and_not_on_another(truth):
    rows = truth.sample(50_000, seed=3)
    wrong = [(truth.labels[-1], label) for label in truth.labels[:-1]]
    assert fit_tree(rows, truth.edges).divergence_from(truth) < 1e-3
    assert fit_tree(rows, wrong).divergence_from(truth) > 0.02


def test_gaussian_scores_and_divergence_match_scipy():
    rows = NORMAL.sample(100_000, seed=4)
    exact = multivariate_normal(NORMAL.means, NORMAL.covariance).logpdf(rows)
    assert np.allclose(NORMAL.log_likelihood(rows[["d", "c", "b", "a"]]), exact)
    other = GaussianTree([-1, 0, 1, 2], 0.3, means=2.5, deviations=[2, 2, 2, 8], labels="abcd")
    sampled = (exact - other.log_likelihood(rows)).mean()
    assert other.divergence_from(NORMAL) == pytest.approx(sampled, rel=0.02)
    known = (NORMAL.means, NORMAL.covariance)
    assert other.divergence_from(known) == pytest.approx(other.divergence_from(NORMAL))


def test_words_keep_their_names_and_new_rows_are_scored_by_them():
    rows = pd.DataFrame(
        {"sky": ["sun", "rain", "sun ", None], "road": ["dry", "wet", "dry", "dry"]}
    )
    rows = pd.concat([rows] * 5)
    before = rows.copy()
    fitted = fit_tree(rows, [("road", "sky")])
    pd.testing.assert_frame_equal(rows, before)
    assert set(fitted.sample(50, seed=0)["sky"]) == {"sun", "rain"}
    new = {"road": ["dry", "wet", "dry", "dry"], "sky": ["sun", "sun", "snow", None]}
    expected = [10.5 / 16 * 10.5 / 11, 10.5 / 16 * 0.5 / 11, 0, np.nan]
    assert np.exp(fitted.log_likelihood(new)) == pytest.approx(expected, nan_ok=True)


def test_held_out_rows_may_look_like_another_type():
    rows = pd.DataFrame({"children": ["1", "2", "3+"] * 4, "married": [True, False] * 6})
    fitted = fit_tree(rows, [("children", "married")])
    new = {"children": [1, 2, np.nan], "married": [True, False, None]}
    assert np.exp(fitted.log_likelihood(new)) == pytest.approx([1 / 6, 1 / 6, np.nan], nan_ok=True)


def test_a_symbol_that_the_fit_never_saw_makes_the_divergence_infinite():
    fitted = fit_tree([[0, 0], [2, 1], [0, 1], [2, 0]], [(0, 1)], model="discrete")
    assert fitted.divergence_from([[0.25, 0.25], [0, 0], [0.25, 0.25]]) == pytest.approx(0)
    assert fitted.divergence_from(np.ones((3, 2))) == np.inf


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: fit_tree(TREE.sample(30), [(0, 1), (1, 2), (2, 0)]), "cycle"),
        (lambda: fit_tree(TREE.sample(30), [(0, "x")]), "'x', which is no column"),
        (lambda: fit_tree([[1.5, 3], [2.5, 5], [4, 8]], [(0, 1)], model="gaussian"), "duplicates"),
        (lambda: DiscreteTree([1, 0], [np.eye(2)] * 2), "no tree"),
        (lambda: DiscreteTree([-1, 0], [[0.5, 0.5], [0.5, 0.5]]), "shape"),
        (lambda: GaussianTree([-1, 0], 1), "correlations"),
        (lambda: NORMAL.log_likelihood({"a": [1]}), "no column 'b'"),
        (lambda: TREE.divergence_from(np.ones((3, 3))), "2 axes"),
    ],
)
def test_bad_input_is_refused(build, message):
    with pytest.raises(ValueError, match=message):
        build()
