"""What discrete and Gaussian tree distributions share."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from estimators.checks import listed
from estimators.trees.spanning import edges_of, parents_first

if TYPE_CHECKING:
    import pandas as pd

Seed = int | np.random.Generator | None


class Tree:
    """Variables that each depend on at most one parent, given by its position, or -1 for none."""

    def __init__(self, parents: Sequence[int], labels: Sequence[Hashable] | None) -> None:
        self.parents = np.array(parents, dtype=np.int64, ndmin=1)
        self.size = len(self.parents)
        self.order = parents_first(self.parents)
        self.labels = tuple(range(self.size) if labels is None else labels)
        if not len(set(self.labels)) == len(self.labels) == self.size:
            raise ValueError(f"{self.size} variables need {self.size} different labels")

    @property
    def edges(self) -> list[tuple[Hashable, Hashable]]:
        return [(self.labels[one], self.labels[other]) for one, other in edges_of(self.parents)]

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.size} variables: {listed(self.labels)}>"

    def _frame(self, columns: Sequence[Any]) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(dict(zip(self.labels, columns, strict=True)))

    def _positions_in(self, other: "Tree") -> list[int]:
        """Where each variable stands in another tree: by label, or by position if one has none."""
        position = {label: index for index, label in enumerate(other.labels)}
        if set(position) == set(self.labels):
            return [position[label] for label in self.labels]
        if self.size == other.size and tuple(range(self.size)) in (self.labels, other.labels):
            return list(range(self.size))
        raise ValueError(f"the variables differ: {listed(self.labels)} and {listed(other.labels)}")


def columns_of(data: Any, labels: Sequence[Hashable]) -> "pd.DataFrame":
    """The labelled columns, with words trimmed. An array's columns may also go by position."""
    import pandas as pd

    if not hasattr(data, "keys") and np.ndim(data) != 2:
        raise ValueError(f"the data must be a table of rows and columns, not {np.shape(data)}")
    frame = pd.DataFrame(data, copy=False)
    if absent := [label for label in labels if label not in frame.columns]:
        if hasattr(data, "keys") or frame.shape[1] != len(labels):
            raise ValueError(f"the data have no column {listed(absent)}")
        frame = frame.set_axis(list(labels), axis=1)
    frame = frame[list(labels)].copy(deep=False)
    if frame.columns.has_duplicates:
        raise ValueError(
            f"two columns are named {listed(frame.columns[frame.columns.duplicated()])}"
        )
    for label, kind in frame.dtypes.items():
        if kind.kind not in "biuf":
            words = frame[label].astype("string").str.strip().replace("", pd.NA)
            numbers = pd.to_numeric(words, errors="coerce")
            frame[label] = numbers if numbers.count() == words.count() else words
    return frame
