"""Each command as a whole process, start-up and files included, on a small and a large input.

python benchmarks/commands.py
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

COMMANDS = [
    "--help",
    "solve uniform-20.json",
    "solve uniform-500.json",
    "solve var_tree-500.json --explain --output result.json",
    "verify result.json",
    "solve uniform-20.json --method milp",
    "solve plane15-1000-101 --method tabu --time-limit 8",
    "solve uniform-20.json --plot tree.png",
    "fit --example",
    "fit 50x100000.csv",
    "fit 200x20000.csv",
    "fit 100x100000.csv --iid",
    "plan 100x100000.csv",
    "samples --pilot 50x100000.csv --half-width 0.005",
    "generate uniform 500 --output made.json",
    "export uniform-20.json model.mps",
    "export uniform-60-101 model.mps",
    "compare uniform-20.json --methods branch-and-cut,tabu",
    "catalogue --check",
    "reproduce",
]


def write_inputs(folder):
    import numpy as np

    import estimators
    import regret_milp as rm

    for family, nodes in (("uniform", 20), ("uniform", 500), ("var_tree", 500)):
        rm.write_instance(rm.generate(family, nodes, 101), folder / f"{family}-{nodes}.json")
    for signals, rows in ((50, 100_000), (200, 20_000)):
        network = estimators.VarNetwork.random(signals, density=3 / signals, seed=101)
        np.savetxt(folder / f"{signals}x{rows}.csv", network.sample(rows, seed=1), "%.5f", ",")
    table = estimators.DiscreteTree.random(100, seed=101).sample(100_000, seed=1)
    np.savetxt(folder / "100x100000.csv", table, "%d", ",")


def measure(command, folder):
    """Seconds, and peak GB."""
    words = [sys.executable, "-m", "regret_milp", *command.split()]
    started = time.perf_counter()
    process = subprocess.Popen(
        words, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1e6


def main():
    with tempfile.TemporaryDirectory() as folder:
        # In a process of its own, since a child's peak memory starts from its parent's.
        subprocess.run([sys.executable, __file__, folder], check=True)
        print("| `regret-milp` | Seconds | Peak GB |\n|---|--:|--:|")
        for command in COMMANDS:
            seconds, memory = min(measure(command, folder) for _ in range(2))
            print(f"| `{command}` | {seconds:.2f} | {memory:.2f} |", flush=True)


if __name__ == "__main__":
    write_inputs(Path(sys.argv[1])) if sys.argv[1:] else main()
