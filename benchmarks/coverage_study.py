"""How often the default intervals hold every true value at once, and how wide they are.

    python benchmarks/coverage_study.py [--replicates 400] [--seed 0] [--only WORDS] [--each]

It exits with status 1 if a setting is below 95% by more than sampling error. One group shows
what no useful interval can cover, and does not count.
"""

import argparse
import sys
import zlib
from dataclasses import dataclass
from functools import cache
from itertools import groupby

import numpy as np
from coverage_settings import BEYOND_REACH, Setting, settings
from scipy.special import chndtr, chndtrinc
from scipy.stats import binom

import estimators
from estimators.arrays import Floats

CONFIDENCE = 0.95
WIDTH_REPLICATES = 20


@dataclass(frozen=True)
class Outcome:
    covered: int
    too_low: int  # replicates where some upper end was below the truth
    width: float  # the mean, in nats
    relative_width: (
        float  # over the noncentral chi-square interval's; NaN unless the data are clean
    )


def chi_square_width(intervals: estimators.Intervals, data: np.ndarray) -> float:
    """The mean width of the textbook interval at order 1, exact only on ideal data."""
    pairs = ~np.eye(len(intervals.labels), dtype=bool)
    symbols = len(np.unique(data))
    freedom = symbols * (symbols - 1) ** 2 if intervals.model == "discrete" else 1
    deviance = 2 * intervals.rows * intervals.plugin[pairs]
    tail = (1 - CONFIDENCE) / (2 * pairs.sum())

    def end(level: float) -> Floats:
        return np.where(
            chndtr(deviance, freedom, 0) > level, chndtrinc(deviance, freedom, level), 0
        )

    return float((end(tail) - end(1 - tail)).mean() / (2 * intervals.rows))


def run(setting: Setting, replicates: int, seed: int) -> Outcome:
    identity = f"{setting.group} {setting.name} {setting.rows}"
    random = np.random.default_rng([seed, zlib.crc32(identity.encode())])
    independent = setting.independent_rows
    estimate = estimators.mutual_information if independent else estimators.directed_information
    truth_at = cache(setting.process.truth)
    covered = too_low = 0
    widths, textbook = [], []
    for replicate in range(replicates):
        data = setting.process.draw(random, setting.rows)
        intervals = estimate(data, confidence=CONFIDENCE, **setting.options)
        truth = truth_at(intervals.order)
        below = (intervals.upper < truth - 1e-12).any()
        too_low += below
        covered += not below and (intervals.lower <= truth + 1e-12).all()
        pairs = ~np.eye(len(truth), dtype=bool)
        widths.append((intervals.upper - intervals.lower)[pairs].mean())
        if setting.group.startswith("clean") and replicate < WIDTH_REPLICATES:
            textbook.append(chi_square_width(intervals, data))
    relative = np.mean(widths[: len(textbook)]) / np.mean(textbook) if textbook else np.nan
    return Outcome(int(covered), int(too_low), float(np.mean(widths)), float(relative))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replicates", type=int, default=400)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="the groups whose name has these words")
    parser.add_argument("--each", action="store_true", help="print every setting")
    options = parser.parse_args()
    replicates = options.replicates
    chosen = [setting for setting in settings() if options.only in setting.group]
    fewest = binom.ppf(0.001, replicates, CONFIDENCE)

    failed = 0
    print(
        "| Group | Settings | Worst coverage | Mean coverage | Mean width |\n|---|---|---|---|---|"
    )
    for group, members in groupby(chosen, key=lambda setting: setting.group):
        outcomes = []
        for setting in members:
            outcome = run(setting, replicates, options.seed)
            outcomes.append(outcome)
            failed += outcome.covered < fewest and group != BEYOND_REACH
            clean = not np.isnan(outcome.relative_width)
            if options.each or clean or outcome.covered < CONFIDENCE * replicates:
                print(
                    f"{group}: {setting.name}, n = {setting.rows}: covered {outcome.covered}, "
                    f"upper end too low {outcome.too_low}, width {outcome.width:.4f}"
                    + (f", {outcome.relative_width:.2f} times chi-square" if clean else ""),
                    file=sys.stderr,
                )
        shares = np.array([outcome.covered for outcome in outcomes]) / replicates
        width = np.mean([outcome.width for outcome in outcomes])
        print(
            f"| {group} | {len(shares)} | {shares.min():.1%} | {shares.mean():.1%} | {width:.3f} |",
            flush=True,
        )
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
