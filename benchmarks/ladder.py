"""The default method on ever larger instances, against `milp-plain` or any other program.

    OMP_NUM_THREADS=1 python benchmarks/ladder.py plain [--seeds 1 2 3]
    OMP_NUM_THREADS=1 python benchmarks/ladder.py timed|ties|frontier [--seeds ...] [--threads N]

Times are wall-clock seconds of warm solves. Each `--against COMMAND` is run with an instance's name
as its last word, and prints JSON with `bound`, `regret` and `seconds`; the fastest proof counts.
"""

import argparse
import json
import resource
import shlex
import subprocess
from statistics import geometric_mean

import regret_milp as rm
from regret_milp.testbed.catalogue import entries

LIMIT = 60
COMPLETE_DIGRAPHS = ("uniform", "plane15", "plane50", "var_tree", "var_dense", "var_spatial")
RUNGS = {
    "plain": [f"{name}-15-1" for name in COMPLETE_DIGRAPHS],
    "timed": [
        "uniform-500-1",
        "plane15-100-1",
        "plane15-200-1",
        "plane50-100-1",
        "plane50-200-1",
        "plane50-300-1",
        "var_tree-200-1",
        "var_dense-100-1",
        "var_spatial-50-1",
        "var_spatial-100-1",
        "var_spatial-200-1",
        "undirected_uniform-500-1",
        "undirected_plane15-200-1",
        "undirected_plane50-200-1",
    ],
    "ties": [
        "undirected_unit-30-1",
        "undirected_unit-50-1",
        "undirected_layers-30-1",
        "undirected_layers-100-1",
    ],
    "frontier": [
        "plane15-300-1",
        "var_spatial-200-2",
        "var_dense-200-1",
        "var_tree-500-1",
        "undirected_plane15-500-1",
        "undirected_plane50-500-1",
        "undirected_unit-100-1",
    ],
}


def warm_up():
    small = (f"{family}-15-{seed}" for family in COMPLETE_DIGRAPHS for seed in (2, 3))
    for name in (*small, "plane15-100-1", "undirected_unit-30-1", "undirected_plane50-30-1"):
        rm.solve(rm.load_instance(name), threads=1)
    rm.solve(rm.generate("uniform", 6), "milp-plain")


def with_seeds(names, seeds):
    return [f"{name.rpartition('-')[0]}-{seed}" for name in names for seed in seeds or ()] or names


def check(name, solution, bound, regret):
    if max(bound, solution.lower_bound) > min(regret, solution.regret) * (1 + 2e-6):
        raise SystemExit(f"{name}: {solution.regret} contradicts [{bound}, {regret}]")


def others(name, options):
    """The bound, regret and seconds of each other solver."""
    if options.rungs == "plain":
        found = rm.solve(rm.load_instance(name), "milp-plain", threads=1, time_limit=10 * LIMIT)
        yield found.lower_bound, found.regret, found.seconds
    for command in options.against:
        printed = subprocess.check_output([*shlex.split(command), name])
        if printed.strip():
            yield tuple(json.loads(printed)[key] for key in ("bound", "regret", "seconds"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rungs", choices=RUNGS)
    parser.add_argument("--seeds", type=int, nargs="+", help="in place of each rung's own")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--against", action="append", default=[], metavar="COMMAND")
    options = parser.parse_args()
    warm_up()
    ratios = []
    print(f"| Instance | Regret | Gap | Nodes | Seconds | Other's | Ratio |\n{'|---' * 7}|")
    for name in with_seeds(RUNGS[options.rungs], options.seeds):
        ours = rm.solve(rm.load_instance(name), threads=options.threads, time_limit=LIMIT)
        if name in entries():
            check(name, ours, entries()[name].lower_bound, entries()[name].regret)
        proofs = []
        for bound, regret, seconds in others(name, options):
            check(name, ours, bound, regret)
            proofs += [seconds] * (bound >= regret * (1 - 2e-6))
        proved, versus = ours.status == "optimal", " | "
        if proofs:
            ratios.append(min(proofs) / ours.seconds)
            versus = f"{min(proofs):.3g} | {ratios[-1]:.1f}"
        print(
            f"| `{name}` | {ours.regret:.8g} | {'proved' if proved else f'{ours.gap:.2%}'} "
            f"| {ours.nodes} | {ours.seconds:.3g} | {versus} |",
            flush=True,
        )
    if ratios:
        print(f"\nGeometric mean of the ratios: {geometric_mean(ratios):.1f}")
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB")


if __name__ == "__main__":
    main()
