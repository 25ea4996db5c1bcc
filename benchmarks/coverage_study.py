"""How often the default intervals hold every true value at once, and the loss bounds their losses.

    python benchmarks/coverage_study.py [--replicates 200] [--seed 0] [--only WORDS] [--each]

A setting that falls short gets ten times the replicates, the first ones among them.
It exits with status 1 if a setting is below 95% by more than sampling error. The groups that show
what no useful interval can cover do not count.
"""

import argparse
import re
import sys
import zlib
from itertools import islice
from typing import NamedTuple

import numpy as np
from coverage_settings import BEYOND_REACH, Setting, settings
from scipy.special import chndtr, chndtrinc
from scipy.stats import binom

import estimators
import regret_milp as rm
from estimators.arrays import Floats
from regret_milp.api import settings_from
from regret_milp.pipeline import assessed, interval_instance

CONFIDENCE = 0.95
CLOSER_LOOK = 10  # times the replicates, for a setting that falls short
LEVELS = np.array([0.5, 0.7, 0.9])  # of support
SECONDS = 0.2  # for a robust tree; the loss bound is for any tree, proved optimal or not


class Verdict(NamedTuple):
    """Of one replicate, or as arrays of many."""

    covered: bool
    width: float  # the mean, in nats
    held: tuple[bool, bool]  # the robust tree's loss bound, and the point tree's
    loss: float
    point_loss: float
    bound: float
    regret: float
    supported: Floats  # the arcs with each of `LEVELS` or more
    right: Floats  # those of them that are in a true best tree


def covers(intervals: estimators.Intervals, truth: Floats) -> bool:
    return bool(((intervals.lower - 1e-12 <= truth) & (truth <= intervals.upper + 1e-12)).all())


def mean_width(intervals: estimators.Intervals) -> float:
    return (intervals.upper - intervals.lower)[~np.eye(len(intervals.labels), dtype=bool)].mean()


def judge(intervals: estimators.Intervals, truth: Floats) -> Verdict:
    instance = interval_instance(intervals)
    robust = rm.solve(instance, time_limit=SECONDS, threads=1)
    fit = assessed(intervals, robust, settings_from(time_limit=SECONDS))
    ends = instance.source, instance.target
    # Of trees that tie in truth, the best supported one counts.
    weights = truth + 1e-11 * fit.support
    exact = rm.Instance.from_matrices(weights, weights, sense="max", directed=instance.directed)
    best = list(rm.solve(exact, "midpoint").arcs)
    losses = [
        truth[ends][best].sum() - truth[ends][list(each.arcs)].sum()
        for each in (fit.solution, fit.point_solution)
    ]
    supported = fit.support[ends][:, None] >= LEVELS
    return Verdict(
        covers(intervals, truth),
        mean_width(intervals),
        tuple(np.less_equal(losses, np.add([fit.loss_bound, fit.point_loss_bound], 1e-9))),
        *losses,
        fit.loss_bound,
        fit.solution.regret,
        supported.sum(axis=0),
        supported[best].sum(axis=0),
    )


def chi_square_width(intervals: estimators.Intervals, data: np.ndarray) -> float:
    """The mean width of the textbook interval, exact only on ideal data."""
    pairs = ~np.eye(len(intervals.labels), dtype=bool)
    symbols = len(np.unique(data))
    freedom = symbols * (symbols - 1) ** 2 if intervals.model == "discrete" else intervals.order
    deviance = 2 * intervals.rows * intervals.plugin[pairs]
    tail = (1 - CONFIDENCE) / (2 * pairs.sum())

    def end(level: float) -> Floats:
        return np.where(
            chndtr(deviance, freedom, 0) > level, chndtrinc(deviance, freedom, level), 0
        )

    return float((end(tail) - end(1 - tail)).mean() / (2 * intervals.rows))


def replicated(setting: Setting, replicates: int, seed: int):
    """The intervals of each replicate, with the true values."""
    identity = f"{setting.group} {setting.name} {setting.rows}"
    random = np.random.default_rng([seed, zlib.crc32(identity.encode())])
    independent = setting.independent_rows
    estimate = estimators.mutual_information if independent else estimators.directed_information
    for _ in range(replicates):
        data = setting.process.draw(random, setting.rows)
        intervals = estimate(data, confidence=CONFIDENCE, **setting.options)
        yield intervals, setting.process.truth_for(intervals)


def shares(setting: Setting, replicates: int, seed: int) -> tuple[float, float, Floats, int]:
    """The coverage, the mean width, how often each tree's bound held, and the replicates."""
    verdicts, more = [], replicated(setting, CLOSER_LOOK * replicates, seed)
    for count in replicates, None:
        verdicts += [judge(*each)[:3] for each in islice(more, count)]
        covered, width, held = (np.mean(each, axis=0) for each in zip(*verdicts, strict=True))
        if min(covered, *held) >= CONFIDENCE or setting.group in BEYOND_REACH:
            break
    return covered, width, held, len(verdicts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replicates", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="the groups whose name matches this pattern")
    parser.add_argument("--each", action="store_true", help="print every setting")
    options = parser.parse_args()
    groups: dict[str, list[Setting]] = {}
    for setting in settings():
        if re.search(options.only, setting.group):
            groups.setdefault(setting.group, []).append(setting)

    failed = False
    print("| Group | Settings | Worst coverage | Mean coverage | Mean width | Worst loss bound |")
    print("|---" * 6 + "|")
    for group, members in groups.items():
        outcomes = []
        for setting in members:
            covered, width, held, replicates = shares(setting, options.replicates, options.seed)
            fewest = binom.ppf(0.001, replicates, CONFIDENCE) / replicates
            outcomes.append((covered, width, held.min()))
            failed |= min(covered, *held) < fewest and group not in BEYOND_REACH
            if options.each or min(covered, *held) < CONFIDENCE:
                print(
                    f"{group}: {setting.name}, n = {setting.rows}: covered {covered:.1%}, "
                    f"width {width:.4f}, loss bounds {held[0]:.1%} and {held[1]:.1%}",
                    file=sys.stderr,
                )
        covered, width, held = np.transpose(outcomes)
        print(
            f"| {group} | {len(outcomes)} | {covered.min():.1%} | {covered.mean():.1%} "
            f"| {width.mean():.3f} | {held.min():.1%} |",
            flush=True,
        )
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
