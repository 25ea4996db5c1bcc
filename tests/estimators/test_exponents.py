"""Crossover rates and error exponents, against references, a general optimiser and simulation."""

import itertools
from functools import partial

import networkx as nx
import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import entr, rel_entr

from benchmarks.error_exponents import star, star_error_probability
from estimators import DiscreteTree, GaussianTree, crossover_rate, error_exponent, pilot_exponent


@pytest.mark.parametrize(
    ("gamma", "rate", "approximation"),
    [
        (0.01, 8.722436e-5, 4.443917e-5),
        (0.1, 0.007305255, 0.004387823),
        (0.2, 0.02324538, 0.01665687),
        (0.4, 0.03962997, 0.0355664),
    ],
)
def test_the_binary_star_matches_the_reference_values(gamma, rate, approximation):
    for distribution in (star(gamma), star(gamma).joint()):
        found = error_exponent(distribution)
        assert (found.rate, found.approximation) == pytest.approx((rate, approximation), rel=1e-6)
        assert set(found.tree) == {(0, 1), (0, 2), (0, 3)}
        assert found.edge[1] in found.rival
        assert set(found.error_tree) == set(found.tree) - {found.edge} | {found.rival}


def information(joint, pair):
    table = np.einsum(joint, range(joint.ndim), pair)
    return entr(table.sum(0)).sum() + entr(table.sum(1)).sum() - entr(table).sum()


def least_by_slsqp(divergence, gap, starts):
    constraint = {"type": "eq", "fun": gap}
    options = {"method": "SLSQP", "constraints": constraint, "options": {"ftol": 1e-13}}
    results = [minimize(divergence, start, **options) for start in starts]
    return min(result.fun for result in results if abs(gap(result.x)) < 1e-9)


@pytest.mark.parametrize(("shape", "rival"), [((2, 3, 2), (1, 2)), ((2, 2, 2, 2), (2, 3))])
@pytest.mark.parametrize("seed", range(3))
def test_discrete_rates_match_a_general_optimiser(shape, rival, seed):
    generator = np.random.default_rng(seed)
    joint = generator.dirichlet(np.ones(np.prod(shape))).reshape(shape)

    def law(roots):
        return (roots**2 / (roots @ roots)).reshape(shape)

    expected = least_by_slsqp(
        lambda roots: rel_entr(law(roots), joint).sum(),
        lambda roots: information(law(roots), (0, 1)) - information(law(roots), rival),
        [np.sqrt(joint.ravel()) * np.exp(s * generator.normal(size=joint.size)) for s in (0, 0.4)],
    )
    assert crossover_rate(joint, (0, 1), rival).rate == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("rival", [(0, 2), (0, 3), (2, 3)])
@pytest.mark.parametrize("correlations", [[0, 0.6, -0.5, 0.3], [0, 0.99, 0.1, 0.9]])
def test_gaussian_rates_match_a_general_optimiser(correlations, rival):
    tree = GaussianTree([-1, 0, 1, 2], correlations)
    root = np.linalg.cholesky(tree.covariance)

    def factor(entries):
        lower = np.zeros((4, 4))
        lower[np.tril_indices(4, -1)] = entries[4:]
        return lower + np.diag(np.exp(entries[:4]))

    def divergence(entries):
        return (np.sum(factor(entries) ** 2) - 4) / 2 - entries[:4].sum()

    def gap(entries, sign):
        loadings = root @ factor(entries)
        unit = loadings / np.linalg.norm(loadings, axis=1, keepdims=True)
        return np.arctanh(unit[0] @ unit[1]) - sign * np.arctanh(unit[rival[0]] @ unit[rival[1]])

    sign = np.sign(tree.covariance[rival])
    expected = least_by_slsqp(divergence, partial(gap, sign=sign), [np.zeros(10)])
    assert crossover_rate(tree, (0, 1), rival).rate == pytest.approx(expected, rel=1e-5)


def test_the_gaussian_approximation_is_exact_near_a_tie():
    found = crossover_rate(GaussianTree([-1, 0, 1], [0, 0.6, 0.601]), (0, 1), (1, 2))
    assert found.edge == (1, 2)
    assert found.approximation == pytest.approx(found.rate, rel=1e-3)


def test_a_copy_is_overtaken_only_by_a_sample_without_one_flip():
    chain = DiscreteTree([-1, 0, 1], [[0.3, 0.7], np.eye(2), [[0.9, 0.1], [0.1, 0.9]]])
    assert crossover_rate(chain, (0, 1), (0, 2)).rate == pytest.approx(-np.log(0.9))


