"""Random small instances, and answers by brute force that share no code with the product."""

import itertools
from dataclasses import replace
from fractions import Fraction

import numpy as np

import regret_milp as rm

KINDS = ("rooted", "free", "undirected")


def random_instance(seed, kind=None, nodes=(1, 5)):
    """Has a spanning tree. Mixes ties, zero widths, signs, sparse graphs and parallel arcs."""
    rng = np.random.default_rng(seed)
    kind = kind or KINDS[seed % 3]
    n = int(rng.integers(nodes[0], nodes[1] + 1))
    order = rng.permutation(n)
    pairs = [(order[rng.integers(k)], order[k]) for k in range(1, n)]
    density = rng.choice([0.25, 0.6, 1.0]) * min(1, 6 / n)
    listed = itertools.combinations if kind == "undirected" else itertools.permutations
    others = [pair for pair in listed(range(n), 2) if pair not in pairs or rng.random() < 0.1]
    pairs += [pair for pair in others if rng.random() < density]
    source, target = np.array(pairs, int).reshape(-1, 2).T
    style = rng.integers(5)
    if style == 0:
        lower, width = rng.integers(-2, 3, len(pairs)), rng.integers(0, 4, len(pairs))
    elif style == 1:
        lower, width = np.zeros(len(pairs)), 1.0 * (rng.random(len(pairs)) < 0.9)
    elif style == 2:
        points = rng.random((n, 2))
        distance = np.linalg.norm(points[source] - points[target], axis=1)
        lower = distance * rng.uniform(0.7, 1, len(pairs))
        width = distance * rng.uniform(0, 0.6, len(pairs))
    else:
        lower = rng.normal(size=len(pairs))
        width = rng.exponential(style**2 / 6, len(pairs)) * (rng.random(len(pairs)) < 0.9)
    return rm.Instance(
        range(n),
        source,
        target,
        lower,
        lower + width,
        sense=str(rng.choice(["min", "max"])),
        directed=kind != "undirected",
        root=int(order[0]) if kind == "rooted" else None,
    )


def all_trees(instance):
    """One row of 0s and 1s over the instance's arcs for each spanning tree."""
    n, arcs = len(instance.labels), len(instance.lower)
    source, target = instance.source.tolist(), instance.target.tolist()
    if instance.directed:
        into = [[arc for arc in range(arcs) if target[arc] == node] for node in range(n)]
        roots = range(n) if instance.root is None else [instance.labels.index(instance.root)]
        candidates = (c for r in roots for c in itertools.product(*into[:r], *into[r + 1 :]))
    else:
        candidates = itertools.combinations(range(arcs), n - 1)
    trees = [tree for tree in candidates if _acyclic(n, source, target, tree)]
    table = np.zeros((len(trees), arcs))
    for row, tree in zip(table, trees, strict=True):
        row[list(tree)] = 1
    return table


def _acyclic(n, source, target, tree):
    above = list(range(n))
    for arc in tree:
        one, other = source[arc], target[arc]
        while above[one] != one or above[other] != other:
            one, other = above[one], above[other]
        if one == other:
            return False
        above[one] = other
    return True


def all_regrets(instance):
    """Every spanning tree, as in `all_trees`, and its worst-case regret."""
    lower, upper = instance.lower, instance.upper
    if instance.sense == "max":
        lower, upper = -upper, -lower
    trees = all_trees(instance)
    losses = (trees * upper) @ (1 - trees).T - ((1 - trees) * lower) @ trees.T
    return trees, losses.max(axis=1)


def least_regret(instance):
    return all_regrets(instance)[1].min()


def extreme_instance(seed, kind=None, nodes=(2, 5)):
    """Few distinct weights, of which some are huge: "unbounded", "no arc", or a common offset."""
    instance, rng = random_instance(seed, kind, nodes), np.random.default_rng([seed, 1])
    unit = rng.choice([1, 1, 0.01, 1e-4, 1e-9, 1e-300])
    small = rng.integers(0, 10, 6) * unit if seed % 2 else rng.random(6).round(2) * unit
    huge = rng.choice(
        [1e6, 1e9, 1e12, 1e14, 1e15, 1e16, 1e18, 1e20, 1e30, 1e99], rng.integers(1, 4)
    )
    huge *= rng.choice([[1], [-1], [1, -1]][rng.integers(3)], len(huge))
    ends = rng.choice(small, (2, len(instance.lower)))
    far, style = rng.choice(huge, ends.shape[1]), rng.integers(3, size=ends.shape[1])
    far *= rng.random(len(far)) < rng.choice([0.15, 0.4, 0.9])
    ends[0] = np.where(far == 0, ends[0], far + ends[0] * (style == 2))
    ends[1] = np.where((far == 0) | (style == 0), ends[1], far + ends[1] * (style == 2))
    return replace(instance, lower=ends.min(axis=0), upper=ends.max(axis=0))


def exact_regrets(instance):
    """The worst-case regret of each spanning tree, by its arcs, as a fraction."""
    ends = (instance.lower, instance.upper)
    ends = ends if instance.sense == "min" else (-instance.upper, -instance.lower)
    ends = [[Fraction(weight) for weight in end.tolist()] for end in ends]
    unit = max((weight.denominator for end in ends for weight in end), default=1)
    lower, upper = ([int(weight * unit) for weight in end] for end in ends)
    trees = [frozenset(np.flatnonzero(row).tolist()) for row in all_trees(instance)]

    def loss(tree, rival):
        return sum(upper[arc] for arc in tree - rival) - sum(lower[arc] for arc in rival - tree)

    return {tree: Fraction(max(loss(tree, rival) for rival in trees), unit) for tree in trees}
