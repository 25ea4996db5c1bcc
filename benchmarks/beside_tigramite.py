"""`fit` beside tigramite's PCMCI, on simulated networks: true and false arcs, and time.

    pip install tigramite joblib six
    OMP_NUM_THREADS=1 python benchmarks/beside_tigramite.py [--seeds 3] [--first-seed 100]

PCMCI, or PCMCI+ for same-step links, tests by partial correlation. It is told the longest true
delay, and gets the data with the season taken out. `fit` is told the period, and except in one
row chooses its own lags. Both aim at a 5% chance of any false finding.
Each cell has the true, reversed and false arcs. Times are CPU seconds in one run.
"""

import argparse
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from tigramite.data_processing import DataFrame
from tigramite.independence_tests.parcorr import ParCorr
from tigramite.pcmci import PCMCI

import regret_milp as rm

SIGNALS, ROWS, BURN_IN = 20, 5_000, 200
Arcs = set[tuple[int, int]]


class Setting(NamedTuple):
    delays: range
    season: int | None = None
    further_links: int = 0  # second parents, which make it no tree
    order: int | None = None  # that `fit` is told


SETTINGS = {
    "tree, delays 1-8": Setting(range(1, 9)),
    "tree, delays 1-3, a season": Setting(range(1, 4), season=50),
    "tree, delays 0-2": Setting(range(3)),
    "the same, `fit` told the longest too": Setting(range(3), order=2),
    "tree, delays 0-8, a season": Setting(range(9), season=50),
    "tree and 10 more links, delays 1-3": Setting(range(1, 4), further_links=10),
}


def simulate(setting: Setting, seed: int) -> tuple[np.ndarray, Arcs]:
    random = np.random.default_rng(seed)
    arcs = {(int(random.integers(target)), target) for target in range(1, SIGNALS)}
    while len(arcs) < SIGNALS - 1 + setting.further_links:
        arcs.add(tuple(sorted(random.choice(SIGNALS, 2, replace=False).tolist())))
    series = random.normal(size=(SIGNALS, BURN_IN + ROWS))
    for target, (signal, memory) in enumerate(
        zip(series, random.uniform(0.2, 0.6, SIGNALS), strict=True)
    ):
        for source in sorted(source for source, end in arcs if end == target):
            strength = random.uniform(0.2, 0.5) * random.choice([-1, 1])
            signal += strength * np.roll(series[source], random.choice(setting.delays))
        for t in range(1, len(signal)):
            signal[t] += memory * signal[t - 1]
    data = series.T[BURN_IN:]
    if setting.season:
        data = data + cycle(setting.season) @ random.normal(0, 2, (2, SIGNALS))
    names = random.permutation(SIGNALS)  # so that the columns' order tells nothing
    return data[:, names.argsort()], {(names[source], names[target]) for source, target in arcs}


def cycle(period: int) -> np.ndarray:
    angles = 2 * np.pi * np.arange(ROWS) / period
    return np.c_[np.sin(angles), np.cos(angles)]


def ours(data: np.ndarray, setting: Setting) -> list[Arcs]:
    """The arcs whose interval lies above 0, of the robust tree and of the point estimates'."""
    fit = rm.fit(
        data, same_step=0 in setting.delays, season=setting.season, order=setting.order, threads=1
    )
    trees = fit.solution, fit.point_solution
    return [{edge for edge in tree.edges if fit.intervals.lower[edge] > 0} for tree in trees]


def theirs(data: np.ndarray, setting: Setting) -> list[Arcs]:
    """A same-step link that is left without a direction counts both ways."""
    if setting.season:
        waves = cycle(setting.season)
        data = data - waves @ np.linalg.lstsq(waves, data)[0]
    search, longest = PCMCI(DataFrame(data), ParCorr()), setting.delays[-1]
    level = 0.05 / (SIGNALS * (SIGNALS - 1) * len(setting.delays))
    if 0 in setting.delays:
        graph = search.run_pcmciplus(tau_max=longest, pc_alpha=level)["graph"]
    else:
        graph = search.run_pcmci(tau_min=1, tau_max=longest, alpha_level=level)["graph"]
    found = np.isin(graph, ["-->", "o-o", "x-x"]).any(axis=2)
    return [{(source, target) for source, target in np.argwhere(found) if source != target}]


def cells(method: Callable[..., list[Arcs]], setting: Setting, seeds: range) -> tuple[str, float]:
    """The mean arcs that are true, reversed and false, for each of its answers; and the seconds."""
    counts, seconds = [], 0.0
    for seed in seeds:
        data, truth = simulate(setting, seed)
        start = time.process_time()
        answers = method(data, setting)
        seconds += (time.process_time() - start) / len(seeds)
        backwards = {arc[::-1] for arc in truth}
        counts.append(
            [
                [len(arcs & truth), len(arcs & backwards), len(arcs - truth - backwards)]
                for arcs in answers
            ]
        )
    means = (" / ".join(f"{count:.1f}" for count in each) for each in np.mean(counts, axis=0))
    return f"{' | '.join(means)} | {seconds:.3g}", seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3, help="networks of each kind")
    parser.add_argument("--first-seed", type=int, default=100)
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    print("| Network | Links | Robust tree | Point tree | Seconds | PCMCI | Seconds | Ratio |")
    print("|---" + "|--:" * 7 + "|")
    for name, setting in SETTINGS.items():
        ours(simulate(setting, 0)[0], setting)  # loads the compiled code
        (own, quick), (other, slow) = (cells(method, setting, seeds) for method in (ours, theirs))
        links = SIGNALS - 1 + setting.further_links
        print(f"| {name} | {links} | {own} | {other} | {slow / quick:.0f} |", flush=True)


if __name__ == "__main__":
    main()
