"""The loss bound on public recordings, and how much of the Danube's known tree each measure finds.

    python benchmarks/public_records.py DIR

DIR holds wind.data (Haslett and Raftery 1989), hungary-chickenpox.continuous.txt (Rozemberczki et
al. 2021), and danube/discharge.csv.gz with river.csv (Bavarian Environmental Agency): a column of
daily flows for each gauge, and the river's links as source and target.
"""

import argparse
from pathlib import Path

import pandas as pd

import regret_milp as rm

DANUBE = "danube/discharge.csv.gz"
FITS = [
    ("wind.data", {"order": 4}),
    ("wind.data", {"season": 365.25, "detrend": True}),
    ("hungary-chickenpox.continuous.txt", {"order": 3}),
    (DANUBE, {}),
    (DANUBE, {"same_step": True}),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    river = set(pd.read_csv(folder / "danube/river.csv").itertuples(index=False, name=None))
    print(
        "| Recording | Options | Regret | Loss bound | Point tree's links | Robust tree's links |"
    )
    print("|---" * 6 + "|")
    for name, options in FITS:
        fit = rm.fit(folder / name, **options)
        cells = [
            name,
            str(options),
            f"{fit.regret_share:.0%}",
            f"{fit.loss_bound / fit.weight:.0%}",
        ]
        for solution in (fit.point_solution, fit.solution):
            right = len(river.intersection(solution.edges))
            backward = len(river.intersection(edge[::-1] for edge in solution.edges))
            cells.append(f"{right} right, {backward} reversed" if name == DANUBE else "")
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
