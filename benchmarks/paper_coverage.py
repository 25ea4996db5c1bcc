"""Coverage of the paper's interval methods, and of the default interval in its nonlinear models.

    python benchmarks/paper_coverage.py methods [--replicates 400] [--seed 0]
    python benchmarks/paper_coverage.py threshold bilinear garch

It exits with status 1 if a default interval is below 95% by more than sampling error.
"""

import argparse
import sys
from functools import cache

import numpy as np
from coverage_settings import Process, Setting, chain, garch, linear, markov, shocked_chain
from coverage_study import CONFIDENCE, covers, mean_width, replicated
from nonlinear_series import driven_pair
from scipy.stats import binom

import estimators

LONG_RUN = 300_000
SIZES = (300, 2000)


def run(setting, replicates, seed):
    """The share of replicates that are covered, and the mean width."""
    each = [(covers(*pair), mean_width(pair[0])) for pair in replicated(setting, replicates, seed)]
    return np.mean(each, axis=0)


def compare_methods(replicates, seed):
    processes = {
        "true zeros": linear(chain(4, 0.5, 0)),
        "tiny effects": linear(chain(4, 0.5, 0.03)),
        "chain": linear(chain(4, 0.5, 0.4)),
        "dense": linear(estimators.VarNetwork.random(4, seed=1).coefficients),
    }
    print(f"| Interval | {' | '.join(processes)} |\n{'|---' * (1 + len(processes))}|")
    for interval in ("default", "delta", "region", "entropy-region"):
        options = {"order": 1, "model": "var", "interval": interval}
        settings = [Setting("var", name, each, 2000, options) for name, each in processes.items()]
        outcomes = [run(setting, replicates, seed) for setting in settings]
        cells = [f"{covered:.1%} ({width:.3f})" for covered, width in outcomes]
        print(f"| `{interval}` | {' | '.join(cells)} |", flush=True)

    network = estimators.MarkovNetwork.random(4, concentration=3, seed=1)
    mixing = {"mixing_steps": 2, "minorization": network.minorization(2)}
    for interval, extra in (("default", {}), ("delta", {}), ("finite-sample", mixing)):
        options = {"order": 1, "interval": interval, **extra}
        outcome = run(Setting("binary", "", markov(network), 2000, options), replicates, seed)
        print(f"binary, {interval}: {outcome[0]:.1%} ({outcome[1]:.3f})")


def as_seen_by(model, draw):
    """The truth is the model's own information in a long record."""

    @cache
    def truth(order):
        data = draw(np.random.default_rng(0), LONG_RUN)
        found = estimators.directed_information(data, model=model, order=order)
        return np.where(found.lower > 0, found.estimate, 0)

    return Process(draw, truth)


def model_settings(model):
    def own_kind(link):
        return lambda random, rows: driven_pair(model, link, rows, random)

    def student(random, shape):
        return random.standard_t(5, shape)

    def one_outlier(random, shape):
        shocks = random.normal(size=shape)
        shocks[-100, 0] = 10 ** random.uniform(1, 4)
        return shocks

    independent = {
        "one outlier": shocked_chain(3, 0, one_outlier).draw,
        "white noise": linear(chain(3, 0, 0)).draw,
        "heavy tails": shocked_chain(3, 0, student).draw,
        "independent GARCH": shocked_chain(3, 0, garch).draw,
        "slow and noisy": linear(chain(3, 0.99, 0), 3).draw,
    }
    coupled = {
        "own kind, weak link": own_kind(0.05),
        "own kind, strong link": own_kind(0.5),
        "linear chain": linear(chain(3, 0.5, 0.4)).draw,
        "heavy-tailed chain": shocked_chain(3, 0.4, student).draw,
        "slow, noisy chain": linear([[0.99, 0], [0.3, 0.5]], 1).draw,
    }
    processes = {k: Process(draw, lambda _: np.zeros((3, 3))) for k, draw in independent.items()}
    processes |= {name: as_seen_by(model, draw) for name, draw in coupled.items()}
    for name, process in processes.items():
        for rows in SIZES:
            yield Setting(model, name, process, rows, {"model": model, "order": 1})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=["methods", "threshold", "bilinear", "garch"])
    parser.add_argument("--replicates", type=int, default=400)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    replicates, failed = options.replicates, False
    for part in options.parts:
        if part == "methods":
            compare_methods(replicates, options.seed)
            continue
        shares = []
        for setting in model_settings(part):
            covered, width = run(setting, replicates, options.seed)
            shares.append(covered)
            failed |= covered < binom.ppf(0.001, replicates, CONFIDENCE) / replicates
            print(
                f"{part}, {setting.name}, n = {setting.rows}: {covered:.1%} ({width:.4f})",
                flush=True,
            )
        print(f"| `{part}` | {len(shares)} | {min(shares):.1%} | {np.mean(shares):.1%} |")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
