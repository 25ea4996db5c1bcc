"""The trees' true loss, the loss bound beside it, and whether an arc's support is deserved.

    python benchmarks/true_loss.py [--replicates 200] [--seed 0] [--plot docs/true-loss.png]

Each replicate draws a new network whose directed information is known exactly. A tree's true loss
is the information of the best tree minus its own, both under the truth.
"""

import argparse
import zlib
from collections.abc import Callable
from functools import partial
from itertools import product

import numpy as np
from coverage_settings import garch
from coverage_study import Verdict, chi_square_width, judge
from numpy.random import Generator
from scipy.stats import gmean

import estimators
from estimators import MarkovNetwork, VarNetwork


def tree(random: Generator, size: int, links=(0.05, 0.4), own=(0.2, 0.7)) -> np.ndarray:
    coefficients = np.diag(random.uniform(*own, size))
    parents = random.integers(np.arange(1, size))
    coefficients[np.arange(1, size), parents] = random.uniform(*links, size - 1)
    return coefficients


def spatial(random: Generator, size: int) -> VarNetwork:
    """Neighbours on a map drive each other, and share their noise."""
    places = random.random((size, 2))
    nearness = np.exp(-np.linalg.norm(places - places[:, None], axis=2) / 0.3)
    return VarNetwork(0.8 * nearness / np.linalg.eigvalsh(nearness)[-1], nearness)


def ties(random: Generator, size: int, link: float) -> VarNetwork:
    """Every signal drives every other about equally."""
    signs = random.choice([-1, 1], (size, size))
    return VarNetwork(link * signs * random.uniform(0.85, 1.15, (size, size)))


NETWORKS: dict[str, Callable[[Generator, int], VarNetwork | MarkovNetwork]] = {
    "tree": lambda random, size: VarNetwork(tree(random, size)),
    "dense": lambda random, size: VarNetwork.random(size, seed=random.integers(2**32)),
    "spatial": spatial,
    "correlated noise": lambda random, size: VarNetwork(tree(random, size), (np.eye(size) + 1) / 2),
    "binary": lambda random, size: MarkovNetwork.random(size, seed=random.integers(2**32)),
    "near ties": partial(ties, link=0.12),
    "faint links": lambda random, size: VarNetwork(tree(random, size, links=(0, 0.12))),
}
SHOCKS = {"heavy tails": lambda random, shape: random.standard_t(4, shape), "GARCH": garch}
# The kind of network, its signals, its rows and the order.
CLEAN = [
    *product(("tree", "dense", "spatial", "correlated noise"), [10], (300, 1000), [1]),
    *product(("tree", "dense"), [3, 5], [500], [1]),
    ("tree", 20, 500, 1),
    ("spatial", 6, 3000, 1),
]
OTHERS = [
    ("heavy tails", 10, 500, 1),
    ("GARCH", 10, 1000, 1),
    ("binary", 5, 1000, 1),
    *product(["near ties"], (3, 10), (300, 3000), [1]),
    *product(["faint links"], (2, 4, 10), [500], [1]),
    *product(["faint links"], [6], [500], (3, 6)),
]


def record(kind: str, size: int, rows: int, random: Generator):
    """A new network, and a recording of it."""
    network = NETWORKS.get(kind, NETWORKS["tree"])(random, size)
    if kind not in SHOCKS:
        data = network.sample(rows, seed=random)
        constant = (data == data[0]).all(axis=0).any()
        return record(kind, size, rows, random) if constant else (network, data)
    data = SHOCKS[kind](random, (rows + 200, size))
    for time in range(1, len(data)):
        data[time] += network.coefficients[0] @ data[time - 1]
    return network, data[200:]


def study(setting: tuple, replicates: int, seed: int) -> tuple[Verdict, float]:
    """The replicates' verdicts, field by field, and the width over the chi-square interval's."""
    kind, size, rows, order = setting
    random = np.random.default_rng([seed, zlib.crc32(repr(setting).encode())])
    verdicts, widths = [], []
    for _ in range(replicates):
        network, data = record(kind, size, rows, random)
        intervals = estimators.directed_information(data, order=order)
        verdicts.append(judge(intervals, network.directed_information(order)))
        widths.append(chi_square_width(intervals, data))
    verdict = Verdict(*map(np.array, zip(*verdicts, strict=True)))
    return verdict, verdict.width.mean() / np.mean(widths)


def plot(path: str, replicates: int, seed: int) -> None:
    from matplotlib.figure import Figure

    sizes = (100, 300, 1_000, 3_000, 10_000)
    figure = Figure(figsize=(10, 3.4), layout="constrained")
    for axes, kind in zip(
        figure.subplots(1, 3, sharey=True), ("dense", "spatial", "binary"), strict=True
    ):
        verdicts = [study((kind, 6, rows, 1), replicates, seed)[0] for rows in sizes]
        for label, style, values in (
            ("worst-case regret", "k:", [each.regret.mean() for each in verdicts]),
            ("loss bound", "k--", [each.bound.mean() for each in verdicts]),
            ("true loss of the robust tree", "o-", [each.loss.mean() for each in verdicts]),
            ("true loss of the point tree", "x-", [each.point_loss.mean() for each in verdicts]),
        ):
            axes.loglog(sizes, values, style, label=label)
        axes.set(title=f"{kind}, six signals", xlabel="rows")
    figure.axes[0].set_ylabel("mean, in nats")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    figure.savefig(path, dpi=90)


def shares_text(parts: np.ndarray, wholes: np.ndarray) -> str:
    return ", ".join(f"{a / b:.0%}" if b else "none" for a, b in zip(parts, wholes, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--replicates", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--plot", metavar="FILE", help="draw the loss against the rows instead")
    options = parser.parse_args()
    if options.plot:
        return plot(options.plot, options.replicates, options.seed)
    print(
        "| Network | Signals | Rows | Order | Coverage | Bound held | Bound over 95% loss "
        "| Regret over bound | Robust over point | Width | Right at 0.5, 0.7, 0.9 |"
    )
    print("|---" * 11 + "|")
    clean, supported, right = [], np.zeros(3), np.zeros(3)
    for setting in CLEAN + OTHERS:
        verdict, width = study(setting, options.replicates, options.seed)
        bound = verdict.bound.mean()
        ratios = (
            bound / np.quantile(verdict.loss, 0.95),
            verdict.regret.mean() / bound,
            verdict.loss.mean() / verdict.point_loss.mean(),
            width,
        )
        shares = (verdict.covered.mean(), min(verdict.held.mean(axis=0)))
        cells = [*map(str, setting), *(f"{x:.1%}" for x in shares), *(f"{x:.2f}" for x in ratios)]
        counts = verdict.right.sum(axis=0), verdict.supported.sum(axis=0)
        print(f"| {' | '.join(cells)} | {shares_text(*counts)} |", flush=True)
        clean += [ratios] * (setting in CLEAN)
        right, supported = right + counts[0], supported + counts[1]
    means = " | ".join(f"{mean:.2f}" for mean in gmean(clean))
    print(f"| first {len(clean)}, geometric mean | | | | | | {means} | |")
    print(f"| all arcs {'| ' * 9}| {shares_text(right, supported)} |")


if __name__ == "__main__":
    main()
