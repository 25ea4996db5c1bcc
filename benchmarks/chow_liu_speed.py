"""The maximum-likelihood tree against deeprob-kit, pgmpy and scikit-learn: speed and agreement.

pip install matplotlib pgmpy scikit-learn && pip install --no-deps deeprob-kit
OMP_NUM_THREADS=1 python benchmarks/chow_liu_speed.py [--tables FILE...]
"""

import argparse
import itertools
import time

import numpy as np
import pandas as pd
from deeprob.spn.structure.cltree import BinaryCLT
from pgmpy.estimators import TreeSearch
from sklearn.metrics import mutual_info_score

from estimators import DiscreteTree, chow_liu_tree, mutual_information

VARIABLES, ROWS = 100, 100_000


def timed(function, data, repeats):
    """The result, and the least CPU time."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = function(data)
        times.append(time.process_time() - start)
    return result, min(times)


def deeprob_edges(table):
    size = table.shape[1]
    tree = BinaryCLT(list(range(size)), root=0)
    tree.fit(table, [[0, 1]] * size, alpha=0.01)
    return [(parent, child) for child, parent in enumerate(tree.tree) if parent >= 0]


def pgmpy_edges(frame):
    search = TreeSearch(frame, root_node=frame.columns[0], n_jobs=1)
    return list(search.estimate(estimator_type="chow-liu", show_progress=False).edges)


def race(name, peer, data, repeats):
    ours, our_time = timed(chow_liu_tree, data, 9)
    edges, their_time = timed(peer, data, repeats)
    same = set(map(frozenset, edges)) == set(map(frozenset, ours.edges))
    print(
        f"| {name} | {our_time:.4f} | {their_time:.4f} | {their_time / our_time:.1f} | {same} |",
        flush=True,
    )


def agree(name, frame):
    pairs = list(itertools.combinations(range(frame.shape[1]), 2))
    theirs = [mutual_info_score(frame.iloc[:, i], frame.iloc[:, j]) for i, j in pairs]
    ours = chow_liu_tree(frame)
    worst = max(
        np.abs([matrix[pair] for pair in pairs] - np.array(theirs)).max()
        for matrix in (ours.information, mutual_information(frame).plugin)
    )
    weight = sum(mutual_info_score(frame[one], frame[other]) for one, other in pgmpy_edges(frame))
    print(f"| {name} | {worst:.1e} | {ours.weight:.10f} | {weight:.10f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", default=[], help="tables of symbols, with a header")
    parser.add_argument("--binary-only", action="store_true", help="pgmpy takes over a minute")
    arguments = parser.parse_args()
    if arguments.tables:
        print("| Data | Largest difference from scikit-learn | Our weight | pgmpy's |")
    for path in arguments.tables:
        agree(path, pd.read_csv(path, sep=None, engine="python"))
    print("| Input | Ours, s | Peer, s | Ratio | Same tree |")
    binary = DiscreteTree.random(VARIABLES, seed=0).sample(ROWS, seed=1).to_numpy()
    for kind, layout in itertools.product(("float32", "int64"), "CF"):
        race(f"binary {kind} {layout}, deeprob-kit", deeprob_edges, binary.astype(kind, layout), 9)
    if arguments.binary_only:
        return
    four = DiscreteTree.random(VARIABLES, symbols=4, seed=0).sample(ROWS, seed=1)
    race("four symbols, pgmpy", pgmpy_edges, four.add_prefix("x"), 1)


if __name__ == "__main__":
    main()
