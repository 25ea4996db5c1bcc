"""An instance from a table with a row for each edge."""

import re
import unicodedata
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints, Mask
from ..instance import LARGEST_WEIGHT, Instance
from ..wording import listed
from .labels import find_label, tidy
from .node_link import NO_SENSE
from .table import KnownColumns, Table
from .text.cells import SPREADSHEET_ERROR
from .text.rows import COMMENT_MARK

NEEDED = ("source", "target", "lower", "upper")
_ROLE = re.compile(r"(source|target|lower|upper|key)(?:[ _]?(?:bound|node))?(?: ?[(\[].*)?")
_NO_NAME = re.compile(f"|{SPREADSHEET_ERROR}")
_WHOLE = re.compile(r"(0|-?[1-9]\d{0,17})(?:\.0+)?", re.ASCII)


def edge_role(name: Hashable) -> str | None:
    """ "Lower bound (km)" is the column "lower"."""
    match = _ROLE.fullmatch(tidy(str(name)).lower())
    return match[1] if match else None


EDGE_COLUMNS = KnownColumns(edge_role, number_roles=("lower", "upper"))


def from_edge_table(
    table: Table, *, sense: str | None, root: Hashable | None, directed: bool, name: str
) -> Instance:
    edges = _EdgeTable(table)
    labels, (source, target) = edges.labels("source", "target")
    lower, upper = edges.bounds("lower"), edges.bounds("upper")
    for bad in np.flatnonzero(lower > upper)[:1]:
        raise ValueError(f"row {edges.row(bad)}: lower {lower[bad]} is above upper {upper[bad]}")
    if sense is None:
        raise ValueError(f"a table has no sense of its own; {NO_SENSE}")
    _refuse_slips(edges, labels, source, target)
    root = find_label(labels, root)
    options: dict[str, Any] = {"sense": sense, "directed": directed, "root": root, "name": name}
    if "key" in edges.columns:
        keys, (numbers,) = edges.labels("key")
        options["keys"] = [keys[number] for number in numbers.tolist()]
    instance = Instance(labels, source, target, lower, upper, **options)
    if instance.keys is None or "keys" in options:
        return instance
    kept = _without_repeats(edges, instance)
    return Instance(labels, source[kept], target[kept], lower[kept], upper[kept], **options)


