"""Fit a distribution on a given tree."""

from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from estimators.arrays import Integers
from estimators.checks import no_signal
from estimators.data.recording import as_recording
from estimators.models.choice import choose_model
from estimators.trees.distributions.discrete import MOST_JOINT_CELLS, DiscreteTree
from estimators.trees.distributions.gaussian import GaussianTree, numbers_of
from estimators.trees.distributions.tree import columns_of
from estimators.trees.spanning import rooted

if TYPE_CHECKING:
    import pandas as pd


def fit_tree(
    data: Any,
    edges: Iterable[Sequence[Hashable]],
    *,
    model: str | None = None,
    pseudocount: float = 0.5,
) -> DiscreteTree | GaussianTree:
    """The distribution on these edges that fits the complete rows of the columns that they name.

    Args:
        model: "discrete" or "gaussian". By default it is chosen as in `mutual_information`.
        pseudocount: Added to each cell of a discrete table, so that a new pair of symbols is not
            impossible. With 0 the fit is the maximum-likelihood one.
    """
    if model not in (None, "discrete", "gaussian"):
        raise ValueError(f"a tree distribution is 'discrete' or 'gaussian', not {model!r}")
    if not 0 <= pseudocount < np.inf:
        raise ValueError(f"pseudocount must be 0 or more, not {pseudocount}")
    pairs = [tuple(edge) for edge in edges]
    if not pairs or any(len(pair) != 2 for pair in pairs):
        raise ValueError("the edges must be one or more pairs of columns")
    named = dict.fromkeys(label for pair in pairs for label in pair)
    in_order = data.keys() if hasattr(data, "keys") else range(np.shape(data)[-1])
    position = {label: index for index, label in enumerate(in_order)}
    if absent := [label for label in named if label not in position]:
        raise ValueError(f"an edge names {absent[0]!r}, which is no column of the data")
    labels = sorted(named, key=position.__getitem__)
    node = {label: index for index, label in enumerate(labels)}
    parents = rooted(len(labels), [(node[one], node[other]) for one, other in pairs])
    frame = columns_of(data, labels).dropna()
    if len(frame) < 3:
        raise ValueError(f"too few rows: {len(frame)} are complete, and at least 3 are needed")
    if (model or choose_model(as_recording(frame))[0].name) == "discrete":
        return _fit_discrete(frame, parents, pseudocount)
    return _fit_gaussian(frame, parents)


def _fit_discrete(frame: "pd.DataFrame", parents: Integers, pseudocount: float) -> DiscreteTree:
    codes, symbols = zip(*(column.factorize(sort=True) for _, column in frame.items()), strict=True)
    tables = []
    for node, parent in enumerate(parents):
        given, rows = (codes[parent], len(symbols[parent])) if parent >= 0 else (0, 1)
        size = len(symbols[node])
        if rows * size > MOST_JOINT_CELLS:
            wider = frame.columns[node if size > rows else parent]
            raise no_signal(wider, f"has {max(size, rows):,} distinct values, too many for symbols")
        counts = np.bincount(given * size + codes[node], minlength=rows * size) + pseudocount
        counts = counts.reshape(rows, size)
        tables.append(counts / counts.sum(axis=1, keepdims=True))
    names = [distinct.tolist() for distinct in symbols]
    return DiscreteTree(parents.tolist(), tables, labels=frame.columns.tolist(), symbols=names)


def _fit_gaussian(frame: "pd.DataFrame", parents: Integers) -> GaussianTree:
    values, labels = numbers_of(frame), frame.columns.tolist()
    for label, column in zip(labels, values.T, strict=True):
        if not 0 < np.ptp(column) < np.inf:
            raise no_signal(label, "is constant or has an infinite value")
    means, deviations = values.mean(axis=0), values.std(axis=0)
    scores = ((values - means) / deviations).T
    correlations = np.vecdot(scores, scores[parents]) / len(values) * (parents >= 0)
    if abs(correlations[node := np.abs(correlations).argmax()]) > 1 - 1e-12:
        raise no_signal(labels[node], f"duplicates column {labels[parents[node]]!r}")
    return GaussianTree(
        parents.tolist(), correlations, means=means, deviations=deviations, labels=labels
    )
