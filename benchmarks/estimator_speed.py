"""The estimators, intervals included, against other tools' point estimates for all pairs.

    pip install pyinform frites statsmodels
    OMP_NUM_THREADS=1 python benchmarks/estimator_speed.py [--memory]

Times are CPU seconds in one run. The slow tools are timed on some of the pairs and scaled up.
"""

import argparse
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import permutations
from typing import Any

import numpy as np

from estimators import directed_information

SIGNALS, ROWS = 50, 100_000


def recording(symbols: int | None, rows: int, signals: int) -> np.ndarray:
    """A chain in which each signal follows the one before it; Gaussian if `symbols` is None."""
    random = np.random.default_rng(0)
    data = (
        random.integers(symbols, size=(rows, signals))
        if symbols
        else random.normal(size=(rows, signals))
    )
    for signal in range(1, signals):
        copied = np.flatnonzero(random.random(rows - 1) < 0.3)
        data[copied + 1, signal] = data[copied, signal - 1]
    return data


def timed(work: Callable[[], Any], repeats: int = 3) -> tuple[float, Any]:
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        result = work()
        seconds.append(time.process_time() - start)
    return min(seconds), result


def by_pyinform(data: np.ndarray, pairs: list[tuple[int, int]]) -> list[float]:
    from pyinform import transfer_entropy

    series = np.ascontiguousarray(data.T, dtype=np.int32)  # the layout that it reads without a copy
    return [transfer_entropy(series[i], series[j], k=1) * np.log(2) for i, j in pairs]


def by_statsmodels(data: np.ndarray, pairs: list[tuple[int, int]]) -> list[float]:
    from statsmodels.tsa.stattools import grangercausalitytests

    fits = (grangercausalitytests(data[:, [j, i]], [1])[1][1] for i, j in pairs)
    return [np.log(own.ssr / both.ssr) / 2 for own, both, _ in fits]


def by_frites(data: np.ndarray, pairs: list[tuple[int, int]]) -> list[float]:
    from frites.conn import conn_covgc

    signals = np.max(pairs) + 1
    found = conn_covgc(
        data.T[None, :signals], dt=len(data) - 1, lag=1, t0=[1], method="gauss", n_jobs=1,
        verbose=False,
    ).to_numpy()[0, :, 0]  # fmt: skip
    matrix = np.zeros((signals, signals))
    above = np.triu_indices(signals, 1)
    matrix[above], matrix.T[above] = found[:, 0] / 2, found[:, 1] / 2
    return [matrix[pair] for pair in pairs]


def compare(name: str, symbols: int | None, peer: Callable[..., list[float]], among: int) -> None:
    data = recording(symbols, ROWS, SIGNALS)
    ours, intervals = timed(lambda: directed_information(data, order=1), repeats=5)
    pairs = list(permutations(range(among), 2))
    theirs, values = timed(lambda: peer(data, pairs), repeats=2)
    theirs *= SIGNALS * (SIGNALS - 1) / len(pairs)
    error = np.abs(intervals.plugin[tuple(np.transpose(pairs))] - values).max()
    tool = peer.__name__.removeprefix("by_")
    print(f"| {name} | {ours:.3f} | {tool} | {theirs:.2f} | {theirs / ours:.1f} | {error:.0e} |")


def footprint(symbols: int | None, rows: int, signals: int) -> str:
    """Run with all defaults. The peak is the whole process's, the data included."""
    data = recording(symbols, rows, signals)
    seconds, _ = timed(lambda: directed_information(data), repeats=1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return f"| {symbols or 'Gaussian'} | {signals} | {rows:,} | {seconds:.1f} | {peak:.2f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memory", action="store_true", help="measure large inputs instead")
    options = parser.parse_args()
    if options.memory:
        print("| Symbols | Signals | Rows | Seconds | Peak GB |\n|---|---|---|---|---|")
        with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:
            for symbols in (None, 2, 4):
                for rows, signals in ((100_000, 500), (1_000_000, 50)):
                    print(fresh.submit(footprint, symbols, rows, signals).result(), flush=True)
        return
    print("| Data | Seconds | Tool | Its seconds | Ratio | Largest difference |")
    print("|---|---|---|---|---|---|")
    compare("binary", 2, by_pyinform, among=SIGNALS)
    compare("four symbols", 4, by_pyinform, among=SIGNALS)
    compare("Gaussian", None, by_frites, among=SIGNALS)
    compare("Gaussian", None, by_statsmodels, among=6)


if __name__ == "__main__":
    main()
