"""Side constraints at full size, and beside general solvers on the exported model.

    OMP_NUM_THREADS=1 python benchmarks/side_constraints.py variables [INSTANCE ...]
    OMP_NUM_THREADS=1 python benchmarks/side_constraints.py shapes [INSTANCE ...]
    OMP_NUM_THREADS=1 python benchmarks/side_constraints.py solvers [INSTANCE ...]

`variables` times one rule written on `x` and through a variable. `shapes` limits the depth and the
subtrees, as common rules and by hand. `solvers` needs `pip install pyscipopt`. Times are CPU
seconds on one thread, and a run that ends with no proof shows its gap.
"""

import argparse
import tempfile
import time
from pathlib import Path

import highspy
import pyomo.environ as pyo

import regret_milp as rm

DEPTH, SUBTREE = 5, 8
INSTANCES = {
    "variables": [f"{family}-100-{seed}" for family in ("plane15", "uniform") for seed in (1, 2)],
    "shapes": [f"{family}-{nodes}-1" for nodes in (30, 100) for family in ("plane15", "uniform")],
    "solvers": [f"{family}-{nodes}-1" for nodes in (12, 20) for family in ("plane15", "uniform")],
}


def children(model, node):
    return sum(model.x[node, :])


def root_degree_on_x(model):
    model.few = pyo.Constraint(expr=children(model, 0) <= 1)


def root_degree_by_variable(model):
    model.degree = pyo.Var(domain=pyo.Integers, bounds=(0, 1))
    model.link = pyo.Constraint(expr=model.degree == children(model, 0))


def children_on_x(model):
    model.few = pyo.Constraint(model.nodes, rule=lambda m, node: children(m, node) <= 2)


def children_by_variable(model):
    model.count = pyo.Var(model.nodes, bounds=(0, 2))
    model.link = pyo.Constraint(model.nodes, rule=lambda m, v: m.count[v] == children(m, v))


def depth_by_hand(model):
    def deeper(m, i, j):
        return m.level[j] >= m.level[i] + 1 - len(m.nodes) * (1 - m.x[i, j])

    model.level = pyo.Var(model.nodes, bounds=(0, DEPTH))
    model.deeper = pyo.Constraint(model.arcs, rule=deeper)


def subtree_by_hand(model):
    for flow in model.spanning.flow.values():
        flow.setub(SUBTREE)


def hub_charge(model):
    model.hub = pyo.Var(model.nodes, domain=pyo.Binary)
    model.link = pyo.Constraint(model.arcs, rule=lambda m, i, j: m.x[i, j] <= m.hub[i])
    model.regret.set_value(model.regret.expr + sum(model.hub.values()))


def model_of(instance, change):
    if isinstance(change, dict):
        return rm.build_model(instance, constraints=rm.Constraints(**change))
    change(model := rm.build_model(instance))
    return model


def ours(model, limit):
    """Each solver gives its seconds, its best value and its bound."""
    began = time.process_time()
    found = rm.solve(model, threads=1, time_limit=limit)
    value = found.regret if found.objective is None else found.objective
    return time.process_time() - began, value, found.lower_bound


def by_highs(path, limit):
    highs = highspy.Highs()
    highs.silent()
    highs.readModel(path)
    for name, value in {"threads": 1, "time_limit": limit, "mip_rel_gap": 1e-6}.items():
        highs.setOptionValue(name, value)
    began = time.process_time()
    highs.run()
    return time.process_time() - began, highs.getObjectiveValue(), highs.getInfo().mip_dual_bound


def by_scip(path, limit):
    import pyscipopt

    scip = pyscipopt.Model()
    scip.hideOutput()
    scip.readProblem(path)
    scip.setParams({"limits/time": limit, "limits/gap": 1e-6})
    began = time.process_time()
    scip.optimize()
    return time.process_time() - began, scip.getPrimalbound(), scip.getDualbound()


def proved(run):
    return run[2] >= run[1] * (1 - 2e-6)


def cell(run):
    return f"{run[0]:.3g}" if proved(run) else f"gap {1 - run[2] / run[1]:.1%}"


def variables(instance, limit):
    pairs = (root_degree_on_x, root_degree_by_variable), (children_on_x, children_by_variable)
    for rule, pair in zip(("one child of the root", "two children"), pairs, strict=True):
        on_x, by_variable = (ours(model_of(instance, change), limit) for change in pair)
        yield rule, cell(on_x), cell(by_variable), f"{by_variable[0] / on_x[0]:.1f}"


def shapes(instance, limit):
    for name, most, by_hand in (
        ("max_depth", DEPTH, depth_by_hand),
        ("max_subtree", SUBTREE, subtree_by_hand),
    ):
        rule = ours(model_of(instance, {name: most}), limit)
        try:
            excess = f"{ours(model_of(instance, by_hand), limit / 6)[1] / rule[1] - 1:.1%}"
        except rm.NoTreeError:
            excess = "no tree"
        yield f"`{name}={most}`", f"{rule[1]:.5g}", cell(rule), excess


def solvers(instance, limit):
    changes = {
        "depth 3": {"max_depth": 3},
        "subtrees of 4": {"max_subtree": 4},
        "two children, by a variable": children_by_variable,
        "a charge for each hub": hub_charge,
    }
    for name, change in changes.items():
        with tempfile.TemporaryDirectory() as folder:
            rm.export(model_of(instance, change), path := str(Path(folder, "model.mps")))
            runs = [
                ours(model_of(instance, change), limit),
                by_highs(path, limit),
                by_scip(path, limit),
            ]
        if max(run[2] for run in runs) > min(run[1] for run in runs) * (1 + 1e-5):
            raise SystemExit(f"{instance.name}, {name}: the solvers disagree: {runs}")
        faster = min(runs[1:], key=lambda run: (not proved(run), run[0]))
        ratio = f"{'' if proved(faster) else 'over '}{faster[0] / runs[0][0]:.0f}"
        yield name, *map(cell, runs), ratio if proved(runs[0]) else ""


TABLES = {
    "variables": (variables, "on `x`", "by a variable", "ratio"),
    "shapes": (shapes, "regret", "seconds", "excess by hand, in a sixth of the time"),
    "solvers": (solvers, "ours", "HiGHS", "SCIP", "the faster of them over ours"),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("table", choices=TABLES)
    parser.add_argument("instances", nargs="*", metavar="INSTANCE", help="digraphs with root 0")
    parser.add_argument("--time-limit", type=float, default=60.0)
    options = parser.parse_args()
    for change in ({"max_depth": 3}, {"max_subtree": 4}, hub_charge, children_by_variable):
        ours(model_of(rm.generate("plane15", 12), change), 5)  # loads the kernels
    rows, *columns = TABLES[options.table]
    print(f"| instance | rule | {' | '.join(columns)} |\n{'|---' * (len(columns) + 2)}|")
    for name in options.instances or INSTANCES[options.table]:
        for row in rows(rm.load_instance(name), options.time_limit):
            print(f"| `{name}` | {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
