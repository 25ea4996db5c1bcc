"""A graph whose weights are known only as intervals, in the user's own labels and units."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats, Ints
from .wording import label_text, listed

if TYPE_CHECKING:
    import networkx as nx

Edge = tuple[Hashable, ...]
"""`(source, target)`, or `(source, target, key)` in a multigraph."""

LARGEST_WEIGHT = 1e100


@dataclass(frozen=True, eq=False, repr=False)
class Instance:
    """Arc `a` runs from `labels[source[a]]` to `labels[target[a]]`.

    Its weight lies between `lower[a]` and `upper[a]`. `sense` says whether light ("min") or heavy
    ("max") trees are good. A directed instance with no `root` lets each tree choose its own.
    `keys` tells parallel arcs apart, and is filled in when there are any.
    """

    labels: Sequence[Hashable]
    source: Ints
    target: Ints
    lower: Floats
    upper: Floats
    sense: str = field(kw_only=True)
    directed: bool = field(default=True, kw_only=True)
    root: Hashable | None = field(default=None, kw_only=True)
    keys: Sequence[Hashable] | None = field(default=None, kw_only=True)
    name: str = field(default="", kw_only=True)

    def __post_init__(self) -> None:
        self._set("labels", tuple(self.labels))
        self._set("directed", bool(self.directed))
        kinds = {"source": np.int64, "target": np.int64, "lower": float, "upper": float}
        for column, kind in kinds.items():
            values = np.array(getattr(self, column), dtype=kind)
            values.flags.writeable = False
            self._set(column, values)
        self._check_graph()
        self._set("keys", self._distinct_keys())
        self._check_weights()

    @classmethod
    def from_edges(
        cls,
        edges: Iterable[tuple[Hashable, Hashable, Any, Any]],
        *,
        nodes: Iterable[Hashable] = (),
        **options: Any,
    ) -> Instance:
        """From `(source, target, lower, upper)` rows. Takes the keywords of `Instance`."""
        rows = list(edges)
        number = {label: index for index, label in enumerate(dict.fromkeys(nodes))}
        ends = [number.setdefault(end, len(number)) for row in rows for end in row[:2]]
        pairs = np.array(ends, np.int64).reshape(-1, 2)
        lower, upper = _weights(rows, 2, "lower"), _weights(rows, 3, "upper")
        return cls(tuple(number), pairs[:, 0], pairs[:, 1], lower, upper, **options)

    @classmethod
    def from_networkx(
        cls,
        graph: nx.Graph,
        *,
        sense: str | None = None,
        root: Hashable | None = None,
        lower: str = "lower",
        upper: str = "upper",
    ) -> Instance:
        """`lower` and `upper` name edge attributes. `sense` and `root` default to the graph's."""
        return cls.from_edges(
            ((i, j, data.get(lower), data.get(upper)) for i, j, data in graph.edges(data=True)),
            nodes=graph,
            sense=graph.graph.get("sense") if sense is None else sense,
            root=graph.graph.get("root") if root is None else root,
            directed=graph.is_directed(),
            keys=[key for *_, key in graph.edges(keys=True)] if graph.is_multigraph() else None,
            name=str(graph.name),
        )

    @classmethod
    def from_matrices(
        cls,
        lower: ArrayLike,
        upper: ArrayLike,
        *,
        sense: str,
        directed: bool = True,
        root: Hashable | None = None,
        labels: Sequence[Hashable] | None = None,
        name: str = "",
    ) -> Instance:
        """Entry `[source, target]` is an arc, NaN is none, and the diagonal is ignored.

        Undirected matrices are symmetric, or have NaN on one side of the diagonal.
        """
        (lower, upper), columns = _square_matrices(lower, upper)
        labels = tuple(columns if labels is None else labels)
        if len(labels) != len(lower):
            raise ValueError(f"{len(labels)} labels were given for {len(lower)} nodes")
        present = ~(np.isnan(lower) & np.isnan(upper))
        np.fill_diagonal(present, False)
        if not directed:
            twice = present & present.T
            same = [np.isclose(m, m.T, rtol=1e-9, atol=0, equal_nan=True) for m in (lower, upper)]
            for i, j in np.argwhere(twice & ~(same[0] & same[1]))[:1]:
                raise ValueError(
                    f"an undirected instance needs symmetric matrices, but the entries for "
                    f"{labels[i]!r} and {labels[j]!r} differ"
                )
            present &= ~np.tril(twice)
        source, target = np.nonzero(present)
        columns = (source, target, lower[present], upper[present])
        return cls(labels, *columns, sense=sense, directed=directed, root=root, name=name)

    def to_networkx(self, arcs: Iterable[int] | None = None) -> nx.Graph:
        """All nodes, and the given arcs (by default, all) with their `lower` and `upper`."""
        import networkx as nx

        kinds = (nx.Graph, nx.DiGraph) if self.keys is None else (nx.MultiGraph, nx.MultiDiGraph)
        graph = kinds[self.directed](sense=self.sense, name=self.name)
        if self.root is not None:  # GraphML and GML have no None
            graph.graph["root"] = self.root
        graph.add_nodes_from(self.labels)
        lower, upper = self.lower.tolist(), self.upper.tolist()
        for arc in range(len(lower)) if arcs is None else arcs:
            graph.add_edge(*self.edge(arc), lower=lower[arc], upper=upper[arc])
        return graph

    def edge(self, arc: int) -> Edge:
        ends = self.labels[self.source[arc]], self.labels[self.target[arc]]
        return ends if self.keys is None else (*ends, self.keys[arc])

    def root_of(self, arcs: Sequence[int]) -> Hashable | None:
        """The node of a tree that has no parent. An undirected one has only the instance's root."""
        if not self.directed:
            return self.root
        parents = np.bincount(self.target[list(arcs)], minlength=len(self.labels))
        return self.labels[int(parents.argmin())]

    def node_number(self, label: Hashable) -> int:
        if not isinstance(label, Hashable) or label not in self._node_numbers:
            raise ValueError(f"{label!r} is not a node; the nodes are {listed(self.labels, 8)}")
        return self._node_numbers[label]

    def arc_numbers(self, edges: Iterable[Sequence[Hashable]]) -> Ints:
        """The inverse of `edge`. A key may be left out where only one arc joins the two nodes."""
        pairs, order = self._sorted_pairs
        numbers = []
        for edge in edges:
            if isinstance(edge, str) or not hasattr(edge, "__len__") or len(edge) not in (2, 3):
                raise ValueError(f"{edge!r} is not an edge; write (source, target)")
            pair = self._pair_code(self.node_number(edge[0]), self.node_number(edge[1]))
            arcs = order[slice(*np.searchsorted(pairs, [pair, pair + 1]))].tolist()
            if len(edge) == 3 and self.keys is not None:
                arcs = [arc for arc in arcs if self.keys[arc] == edge[2]]
            if len(arcs) != 1:
                fault = "has parallel arcs; add its key" if arcs else "is not in the instance"
                raise ValueError(f"edge {tuple(edge)!r} {fault}")
            numbers += arcs
        return np.array(numbers, np.int64)

    def __repr__(self) -> str:
        kind = "undirected"
        if self.directed:
            kind = "free root" if self.root is None else f"root {self.root!r}"
        size = f"{len(self.labels)} nodes, {len(self.lower)} edges"
        name = f"{label_text(self.name)}: " if self.name else ""
        return f"<Instance {name}{size}, {self.sense}, {kind}>"

    @cached_property
    def _node_numbers(self) -> dict[Hashable, int]:
        return {label: index for index, label in enumerate(self.labels)}

    @cached_property
    def _sorted_pairs(self) -> tuple[Ints, Ints]:
        pairs = self._pair_code(self.source, self.target)
        order = np.argsort(pairs, kind="stable")
        return pairs[order], order

    def _pair_code(self, source: Any, target: Any) -> Any:
        if not self.directed:
            source, target = np.minimum(source, target), np.maximum(source, target)
        return source * len(self.labels) + target

    def _set(self, name: str, value: object) -> None:
        object.__setattr__(self, name, value)

    def _check_graph(self) -> None:
        if self.sense not in ("min", "max"):
            raise ValueError(f"sense must be 'min' or 'max', not {self.sense!r}")
        if not self.labels:
            raise ValueError("the instance has no nodes")
        if len(self._node_numbers) < len(self.labels):
            repeated = next(v for i, v in enumerate(self.labels) if self._node_numbers[v] != i)
            raise ValueError(f"the node label {repeated!r} is used twice")
        shapes = {column.shape for column in (self.source, self.target, self.lower, self.upper)}
        if shapes != {(self.lower.size if self.keys is None else len(self.keys),)}:
            raise ValueError("source, target, lower, upper and keys need one entry for each arc")
        for ends in (self.source, self.target):
            if ((ends < 0) | (ends >= len(self.labels))).any():
                raise ValueError("source and target must be positions in labels")
        if self.root is not None:
            try:
                self._set("root", self.labels[self.node_number(self.root)])
            except ValueError as error:
                raise ValueError(f"unknown root: {error}") from None

    def _distinct_keys(self) -> tuple[Hashable, ...] | None:
        pairs, order = self._sorted_pairs
        if self.keys is not None:
            seen = set()
            for arc, pair in zip(order.tolist(), pairs.tolist(), strict=True):
                if (pair, self.keys[arc]) in seen:
                    raise ValueError(f"edge {self.edge(arc)!r} is listed twice")
                seen.add((pair, self.keys[arc]))
            return tuple(self.keys)
        if (pairs[1:] != pairs[:-1]).all():
            return None
        keys = np.empty_like(order)
        keys[order] = np.arange(len(order)) - np.searchsorted(pairs, pairs)
        return tuple(keys.tolist())

    def _check_weights(self) -> None:
        for side, values in (("lower", self.lower), ("upper", self.upper)):
            for arc in np.flatnonzero(~(np.abs(values) <= LARGEST_WEIGHT))[:1]:
                raise ValueError(
                    f"edge {self.edge(arc)!r}: {side} is {values[arc]}, "
                    f"but must be a finite number of size at most {LARGEST_WEIGHT:g}"
                )
        for arc in np.flatnonzero(self.lower > self.upper)[:1]:
            raise ValueError(
                f"edge {self.edge(arc)!r}: lower {self.lower[arc]} is above upper {self.upper[arc]}"
            )