class _EdgeTable:
    """The table's columns by their roles, with messages that name the file's own rows."""

    def __init__(self, table: Table) -> None:
        if not isinstance(table.frame, pd.DataFrame):
            raise ValueError(f"an array of the shape {table.frame.shape} is no table of edges")
        self.table, self.frame = table, table.frame.reset_index(drop=True)
        roles = [edge_role(name) for name in self.frame.columns]
        for role in (*NEEDED, "key"):
            if roles.count(role) > 1:
                raise ValueError(f"the table has two columns for {role!r}")
        if absent := [role for role in NEEDED if role not in roles]:
            raise ValueError(
                f"the table needs the columns {listed(NEEDED)}, and has no {listed(absent)} "
                f"among {listed(self.frame.columns)}"
            )
        self.columns = dict(zip(roles, self.frame.columns, strict=True))
        if roles[0] in ("source", "target") and table.has_marks:
            self._drop_commented_edges(roles[0])

    def row(self, position: Any) -> int:
        return self.table.row_number(int(self.frame.index[position]))

    def fault(self, position: Any, role: str, what: str) -> ValueError:
        return ValueError(f"row {self.row(position)}, column {self.columns[role]!r}: {what}")

    def bounds(self, role: str) -> Floats:
        column = self.frame[self.columns[role]]
        values = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
        for bad in np.flatnonzero(~(np.abs(values) <= LARGEST_WEIGHT) | (column.dtype == bool))[:1]:
            if pd.isna(cell := column.iloc[bad]):
                raise self.fault(bad, role, "the value is missing")
            kind = "a number" if np.isnan(values[bad]) else f"a number below {LARGEST_WEIGHT:g}"
            raise self.fault(bad, role, f"{str(cell)!r} is not {kind}")
        return values

    def labels(self, *roles: str) -> tuple[list[Hashable], list[Ints]]:
        """The columns' labels, in the order in which they come, and each column as positions."""
        names: list[Hashable] = []
        codes = []
        for role in roles:
            column, distinct = pd.factorize(self.frame[self.columns[role]])
            cells = [tidy(v) if isinstance(v, str) else v for v in distinct.tolist()]
            is_empty = np.array([bool(_NO_NAME.fullmatch(str(cell))) for cell in cells] + [True])
            for bad in np.flatnonzero(is_empty.take(column))[:1]:
                raise self.fault(bad, role, "the name is missing")
            codes.append(column + len(names))
            names += cells
        if all(wholes := [_WHOLE.fullmatch(str(name)) for name in names]):
            names = [int(whole[1]) for whole in wholes if whole]
        elif any(isinstance(name, str) for name in names):  # Parquet has a type for each column
            names = list(map(str, names))
        merged, labels = pd.factorize(pd.Series(names, dtype=object))
        order = pd.unique(merged[pd.unique(np.column_stack(codes).ravel())])
        number = pd.Index(order).get_indexer(merged)
        return labels[order].tolist(), [number.take(column) for column in codes]

    def _drop_commented_edges(self, first: str) -> None:
        """ "#a,b,1,2" is an edge put out of use, unless the other end shows such names too."""
        near, far = (
            self.frame[self.columns[role]] for role in sorted(NEEDED[:2], key=first.__ne__)
        )
        names = near.unique().tolist()
        marked = [name for name in names if COMMENT_MARK.match(str(name))]
        if not marked or any(COMMENT_MARK.match(str(name)) for name in far.unique()):
            return
        known = {*names, *far.unique()}
        for name in marked:
            if COMMENT_MARK.sub("", name, 1) not in known:
                what = f"{name!r} may be a node or start a comment; rename it, or add a space"
                raise self.fault((near == name).argmax(), first, what)
        self.frame = self.frame[~near.isin(marked)]


def _refuse_slips(edges: _EdgeTable, labels: list[Hashable], source: Ints, target: Ints) -> None:
    """A single "Depot" among many "depot" would be a node of its own, and change the tree."""
    uses = np.bincount(source, minlength=len(labels)) + np.bincount(target, minlength=len(labels))
    spelt: dict[str, int] = {}
    for node, label in enumerate(labels):
        if not isinstance(label, str) or len(label) < 2:
            continue
        other = spelt.setdefault(unicodedata.normalize("NFKC", label).casefold().rstrip("."), node)
        rare, usual = sorted((node, other), key=uses.__getitem__)
        if rare != usual and uses[rare] == 1:
            role, ends = ("source", source) if rare in source else ("target", target)
            what = (
                f"{labels[rare]!r} occurs only here, and looks like a slip for {labels[usual]!r}; "
                "spell the two alike, or further apart"
            )
            raise edges.fault((ends == rare).argmax(), role, what)


def _without_repeats(edges: _EdgeTable, instance: Instance) -> Mask:
    """A copy of an edge would have a weight of its own, and so raise the regret."""
    source, target = instance.source, instance.target
    arcs = pd.DataFrame({"i": source, "j": target, "l": instance.lower, "u": instance.upper})
    advice = "for parallel edges, add a column 'key' that tells them apart"
    for bad in np.flatnonzero(arcs.duplicated())[:1]:
        first = (arcs == arcs.iloc[bad]).all(axis=1).argmax()
        raise ValueError(f"row {edges.row(bad)} repeats row {edges.row(first)}; {advice}")
    if instance.directed:
        return np.ones(len(arcs), bool)
    arcs["i"], arcs["j"] = np.minimum(source, target), np.maximum(source, target)
    forward = pd.Series(source < target).groupby([arcs["i"], arcs["j"]])
    both_ways = (forward.transform("max") != forward.transform("min")).to_numpy()
    for bad in np.flatnonzero(both_ways & ~arcs.duplicated(keep=False))[:1]:
        raise ValueError(
            f"row {edges.row(bad)}: the undirected edge {instance.edge(bad)[:2]!r} is also listed "
            f"the other way, with other bounds; {advice}"
        )
    return ~arcs.duplicated().to_numpy()
