"""Each heuristic's excess over the optimum in percent (mean / worst over seeds), by family.

OMP_NUM_THREADS=1 python benchmarks/heuristic_quality.py [--nodes 100] [--seeds 5] [--time-limit 2]

Where the default method proves nothing in `--proof-seconds`, the excess is over the best tree that
any method found. Limits count CPU seconds here, so that a busy machine gives the same table.
"""

import argparse
import resource
import time

import numpy as np

import regret_milp as rm
from regret_milp.testbed.families import FAMILIES, generate

HEURISTICS = ["midpoint", "pessimistic", "sampling", "local-search", "annealing", "tabu"]


def compare_on(family, options):
    excesses, proved, slowest = [], 0, 0.0
    for seed in range(options.first_seed, options.first_seed + options.seeds):
        instance = generate(family, options.nodes, seed)
        runs = [rm.solve(instance, name, time_limit=options.time_limit) for name in options.methods]
        exact = rm.solve(instance, time_limit=options.proof_seconds, threads=1)
        least = min(run.regret for run in [*runs, exact])
        excesses.append([100 * (run.regret / least - 1) if least else 0.0 for run in runs])
        proved += exact.status == "optimal"
        slowest = max(slowest, *(run.seconds for run in runs))
    cells = [f"{column.mean():.2f} / {column.max():.2f}" for column in np.array(excesses).T]
    return [f"`{family}`", f"{proved} of {options.seeds}", *cells, f"{slowest:.2f}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--families", nargs="+", default=list(FAMILIES))
    parser.add_argument("--methods", nargs="+", default=HEURISTICS)
    parser.add_argument("--nodes", type=int, default=100)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=101)
    parser.add_argument("--time-limit", type=float)
    parser.add_argument("--proof-seconds", type=float, default=10)
    options = parser.parse_args()
    time.perf_counter = time.process_time

    print("| family | proved |", " | ".join(options.methods), "| slowest, s |")
    print("|---" * (len(options.methods) + 3) + "|")
    for family in options.families:
        print("|", " | ".join(compare_on(family, options)), "|", flush=True)
    print(f"\nPeak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB")


if __name__ == "__main__":
    main()
