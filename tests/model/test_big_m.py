"""However large a user's constants, the tree and the variables pass the rows as written."""

import numpy as np
import pyomo.environ as pyo
import pytest
from small import all_regrets

import regret_milp as rm

NODES = np.arange(5)


def hubs(model, big):
    """At most two nodes have children. Returns the same test for rows of `all_trees`."""
    model.hub = pyo.Var(model.nodes, domain=pyo.Binary)
    model.out = pyo.Var(model.nodes)
    model.rows = pyo.ConstraintList()
    for node in model.nodes:
        model.rows.add(sum(model.x[node, :]) <= model.out[node])
        model.rows.add(model.out[node] <= big * model.hub[node])
    model.rows.add(sum(model.hub.values()) <= 2)
    return lambda edges: len({source for source, _ in edges}) <= 2


def hubs_of_a_circulation(model, big):
    """Here nothing bounds what passes a hub, so its M cannot be cut down."""
    model.hub = pyo.Var(model.nodes, domain=pyo.Binary)
    model.out, model.back = (pyo.Var(model.nodes, domain=pyo.NonNegativeReals) for _ in range(2))
    model.rows = pyo.ConstraintList()
    for node in model.nodes:
        model.rows.add(sum(model.x[node, :]) == model.out[node] - model.back[node])
        model.rows.add(model.out[node] <= big * model.hub[node])
    model.rows.add(sum(model.hub.values()) <= 2)
    return lambda edges: len({source for source, _ in edges}) <= 2


def depth(model, big):
    model.level = pyo.Var(model.nodes, bounds=(0, 2))
    model.rows = pyo.ConstraintList()
    for i, j in model.arcs:
        model.rows.add(model.level[j] >= model.level[i] + 1 - min(big, 1e13) * (1 - model.x[i, j]))
    return lambda edges: all(i == 0 or (0, i) in edges for i, _ in edges)


def unless(model, big):
    """On the tree's arcs alone: a root with a child 1 has no other."""
    model.rows = pyo.ConstraintList()
    model.rows.add(sum(model.x[0, :]) <= 1 + min(big, 1e13) * (1 - model.x[0, 1]))
    model.x[0, 1].fix(1) if big == 1e8 else model.rows.add(model.x[0, 1] + model.x[1, 0] >= 1)
    return lambda edges: [j for i, j in edges if i == 0] == [1]


@pytest.mark.parametrize("method", ["branch-and-cut", "milp-plain"])
@pytest.mark.parametrize("big", [1e8, 1e9, 1e16, 1e30])
@pytest.mark.parametrize("rule", [hubs, hubs_of_a_circulation, depth, unless])
def test_a_big_m_gives_the_optimum_of_the_rule_that_it_stands_for(rule, big, method):
    binding = 0
    for seed in (1, 2, 4):
        instance = rm.generate("plane50", len(NODES), seed)
        model = rm.build_model(instance)
        allows = rule(model, big)
        trees, regrets = all_regrets(instance)
        allowed = [allows([*map(instance.edge, tree.nonzero()[0])]) for tree in trees]
        solution = rm.solve(model, method, threads=1)
        assert solution.status == "optimal" and allows(solution.edges)
        assert solution.regret == pytest.approx(regrets[allowed].min())
        assert all(min(row.lslack(), row.uslack()) > -1e-6 for row in model.rows.values())
        binding += solution.regret > regrets.min()
    assert binding


def test_random_programs_keep_exactly_their_trees():
    """Rows over two small integers and the arcs, with coefficients of very different sizes."""
    instance = rm.generate("plane50", 4)
    trees, regrets = all_regrets(instance)
    own = np.array([(a, b) for a in range(3) for b in range(-1, 2)])
    impossible = 0
    for seed in range(120):
        rng = np.random.default_rng(seed)
        shape = (3, len(instance.lower) + 2)
        matrix = rng.integers(-3, 4, shape) * rng.choice([0, 1, 1, 10**9], shape)
        matrix[:, :-2] *= rng.random((3, shape[1] - 2)) < 0.4
        some = np.append(trees[rng.integers(len(trees))], own[rng.integers(len(own))])
        limit = matrix @ some + rng.integers(-2, 2, 3)
        model = rm.build_model(instance)
        model.a = pyo.Var(domain=pyo.Integers, bounds=(0, 2))
        model.b = pyo.Var(domain=pyo.Integers, bounds=(-1, 1))
        columns, unit = [*model.x.values(), model.a, model.b], 2.0 ** rng.integers(-40, 40)
        model.rows = pyo.ConstraintList()
        for row, most in zip(matrix * unit, limit * unit, strict=True):
            model.rows.add(pyo.quicksum(c * v for c, v in zip(row, columns, strict=True)) <= most)
        totals = (trees @ matrix[:, :-2].T)[:, None] + own @ matrix[:, -2:].T
        allowed = (totals <= limit).all(axis=2).any(axis=1)
        if not allowed.any():
            impossible += 1
            with pytest.raises(rm.NoTreeError):
                rm.solve(model, threads=1)
            continue
        assert rm.solve(model, threads=1).regret == pytest.approx(regrets[allowed].min()), seed
        assert (matrix @ [variable.value or 0 for variable in columns] <= limit).all(), seed
    assert 0 < impossible < 60
