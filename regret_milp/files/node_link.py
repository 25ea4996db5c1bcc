"""Instances as networkx's node-link data, without importing networkx."""

import json
import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import count
from operator import itemgetter
from typing import Any

import numpy as np

from ..arrays import Floats, Ints
from ..instance import Instance
from .labels import find_label

NO_SENSE = "say whether light or heavy trees are good, with --sense min or --sense max"


def parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"row {error.lineno}, column {error.colno}"
        raise ValueError(f"not valid JSON at {place}: {error.msg}") from None
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None


def from_node_link(
    data: Any,
    *,
    sense: str | None = None,
    root: Hashable | None = None,
    directed: bool | None = None,
    name: str = "",
) -> Instance:
    """`sense`, `root` and `directed` override the data's own; `name` serves where it has none."""
    edges = _edge_list(data)
    graph = data.get("graph") or {}
    if not isinstance(graph, dict):
        raise ValueError('"graph" must be an object, with "sense" and "root"')
    # Written by hand, these two often stand beside "graph", and must not be passed over.
    graph = {key: data[key] for key in ("sense", "root") if key in data} | graph
    sense = graph.get("sense") if sense is None else sense
    if sense is None:
        raise ValueError(f'"graph" has no "sense"; {NO_SENSE}')
    directed = data.get("directed") if directed is None else directed
    if directed not in (True, False):
        raise ValueError('"directed" must be given, as true or false')

    ends = {side: _field(edges, side, "edge") for side in ("source", "target")}
    labels = _node_labels(data.get("nodes"), *ends.values())
    number = {label: index for index, label in enumerate(labels)}
    source, target = (_node_numbers(ends[side], number, side) for side in ends)
    pairs: Any = map(tuple if directed else frozenset, zip(source, target, strict=True))
    instance = Instance(
        labels,
        source,
        target,
        _bounds(edges, "lower"),
        _bounds(edges, "upper"),
        sense=str(sense).strip().lower(),
        directed=directed,
        root=find_label(labels, label_from_json(graph.get("root")) if root is None else root),
        keys=_keys(edges, pairs) if data.get("multigraph") else None,
        name=str(graph.get("name", name)),
    )
    if data.get("multigraph") is False and instance.keys is not None:
        repeated = instance.edge(instance.keys.index(1))[:2]
        raise ValueError(f'edge {repeated!r} is listed twice, but "multigraph" is false')
    return instance


def to_node_link(instance: Instance) -> dict[str, Any]:
    """Plain data that `json.dumps` takes, and that `from_node_link` reads back whole."""
    labels = [json_label(label) for label in instance.labels]
    columns = (instance.source, instance.target, instance.lower, instance.upper)
    edges = [
        {"source": labels[source], "target": labels[target], "lower": lower, "upper": upper}
        for source, target, lower, upper in zip(*(part.tolist() for part in columns), strict=True)
    ]
    for edge, key in zip(edges, instance.keys or (), strict=False):
        edge["key"] = json_label(key)
    return {
        "directed": instance.directed,
        "multigraph": instance.keys is not None,
        "graph": {
            "sense": instance.sense,
            "root": json_label(instance.root),
            "name": instance.name,
        },
        "nodes": [{"id": label} for label in labels],
        "edges": edges,
    }


def json_label(label: Hashable) -> Any:
    """Refuses a label that would come back from JSON as another."""
    if isinstance(label, tuple):
        return [json_label(part) for part in label]
    value = label.item() if isinstance(label, np.number | np.bool_) else label
    if isinstance(value, str | int | None) or (isinstance(value, float) and math.isfinite(value)):
        return value
    raise ValueError(f"the label {label!r} cannot be saved; use text, numbers or tuples of them")


def _edge_list(data: Any) -> list[Any]:
    found = [data[key] for key in ("edges", "links") if isinstance(data, dict) and key in data]
    if len(found) != 1 or not isinstance(found[0], list):
        raise ValueError('not node-link JSON: it needs one list named "edges" or "links"')
    return found[0]


def _field(items: list[Any], key: str, kind: str) -> list[Any]:
    try:
        return list(map(itemgetter(key), items))
    except (KeyError, TypeError):
        bad = next(i for i, item in enumerate(items) if not (type(item) is dict and key in item))
        raise ValueError(f'{_place(kind, items, bad)} has no "{key}"') from None


def _place(kind: str, items: list[Any], position: int) -> str:
    item = items[position]
    if isinstance(item, dict) and "source" in item and "target" in item:
        return f"{kind} {position + 1}, from {item['source']!r} to {item['target']!r},"
    return f"{kind} {position + 1}"


def label_from_json(value: Any) -> Hashable:
    if isinstance(value, dict):
        raise ValueError(f"{value!r} cannot be a label; use text, a number or a list of them")
    return tuple(map(label_from_json, value)) if isinstance(value, list) else value


def _node_labels(nodes: Any, sources: list[Any], targets: list[Any]) -> list[Hashable]:
    if not nodes:
        ends = (end for pair in zip(sources, targets, strict=True) for end in pair)
        return list(dict.fromkeys(label_from_json(end) for end in ends if end is not None))
    if not isinstance(nodes, list):
        raise ValueError('"nodes" must be a list')
    names = _field(nodes, "id", "node") if type(nodes[0]) is dict else nodes
    return list(map(label_from_json, names))


def _node_numbers(ends: list[Any], number: dict[Hashable, int], side: str) -> Ints:
    try:
        return np.fromiter(map(number.__getitem__, ends), np.int64, len(ends))
    except (KeyError, TypeError):  # lists that stand for tuples, or a slip
        numbers = [number.get(label_from_json(end), -1) for end in ends]
    if -1 in numbers:
        bad = numbers.index(-1)
        raise ValueError(f'edge {bad + 1} has the {side} {ends[bad]!r}, which is not in "nodes"')
    return np.array(numbers)


def _bounds(edges: list[Any], side: str) -> Floats:
    values = _field(edges, side, "edge")
    if set(map(type, values)) != {float}:
        for position, value in enumerate(values):
            try:
                values[position] = float(None if isinstance(value, bool) else value)  # type: ignore[arg-type]
            except (TypeError, ValueError, OverflowError):
                place, shown = _place("edge", edges, position), json.dumps(value)[:40]
                raise ValueError(f'{place} has {shown} for "{side}", not a number') from None
    return np.fromiter(values, float, len(values))


def _keys(edges: list[Any], pairs: Iterable[Hashable]) -> list[Hashable]:
    """An edge without a key gets the lowest one that its two nodes have free."""
    given = list(zip(pairs, (label_from_json(edge.get("key")) for edge in edges), strict=True))
    taken, numbers = set(given), defaultdict[Hashable, Iterator[int]](count)
    return [
        next(free for free in numbers[pair] if (pair, free) not in taken) if key is None else key
        for pair, key in given
    ]
