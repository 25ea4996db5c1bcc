"""Side constraints and the k best trees at full size: CPU seconds, and ratios to the free solve.

OMP_NUM_THREADS=1 python benchmarks/side_constraints.py [--family uniform] [--nodes 100]
"""

import argparse
import time

import pyomo.environ as pyo

import regret_milp as rm

OPTIONS = {"threads": 1, "time_limit": 60}


def two_children(instance):
    rule = rm.Constraints(max_children=2) if instance.directed else rm.Constraints(max_degree=3)
    return rm.solve(instance, constraints=rule, **OPTIONS)


def two_children_in_pyomo(instance):
    model = rm.build_model(instance)
    touching = {node: [] for node in model.nodes}
    for edge, chosen in model.x.items():
        for node in edge[:1] if instance.directed else edge[:2]:
            touching[node].append(chosen)
    most = 2 if instance.directed else 3
    model.few = pyo.Constraint(model.nodes, rule=lambda _, node: sum(touching[node]) <= most)
    return rm.solve(model, **OPTIONS)


TASKS = {
    "no constraint": lambda instance: rm.solve(instance, **OPTIONS),
    "two children": two_children,
    "the same, from a model": two_children_in_pyomo,
    "ten best trees": lambda instance: rm.most_robust_trees(instance, 10, **OPTIONS),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--family", default="uniform")
    parser.add_argument("--nodes", type=int, default=100)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4, 5])
    arguments = parser.parse_args()
    for task in TASKS.values():
        task(rm.generate(arguments.family, 8))
    print("| instance |", " | ".join(TASKS), "|\n" + "|---" * (len(TASKS) + 1) + "|")
    for seed in arguments.seeds:
        instance = rm.generate(arguments.family, arguments.nodes, seed)
        cells = []
        for task in TASKS.values():
            start = time.process_time()
            status = task(instance).status
            note = "" if status == "optimal" else f", {status}"
            cells.append(f"{time.process_time() - start:.3f}{note}")
        print(f"| `{instance.name}` |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
