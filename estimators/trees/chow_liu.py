"""The maximum-likelihood tree of independent rows (Chow and Liu), without intervals."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from estimators.arrays import Floats
from estimators.checks import DataError
from estimators.data.columns import MOST_SIGNALS
from estimators.information import mutual_information
from estimators.models.table import Model
from estimators.trees.plugin import plugin_mutual_information
from estimators.trees.spanning import edges_of, heaviest_tree


@dataclass(frozen=True, eq=False)
class ChowLiuTree:
    """The spanning tree with the most plug-in mutual information."""

    edges: list[tuple[Hashable, Hashable]]
    weight: float  # in nats
    information: Floats = field(repr=False)  # (m, m), in the order of `labels`
    labels: tuple[Hashable, ...]
    model: str
    notices: tuple[str, ...] = ()


def chow_liu_tree(
    data: Any, *, model: str | Model | None = None, bins: int | None = None
) -> ChowLiuTree:
    """The tree under which the rows are likeliest. The options are `mutual_information`'s.

    >>> chow_liu_tree([[0, 0, 0], [0, 0, 1], [1, 1, 1], [1, 1, 1], [0, 1, 1]]).edges
    [(0, 1), (1, 2)]
    """
    information = _quick_information(data, model) if bins is None else None
    if information is None:
        found = mutual_information(data, model=model, bins=bins, unordered=True)
        information, labels, name, notices = found.plugin, found.labels, found.model, found.notices
    else:
        name, notices = "discrete", ()
        labels = tuple(getattr(data, "columns", range(len(information))))
    edges = edges_of(heaviest_tree(information))
    weight = float(sum(information[edge] for edge in edges))
    named = [(labels[one], labels[other]) for one, other in edges]
    return ChowLiuTree(named, weight, information, labels, name, notices)


def _quick_information(data: Any, model: str | Model | None) -> Floats | None:
    """None unless the data are one complete table of a few numbers, which needs no screening."""
    if model not in (None, "discrete") or np.ma.isMaskedArray(data):
        return None
    if isinstance(data, list | tuple) and not (data and np.ndim(data[0]) == 1):
        return None
    table = np.asarray(data)
    if table.ndim != 2 or table.dtype.kind not in "biuf":
        return None
    if not 2 <= table.shape[1] <= min(len(table), MOST_SIGNALS):
        return None
    if len(set(getattr(data, "columns", range(table.shape[1])))) < table.shape[1]:
        return None
    # More than four values may be counts, and many may be row numbers.
    if len(np.unique(table[:: max(len(table) // 256, 1)])) > (16 if model else 4):
        return None
    try:
        return plugin_mutual_information(table)
    except DataError:  # a gap, which the general path allows for
        return None
