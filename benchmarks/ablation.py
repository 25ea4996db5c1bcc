"""What each technique of the default method buys: the slowdown when it alone is switched off.

OMP_NUM_THREADS=1 python benchmarks/ablation.py [--seeds 101 102 103] [--time-limit 10]
"""

import argparse
from statistics import geometric_mean
from unittest.mock import patch

import numpy as np
from ladder import check, warm_up

import regret_milp as rm
from regret_milp.exact.branch_and_cut.root import FAMILIES

KINDS = [
    "uniform-200",
    "plane15-50",
    "plane15-200",
    "plane50-150",
    "var_tree-200",
    "var_dense-200",
    "var_spatial-150",
    "road-150",
    "undirected_uniform-300",
    "undirected_plane15-300",
    "undirected_plane50-400",
    "undirected_unit-80",
]


def everything(graph):
    return np.ones(graph.arcs, bool)


SEARCH = "exact.branch_and_cut"
ONLY_ORDER = FAMILIES["order"]._replace(solve=FAMILIES["greedy"].solve)
# What to replace, in the package, and with what.
WITHOUT = {
    "the path test": ("reductions.directed.useful_arcs", lambda graph, _: everything(graph)),
    "presolve and parts": (f"{SEARCH}.method.solve_by_parts", lambda whole, solve: solve(whole)),
    "the quick search": (f"{SEARCH}.method.quick_search", lambda b: b.incumbent.rules.allowed),
    "the set LP": (f"{SEARCH}.root.FAMILIES", FAMILIES | {"block": ONLY_ORDER}),
    "first-order rounds": (
        f"{SEARCH}.soft_root.SoftRoot.climb",
        lambda self: (self.ascent.program, (2, 4, 8)),
    ),
    "pricing of arcs": (f"{SEARCH}.root._FIRST_ARCS", 10**6),
    "bands of costs": (f"{SEARCH}.cuts.greedy._MOST_BANDS", 1),
    "subtours from minimum cuts": (f"{SEARCH}.rounds._CHASE", 10**6),
    "reduced-cost fixing in the LP": (
        f"{SEARCH}.bounding.Bounder.fixed_by_reduced_cost",
        lambda _, state, __: state.copy(),
    ),
    "strong branching": (f"{SEARCH}.branching._CANDIDATES", 1),
    "local search on the LP's trees": (
        f"{SEARCH}.bounding.improve_tree",
        lambda _, tree, *__: tree,
    ),
    "the test for ties": (f"{SEARCH}.method.common_step", lambda *_: 0.0),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[101, 102, 103])
    parser.add_argument("--time-limit", type=float, default=10)
    options = parser.parse_args()
    instances = [rm.load_instance(f"{kind}-{seed}") for kind in KINDS for seed in options.seeds]

    def solve_all():
        return [rm.solve(each, threads=1, time_limit=options.time_limit) for each in instances]

    warm_up()
    for each in instances:  # and the kernels that only these need
        rm.solve(each, threads=1, time_limit=0.3)
    usual = solve_all()
    print(f"With everything: {sum(run.seconds for run in usual):.1f} s in all\n")
    print("| Without | Slowdown | Most on | There | Left open |\n|---|--:|---|--:|--:|")
    for name, (target, replacement) in WITHOUT.items():
        with patch(f"regret_milp.{target}", replacement):
            runs = solve_all()
        for run, other in zip(runs, usual, strict=True):
            check(run.instance.name, run, other.lower_bound, other.regret)
        ratios = np.divide([run.seconds for run in runs], [run.seconds for run in usual])
        by_kind = [geometric_mean(row) for row in ratios.reshape(len(KINDS), -1)]
        print(
            f"| {name} | {geometric_mean(ratios):.2f} | `{KINDS[np.argmax(by_kind)]}` "
            f"| {max(by_kind):.1f} | {sum(run.status != 'optimal' for run in runs)} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
