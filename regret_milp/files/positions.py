"""Where a plot's nodes lie: on a map, a scalp or any other plane."""

import os
import re
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..wording import listed
from .disk import extension, naming, read_text
from .labels import find_label, tidy
from .node_link import parse_json
from .readers import reader_of
from .table import ReadOptions

_UNIT = r"([ _(\[].*)?"
_PLANES = {  # the names of the two coordinates, and whether they are degrees
    (f"(lon|long|lng|longitude){_UNIT}", f"(lat|latitude){_UNIT}"): True,
    (f"(x|east|easting){_UNIT}", f"(y|north|northing){_UNIT}"): False,
}


class Positions(NamedTuple):
    xy: Floats  # a row for each node
    aspect: float = 1.0  # how much longer a unit of y is drawn than one of x


def positions_of(pos: Any, labels: Sequence[Hashable]) -> Positions:
    """From a mapping of labels to (x, y), a table or its file, or an array in the nodes' order."""
    if isinstance(pos, Positions):
        return pos
    if isinstance(pos, str | os.PathLike):
        with naming(pos):
            if extension(pos) == ".json":
                return positions_of(dict(parse_json(read_text(pos))), labels)
            return positions_of(reader_of(pos).read(pos, ReadOptions())[0].frame, labels)
    if isinstance(pos, Mapping):
        pos = pd.DataFrame(
            list(pos.values()), pd.Index(list(pos), dtype=object, tupleize_cols=False)
        )
    elif not isinstance(pos, pd.DataFrame):
        if np.shape(pos) != (len(labels), 2):
            raise ValueError(f"pos needs an x and a y for each of the {len(labels)} nodes")
        pos = pd.DataFrame(np.asarray(pos), pd.Index(labels, dtype=object, tupleize_cols=False))
    table = _rows_of(pos, labels)
    names, degrees = _coordinates(table)
    xy = table[names].apply(pd.to_numeric, errors="coerce").to_numpy(float, na_value=np.nan)
    for node in np.flatnonzero(~np.isfinite(xy).all(axis=1))[:1]:
        raise ValueError(f"the position of {labels[node]!r} is not a pair of numbers")
    middle = np.radians(np.clip(xy[:, 1].mean(), -80, 80))
    return Positions(xy, float(1 / np.cos(middle)) if degrees else 1.0)


def _rows_of(table: pd.DataFrame, labels: Sequence[Hashable]) -> pd.DataFrame:
    """A row for each node, by the column or else the index that names most of them."""
    keys = [(name, table[name].tolist()) for name in table] if table.shape[1] > 2 else []
    best = None
    for name, cells in [*keys, (None, table.index.tolist())]:
        if all(isinstance(cell, float) for cell in cells):
            continue
        row_of = {cell: row for row, cell in reversed(list(enumerate(cells)))}
        rows = [
            row_of.get(label if label in row_of else find_label(cells, label)) for label in labels
        ]
        if best is None or rows.count(None) < best[2].count(None):
            best = name, cells, rows
    name, cells, rows = best or (None, [], [None] * len(labels))
    if absent := [label for label, row in zip(labels, rows, strict=True) if row is None]:
        raise ValueError(f"there is no position for {listed(absent)}")
    counts = pd.Series(cells, dtype=object).value_counts()
    if twice := [cell for cell in counts.index[counts > 1] if cells.index(cell) in rows]:
        raise ValueError(f"there are several positions for {listed(twice)}")
    return table.iloc[rows].drop(columns=[] if name is None else [name])


def _coordinates(table: pd.DataFrame) -> tuple[list[Hashable], bool]:
    for patterns, degrees in _PLANES.items():
        names = [
            next((n for n in table if re.fullmatch(pattern, tidy(str(n)), re.IGNORECASE)), None)
            for pattern in patterns
        ]
        if None not in names:
            return names, degrees
    if table.shape[1] != 2:
        raise ValueError(
            "positions need a name and two coordinates; among more columns, call those x and y, "
            "or lon and lat"
        )
    return table.columns.tolist(), False
