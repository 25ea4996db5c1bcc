"""CPU seconds to label arcs, find drivers, plot, save and load, and what the labels settle."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import regret_milp as rm
from regret_milp.report.text import table_text

FAMILIES = ("uniform", "plane15", "var_tree", "var_spatial", "undirected_plane50")


def seconds(work: Callable[[], object]) -> str:
    start = time.process_time()
    work()
    return f"{time.process_time() - start:.2f}"


def measure(family: str, nodes: int, folder: Path) -> dict[str, str]:
    solution = rm.solve(rm.generate(family, nodes, seed=7), "midpoint")
    return {
        "instance": f"{family}-{nodes}-7",
        "labels": seconds(lambda: solution.certainty),
        "drivers": seconds(solution.drivers),
        "plot": seconds(lambda: solution.plot(folder / "tree.png", kind="tree")),
        "save": seconds(lambda: solution.save(folder / "result.json")),
        "load": seconds(lambda: rm.load_result(folder / "result.json")),
        "arcs": repr(solution.certainty).partition(" (")[0],
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        measure("var_tree", 30, Path(folder))  # loads the kernels and the libraries
        rows = [measure(family, n, Path(folder)) for n in (50, 500) for family in FAMILIES]
    print(table_text([list(rows[0]), *(list(row.values()) for row in rows)]))


if __name__ == "__main__":
    main()
