"""Add the catalogue's missing instances, and try to prove its open ones.

    python benchmarks/fill_catalogue.py --time-limit 60 [--threads 2] [PATTERN ...]

Proved entries are left alone, no tree or bound is ever made worse, and the catalogue is saved after
each instance.
"""

import argparse
import fnmatch
import json
from itertools import product

import numpy as np

import estimators
import regret_milp as rm
from estimators.simulate.markov import MarkovNetwork
from estimators.simulate.var import VarNetwork
from regret_milp.files.disk import write_text
from regret_milp.testbed.catalogue import (
    INDEX,
    Entry,
    build,
    checksum,
    entries,
    file_of,
)
from regret_milp.testbed.families import DECIMALS, FAMILIES

SEEDS_OF_SIZE = {10: 4, 15: 4, 20: 4, 30: 4, 50: 4, 100: 4, 200: 2}
NETWORKS = ("road", "grid", "clusters", "unit4", "unit8", "split")  # and their undirected twins
NETWORK_SEEDS_OF_SIZE = {10: 4, 20: 2}
LARGEST = [
    "road-100-1",
    "road-100-2",
    "road-200-1",
    "grid-64-1",
    "grid-100-1",
    "clusters-100-1",
    "clusters-200-1",
    "unit4-100-1",
    "split-100-1",
    "undirected_road-1000-1",
    "undirected_grid-100-1",
    "undirected_grid-225-1",
    "undirected_clusters-100-1",
    "undirected_unit4-100-1",
    "undirected_unit8-100-1",
    "uniform-500-1",
    "plane15-300-1",
    "plane50-300-1",
    "var_tree-500-1",
    "undirected_uniform-500-1",
    "undirected_plane15-500-1",
    "undirected_plane50-500-1",
]
STORED_SIZE = 10
ESTIMATED = ("di_gaussian", "di_discrete", "mi_gaussian", "mi_discrete")
ESTIMATED_SIZES, ESTIMATED_SEEDS, ROWS = (6, 12, 20), 3, 5_000


def planned_names() -> list[str]:
    seeded = []
    for family in FAMILIES:
        is_network = family.removeprefix("undirected_") in NETWORKS
        for nodes, seeds in (NETWORK_SEEDS_OF_SIZE if is_network else SEEDS_OF_SIZE).items():
            seeded += [f"{family}-{nodes}-{seed}" for seed in range(1, seeds + 1)]
    recipes = product(ESTIMATED, ESTIMATED_SIZES, range(1, ESTIMATED_SEEDS + 1))
    names = seeded + LARGEST + ["-".join(map(str, recipe)) for recipe in recipes]
    return sorted(names, key=recipe_of)


def recipe_of(name: str) -> tuple[str, int, int]:
    family, nodes, seed = name.split("-")
    return family, int(nodes), int(seed)


def estimated(family: str, nodes: int, seed: int) -> rm.Instance:
    """The default intervals of a simulated recording."""
    information, model = family.split("_")
    if information == "mi":
        random = np.random.default_rng(seed)
        factors = random.normal(size=(ROWS, 3)) @ random.normal(size=(3, nodes))
        data = factors + random.normal(size=(ROWS, nodes))
        intervals = estimators.mutual_information(
            data if model == "gaussian" else np.digitize(data, [-1, 1]), model=model
        )
    else:
        simulator = VarNetwork if model == "gaussian" else MarkovNetwork
        network = simulator.random(nodes, density=2.5 / nodes, seed=seed)
        data = network.sample(ROWS, seed=seed + 1_000)
        intervals = estimators.directed_information(data, order=1, model=model)
    bounds = intervals.lower.round(DECIMALS), intervals.upper.round(DECIMALS)
    name = f"{family}-{nodes}-{seed}"
    return rm.Instance.from_matrices(*bounds, sense="max", directed=information == "di", name=name)


def store_if_small(name: str) -> None:
    family, nodes, seed = recipe_of(name)
    if not file_of(name).exists() and (family in ESTIMATED or nodes <= STORED_SIZE):
        make = estimated if family in ESTIMATED else rm.generate
        rm.write_instance(make(family, nodes, seed), file_of(name))


def merged(old: Entry | None, name: str, found: rm.Solution) -> Entry:
    new = Entry(name, checksum(found.instance), found.regret, found.lower_bound, tuple(found.edges))
    if old is None:
        return new
    best = min(old, new, key=lambda entry: entry.regret)
    bound = max(old.lower_bound, new.lower_bound)
    if bound > best.regret * (1 + 1e-6):
        raise SystemExit(f"{name}: the bound {bound} is above a tree's regret, {best.regret}")
    return best._replace(lower_bound=min(bound, best.regret))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("patterns", nargs="*", default=["*"], metavar="PATTERN")
    parser.add_argument("--time-limit", type=float, required=True, help="seconds an instance")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--method", default="branch-and-cut")
    arguments = parser.parse_args()
    known, names = entries(), planned_names()
    for name in names:
        wanted = any(fnmatch.fnmatchcase(name, pattern) for pattern in arguments.patterns)
        if not wanted or (name in known and known[name].proved):
            continue
        store_if_small(name)
        instance = rm.load_instance(name) if name in known else build(name)
        found = rm.solve(
            instance, arguments.method, time_limit=arguments.time_limit, threads=arguments.threads
        )
        known[name] = entry = merged(known.get(name), name, found)
        records = (known[listed]._asdict() for listed in names if listed in known)
        write_text(INDEX, "".join(json.dumps(r, separators=(",", ":")) + "\n" for r in records))
        bounds = f"{entry.lower_bound:.8f} to {entry.regret:.8f}"
        print(f"{name:28}{found.status:12}{found.seconds:7.2f} s  {bounds}", flush=True)
        if found.status == "interrupted":
            break
    still_open = [name for name, entry in known.items() if not entry.proved]
    print(f"{len(known)} entries, {len(still_open)} open:", *still_open)


if __name__ == "__main__":
    main()