def _weights(rows: Sequence[tuple[Any, ...]], column: int, side: str) -> Floats:
    weights = []
    for row in rows:
        try:
            weights.append(float(row[column]))
        except (TypeError, ValueError, OverflowError):
            fault = "is missing" if row[column] is None else f"is {row[column]!r}, not a number"
            raise ValueError(f"edge {tuple(row[:2])!r}: {side} {fault}") from None
    return np.array(weights)


def _square_matrices(lower: Any, upper: Any) -> tuple[list[Floats], Any]:
    """Both as float arrays, and their labels. DataFrames are aligned by label, not position."""
    labels = getattr(lower, "columns", None)
    matrices: list[np.ndarray] = []
    for side, matrix in (("lower", lower), ("upper", upper)):
        if hasattr(matrix, "toarray"):
            raise ValueError(f"{side} is sparse, where 0 could mean no arc; use from_edges")
        if labels is not None and hasattr(matrix, "columns"):
            if set(matrix.columns) != set(labels):
                raise ValueError("lower and upper have different columns")
            if labels.is_unique:
                rows = labels if set(matrix.index) == set(labels) else slice(None)
                matrix = matrix.loc[rows, labels]
        try:
            matrices.append(np.ma.filled(np.ma.asarray(matrix, dtype=float), np.nan))
        except (TypeError, ValueError) as error:
            raise ValueError(f"{side} is not a matrix of numbers: {error}") from None
    shapes = [matrix.shape for matrix in matrices]
    if shapes[0] != shapes[1] or len(shapes[0]) != 2 or shapes[0][0] != shapes[0][1]:
        raise ValueError(f"lower and upper must be square and alike, not {shapes[0]}, {shapes[1]}")
    return matrices, range(shapes[0][0]) if labels is None else labels
