import numpy as np
import pytest

import regret_milp as rm


@pytest.fixture(scope="module")
def roads():
    """Certain: a -> b. The tree takes b -> c, and loses 2 if that costs 5 and a -> c costs 3."""
    edges = [("a", "b", 1, 2), ("b", "c", 2, 5), ("a", "c", 3, 9), ("c", "b", 20, 30)]
    return rm.solve(rm.Instance.from_edges(edges, sense="min", root="a"), "enumerate")


@pytest.fixture(scope="module")
def awkward():
    """A path whose labels mean something to HTML, mathtext, DOT, a terminal or a spreadsheet."""
    labels = ["<b>&lt;", r"$\no{$", 'say "hi"\\', "two\nlines\x1b[2J", "=1+1", 1, "1", ("t", 2)]
    ends = np.arange(len(labels))
    bounds = np.zeros(len(labels) - 1), np.ones(len(labels) - 1)
    return rm.solve(rm.Instance(labels, ends[:-1], ends[1:], *bounds, sense="min"), "enumerate")


@pytest.fixture(scope="module")
def chain_fit():
    x, y, z, noise = np.random.default_rng(0).normal(size=(4, 1500))
    y[1:] += x[:-1]
    z[1:] += y[:-1]
    return rm.fit({"x": x, "y": y, "z": z, "noise": noise}, order=1, method="enumerate")