def test_an_exactly_independent_rival_is_no_trap():
    """From P itself a descent would move the edge alone, and end at twice the rate."""
    weak = [[0.52, 0.48], [0.48, 0.52]]
    forest = DiscreteTree([-1, 0, -1], [[0.5, 0.5], weak, [0.5, 0.5]])
    found = crossover_rate(forest, (0, 1), (1, 2))
    assert found.rate == pytest.approx(found.edge_information / 2, rel=0.01)


def random_distributions(seed):
    generator = np.random.default_rng(seed)
    yield DiscreteTree.random(6, symbols=2 + seed % 2, concentration=0.5, seed=seed)
    yield generator.dirichlet(np.full(48, 0.3)).reshape(2, 3, 2, 2, 2)
    parents = [-1, *generator.integers(np.arange(1, 5))]
    yield GaussianTree(parents, generator.uniform(-0.9, 0.9, 5))


@pytest.mark.parametrize("seed", range(4))
def test_the_pruned_search_finds_the_least_rate_on_any_path(seed):
    for distribution in random_distributions(seed):
        found = error_exponent(distribution)
        graph = nx.Graph(found.tree)
        rates = [
            crossover_rate(distribution, edge, rival).rate
            for rival in nx.non_edges(graph)
            for edge in itertools.pairwise(nx.shortest_path(graph, *rival))
        ]
        assert found.rate == pytest.approx(min(rates), rel=1e-6)
        assert nx.is_tree(nx.Graph(found.error_tree))


@pytest.mark.parametrize("seed", range(20))
def test_the_exponent_is_positive_for_trees_and_zero_for_forests(seed):
    tree = DiscreteTree.random(5, symbols=2 + seed % 2, seed=seed)
    found = error_exponent(tree)
    assert found.rate > 0
    assert found.rate == pytest.approx(error_exponent(tree.joint()).rate, rel=1e-5)
    assert set(found.tree) == set(tree.edges)

    cut = 1 + seed % 4
    parents, tables = tree.parents.copy(), list(tree.tables)
    parents[cut], tables[cut] = -1, tables[cut][0]
    forest = DiscreteTree(parents, tables)
    assert error_exponent(forest).rate == error_exponent(forest.joint()).rate == 0
    assert error_exponent(forest).rows() == np.inf


def test_a_tree_too_large_for_a_table_has_the_exponent_of_its_weakest_part():
    flips = np.full(99, 0.1)
    flips[40] = 0.45
    tables = [[0.5, 0.5]] + [[[1 - flip, flip], [flip, 1 - flip]] for flip in flips]
    chain = DiscreteTree(range(-1, 99), tables)
    found = error_exponent(chain)
    assert found.edge == (40, 41)
    assert found.rate == pytest.approx(error_exponent(chain.joint(range(38, 44))).rate)


def test_the_slope_of_simulated_errors_nears_the_exponent():
    generator = np.random.default_rng(0)
    early, late = (star_error_probability(0.2, n, 200_000, generator) for n in (200, 300))
    slope = np.log(early / late) / 100
    assert slope == pytest.approx(error_exponent(star(0.2)).rate, rel=0.15)


@pytest.mark.parametrize(
    "tree",
    [
        DiscreteTree.random(4, symbols=3, seed=5),
        GaussianTree([-1, 0, 1, 1], [0, 0.7, 0.4, -0.6], labels="abcd", deviations=[1, 9, 1, 5]),
    ],
)
def test_a_large_pilot_gives_the_true_exponent(tree):
    found, truth = pilot_exponent(tree.sample(100_000, seed=0)), error_exponent(tree)
    assert found.edge == truth.edge
    assert found.rate == pytest.approx(truth.rate, rel=0.15)


def test_a_pilot_is_taken_as_it_is_and_not_as_a_tree():
    generator = np.random.default_rng(1)
    counts = generator.multinomial(500, generator.dirichlet(np.ones(16))).reshape(2, 2, 2, 2)
    rows = np.repeat(np.indices(counts.shape).reshape(4, -1).T, counts.ravel(), axis=0)
    assert pilot_exponent(rows).rate == pytest.approx(error_exponent(counts).rate)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (np.ones((100, 4)), "pilot_exponent"),
        (np.full((2, 2, 2), 0.2), "sums to 1.6"),
        (np.full((2, 2, 2), np.nan), r"nan at \(0, 0, 0\)"),
        (np.ones((2, 2, 40)), "40 symbols"),
    ],
)
def test_a_bad_joint_table_is_refused(table, message):
    with pytest.raises(ValueError, match=message):
        error_exponent(table)
