"""Solvers that see only the file find the regret."""

import re
import shutil
import subprocess
from dataclasses import replace

import highspy
import pyomo.environ as pyo
import pytest
from small import least_regret, random_instance

import regret_milp as rm

LABELS = ["a b\nEND", "a_b END", ("é", (1, 2)), "-1e5 <= \\", "x" * 300]
needs_glpk = pytest.mark.skipif(not shutil.which("glpsol"), reason="needs GLPK's glpsol")


def by_highs(path):
    highs = highspy.Highs()
    highs.silent()
    highs.setOptionValue("mip_rel_gap", 0)
    assert highs.readModel(str(path)) != highspy.HighsStatus.kError
    highs.run()
    assert highs.getModelStatus() == highspy.HighsModelStatus.kOptimal
    return highs.getObjectiveValue()


def by_glpk(path):
    kind, answer = {".mps": "--freemps", ".lp": "--lp"}[path.suffix], path.with_suffix(".txt")
    subprocess.run(["glpsol", kind, path, "-o", answer], check=True, capture_output=True)
    assert "OPTIMAL" in answer.read_text()
    return float(re.search(r"Objective:.*= (\S+)", answer.read_text())[1])


@pytest.mark.parametrize("name", ["model.mps", "model.lp"])
@pytest.mark.parametrize("solver", [by_highs, pytest.param(by_glpk, marks=needs_glpk)])
def test_the_optimal_value_is_the_regret_whatever_the_labels(tmp_path, name, solver):
    for seed in range(24):
        instance = random_instance(seed)
        root = None if instance.root is None else LABELS[instance.root]
        labels = LABELS[: len(instance.labels)]
        rm.export(replace(instance, labels=labels, root=root, name="\nEND"), tmp_path / name)
        assert solver(tmp_path / name) == pytest.approx(least_regret(instance), abs=1e-5), seed


@pytest.mark.parametrize("name", ["model.mps", "model.lp"])
def test_constraints_and_a_models_additions_are_written(tmp_path, name):
    instance, rules = rm.generate("var_dense", 5), rm.Constraints(max_children=1, roots=[2])
    expected = rm.solve(instance, constraints=rules).regret
    assert expected > rm.solve(instance).regret
    rm.export(instance, tmp_path / name, constraints=rules)
    assert by_highs(tmp_path / name) == pytest.approx(expected)

    model = rm.build_model(instance, constraints=rm.Constraints(max_children=1))
    model.inf = pyo.Var(bounds=(1, 2))
    model.link = pyo.Constraint(expr=model.inf <= model.is_root[2])
    rm.export(model, tmp_path / name)
    assert by_highs(tmp_path / name) == pytest.approx(expected)


@needs_glpk
def test_pyomo_can_hand_the_model_to_glpk():
    instance = rm.generate("plane50", 5)
    model = rm.build_model(instance)
    pyo.assert_optimal_termination(pyo.SolverFactory("glpk").solve(model))
    assert pyo.value(model.regret) == pytest.approx(least_regret(instance))


def test_a_refused_export_leaves_the_old_file(tmp_path):
    for name, message in (("big.mps", "lack of memory"), ("model.txt", r"\.mps or \.lp")):
        (tmp_path / name).write_text("old")
        with pytest.raises(ValueError, match=message):
            rm.export(rm.generate("uniform", 110), tmp_path / name)
        assert (tmp_path / name).read_text() == "old"


@pytest.mark.parametrize("name", ["model.mps", "model.lp"])
@pytest.mark.parametrize("solver", [by_highs, pytest.param(by_glpk, marks=needs_glpk)])
def test_unbounded_integers_stay_unbounded_and_whole(tmp_path, name, solver):
    model = rm.build_model(rm.generate("plane50", 5))
    model.below, model.above = pyo.Var(domain=pyo.Integers), pyo.Var(domain=pyo.Integers)
    children = sum(model.x[0, :])
    model.even = pyo.Constraint(expr=children == 2 * model.below + 100)
    model.many = pyo.Constraint(expr=3 * model.above == children + 98)
    rm.export(model, tmp_path / name)
    assert solver(tmp_path / name) == pytest.approx(rm.solve(model).regret)
    assert (pyo.value(children), model.below.value, model.above.value) == (4, -48, 34)
