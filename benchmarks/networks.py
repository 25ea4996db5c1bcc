"""The default method on sparse and tied instances, generated and real.

    python benchmarks/networks.py [NAME ...] [--seeds 1 2] [--networks FOLDER] [--roots 3]

FOLDER holds tables of source, target, lower and upper. Those with "undirected" in their name are
read so; the others are rooted at their least label, and with `--roots` at random others too. Each
instance has a process of its own, so that the peak memory is its own. `tabu` gets a tenth of the
time limit.
"""

import argparse
import multiprocessing
import random
import resource
from dataclasses import replace
from pathlib import Path

import regret_milp as rm

GENERATED = [
    "road-500",
    "road-1000",
    "road-10000",
    "grid-100",
    "grid-400",
    "clusters-200",
    "unit4-100",
    "undirected_road-10000",
    "undirected_grid-225",
    "undirected_unit8-100",
    "undirected_split-20",
]


def instances(options):
    def wanted(name):
        return not options.names or name in options.names

    for name in filter(wanted, GENERATED):
        yield from (rm.load_instance(f"{name}-{seed}") for seed in options.seeds)
    for path in sorted(options.networks.glob("*.csv*")) if options.networks else ():
        if not wanted(name := path.name.partition(".")[0]):
            continue
        network = rm.read_instance(path, sense="min", directed="undirected" not in name)
        if not network.directed:
            yield replace(network, name=name)
            continue
        others = random.Random(0).sample(network.labels, options.roots - 1)
        for root in min(network.labels), *others:
            yield replace(network, root=root, name=f"{name}, root {root}")


def row(instance, options):
    rm.solve(rm.generate("road" if instance.directed else "undirected_road", 40))  # loads kernels
    found = rm.solve(instance, time_limit=options.time_limit, threads=options.threads)
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    tabu = rm.solve(instance, "tabu", time_limit=options.time_limit / 10)
    if tabu.regret < found.lower_bound * (1 - 1e-6):
        raise RuntimeError(f"{instance.name}: tabu's tree beats the lower bound")
    cells = (
        f"`{instance.name}`",
        f"{len(instance.labels):,}",
        f"{found.regret:.8g}",
        "proved" if found.status == "optimal" else f"{found.gap:.2%}",
        f"{found.seconds:.1f}",
        f"{gigabytes:.2f}",
        f"{tabu.regret / found.regret - 1:.2%}",
    )
    return f"| {' | '.join(cells)} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help="such as road-500; default: all")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1])
    parser.add_argument("--networks", type=Path, metavar="FOLDER")
    parser.add_argument("--roots", type=int, default=1, help="how many, for each real digraph")
    parser.add_argument("--time-limit", type=float, default=60)
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    print(f"| Instance | Nodes | Regret | Gap | Seconds | GB | Tabu's excess |\n{'|---' * 7}|")
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for instance in instances(options):
            print(pool.apply(row, (instance, options)), flush=True)


if __name__ == "__main__":
    main()
