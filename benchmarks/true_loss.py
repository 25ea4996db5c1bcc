"""The true loss of three trees against the number of rows, and how often the regret bound holds.

    python benchmarks/true_loss.py [--replicates 300] [--seed 0] [--plot docs/true-loss.png]

Each replicate draws a new network whose directed information is known exactly. A tree's true loss
is the information of the best tree minus its own, both under the truth.
"""

import argparse
from collections.abc import Callable
from functools import partial

import numpy as np

import estimators
import regret_milp as rm
from estimators.simulate.markov import MarkovNetwork
from estimators.simulate.var import VarNetwork
from regret_milp.report.text import table_text

SIGNALS = 5
ROWS = (100, 300, 1_000, 3_000, 10_000)
TREES = ("robust", "midpoint", "estimate")
SETTINGS = {
    "dense VAR": (partial(VarNetwork.random, density=1.0), "gaussian"),
    "sparse VAR": (partial(VarNetwork.random, density=0.3), "gaussian"),
    "binary Markov": (partial(MarkovNetwork.random, density=0.4), "discrete"),
}
MILLI = 1_000


def box(lower: np.ndarray, upper: np.ndarray) -> rm.Instance:
    return rm.Instance.from_matrices(lower, upper, sense="max")


def replicate(draw: Callable, model: str, seed: int) -> np.ndarray:
    """[rows, tree]: its true loss, its worst-case regret, and whether it is the estimate's."""
    network = draw(SIGNALS, seed=seed)
    information = network.directed_information()
    truth = box(information, information)
    random = np.random.default_rng([seed, 1])
    results = []
    for rows in ROWS:
        data = network.sample(rows, seed=random)
        while (data == data[0]).all(axis=0).any():  # a constant column is refused
            data = network.sample(rows, seed=random)
        intervals = estimators.directed_information(data, order=1, model=model)
        instance = box(intervals.lower, intervals.upper)
        trees = [
            rm.solve(instance, threads=1).edges,
            rm.solve(instance, "midpoint").edges,
            rm.solve(box(intervals.estimate, intervals.estimate), "midpoint").edges,
        ]
        results.append(
            [
                (rm.max_regret(truth, t).regret, rm.max_regret(instance, t).regret, t == trees[-1])
                for t in trees
            ]
        )
    return np.array(results)


def table_row(results: np.ndarray) -> list[str]:
    loss, regret, same = results.transpose(2, 1, 0)  # each [tree, replicate]
    extra = MILLI * (loss[0] - loss[2])
    held = (loss <= regret + 1e-12).all(axis=0)
    return [
        *(f"{MILLI * mean:.3g}" for mean in loss.mean(axis=1)),
        f"{extra.mean():+.2g} ± {extra.std(ddof=1) / np.sqrt(len(extra)):.2g}",
        f"{1 - same[0].mean():.0%}",
        f"{MILLI * regret[0].mean():.0f}",
        f"{held.sum()}/{len(held)}",
    ]


def plot(results: dict[str, np.ndarray], path: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 3.4), layout="constrained")
    panels = figure.subplots(1, len(results), sharey=True)
    for axes, (setting, values) in zip(panels, results.items(), strict=True):
        means = values.mean(axis=0)
        axes.loglog(ROWS, means[:, 0, 1], "k:", label="robust tree: regret bound")
        for tree, (name, style) in enumerate(zip(TREES, ("o-", "x--", "s-"), strict=True)):
            axes.loglog(ROWS, means[:, tree, 0], style, label=f"{name} tree: true loss")
        axes.set(title=setting, xlabel="rows")
    panels[0].set_ylabel("mean, in nats")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--replicates", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0, help="that of the first replicate")
    parser.add_argument("--plot", metavar="FILE")
    arguments = parser.parse_args()
    seeds = range(arguments.seed, arguments.seed + arguments.replicates)
    results = {
        setting: np.array([replicate(draw, model, seed) for seed in seeds])
        for setting, (draw, model) in SETTINGS.items()
    }
    header = ["network", "rows", *TREES, "robust - estimate", "differ", "bound", "bounds held"]
    body = [
        [setting, str(rows), *table_row(values[:, position])]
        for setting, values in results.items()
        for position, rows in enumerate(ROWS)
    ]
    print("Mean true loss, and the robust tree's mean regret bound, in thousandths of a nat")
    print(table_text([header, *body]))
    if arguments.plot:
        plot(results, arguments.plot)


if __name__ == "__main__":
    main()
