"""Regret against a rival that obeys the rules too, against brute force."""

import json
from dataclasses import replace

import numpy as np
import pytest
from small import all_trees, random_instance

import regret_milp as rm
from regret_milp.cli import main
from regret_milp.constraints import broken_rule
from regret_milp.methods import DEFAULT_METHOD, method_names

PATHS = rm.Constraints(max_degree=2)


def random_case(seed, masks_only):
    instance, rng = random_instance(seed, nodes=(4, 5)), np.random.default_rng(seed)
    instance = instance if instance.directed else replace(instance, root=1)
    arcs = [instance.edge(arc) for arc in rng.permutation(len(instance.lower))]
    rules = {"forced": arcs[: rng.integers(3)], "forbidden": arcs[2 : 2 + rng.integers(3)]}
    if instance.directed and instance.root is None:
        rules["roots"] = rng.permutation(4)[:3].tolist()
    if not masks_only:
        rules = rules if seed % 5 == 0 else {}
        rules[("max_degree", "max_depth", "max_subtree", "max_children")[seed % 4]] = 2
    return instance, rm.Constraints(**rules)


def bound_regrets(instance, rules):
    trees = all_trees(instance)
    trees = trees[
        [broken_rule(instance, rules, tree.nonzero()[0].tolist()) is None for tree in trees]
    ]
    lower, upper = instance.lower, instance.upper
    if instance.sense == "max":
        lower, upper = -upper, -lower
    losses = (trees * upper) @ (1 - trees).T - ((1 - trees) * lower) @ trees.T
    return trees, losses.max(axis=1, initial=0)


CASES = [(name, True) for name in method_names(exact=True)] + [
    (DEFAULT_METHOD, False),
    ("enumerate", False),
]


@pytest.mark.parametrize(("method", "masks_only"), CASES)
def test_optima_match_brute_force(method, masks_only):
    differs = 0
    for seed in range(90 if method == DEFAULT_METHOD else 15):
        instance, rules = random_case(seed, masks_only)
        trees, regrets = bound_regrets(instance, rules)
        if not len(trees):
            with pytest.raises(rm.NoTreeError, match="no spanning tree meets"):
                rm.solve(instance, method, constraints=rules, bind_rival=True)
            continue
        found = rm.solve(instance, method, constraints=rules, bind_rival=True, threads=1)
        [own] = regrets[trees[:, list(found.arcs)].all(axis=1)]
        assert found.status == "optimal" and found.regret_is_exact, seed
        assert [found.regret, own, found.worst_case.regret] == pytest.approx([regrets.min()] * 3), (
            seed
        )
        assert trees[:, list(found.worst_case.rival_arcs)].all(axis=1).any(), seed
        differs += found.regret < rm.max_regret(instance, found.edges).regret - 1e-9
    assert differs > 1


def test_at_a_time_limit_the_regret_is_a_proved_upper_bound():
    instance, rules = rm.generate("plane50", 6), rm.Constraints(max_children=1)
    path = [(node, node + 1) for node in range(5)]
    found = rm.solve(instance, constraints=rules, bind_rival=True, start=path, time_limit=0)
    trees, regrets = bound_regrets(instance, rules)
    assert not found.regret_is_exact and "at most" in str(found)
    assert found.lower_bound <= regrets.min()
    assert found.regret >= regrets[trees[:, list(found.arcs)].all(axis=1)][0]


def test_each_result_says_which_regret_it_reports():
    instance = rm.generate("plane50", 6)
    assert "against all spanning trees" in str(rm.solve(instance, constraints=PATHS))
    bound = rm.solve(instance, constraints=PATHS, bind_rival=True)
    assert "against the trees that meet" in bound.explain() and bound.to_dict()["bind_rival"]


def test_what_cannot_bind_the_rival_is_refused_by_name():
    model = rm.build_model(instance := rm.generate("plane50", 5), constraints=PATHS)
    expected = rm.solve(instance, constraints=PATHS, bind_rival=True).regret
    assert rm.solve(model, bind_rival=True).regret == expected
    with pytest.raises(ValueError, match="milp can bind the rival only"):
        rm.solve(model, "milp", bind_rival=True)
    model.x[0, 1].fix(0)
    with pytest.raises(ValueError, match=r"bind_rival .* own rows"):
        rm.solve(model, bind_rival=True)


def test_verify_searches_for_a_better_rival(tmp_path, capsys):
    path = tmp_path / "result.json"
    assert (
        main(["solve", "plane50-7-1", "--max-degree", "2", "--bind-rival", "--output", str(path)])
        == 0
    )
    assert main(["verify", str(path)]) == 0 and "confirmed" in capsys.readouterr().out
    data = json.loads(path.read_text())
    flattering = {"rival": data["edges"], "regret": 0, "lower_bound": 0, "gap": 0}
    path.write_text(json.dumps(data | flattering))
    assert main(["verify", str(path)]) == 1 and "another allowed rival" in capsys.readouterr().out
