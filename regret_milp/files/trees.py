"""A tree's edges from a file: a result in JSON, or a table such as the CSV that `save` writes."""

from collections.abc import Hashable, Sequence
from typing import Any

from ..instance import Edge, Instance
from .disk import FilePath, extension, naming, read_text
from .labels import find_label
from .node_link import label_from_json, parse_json


def read_tree(path: FilePath, instance: Instance) -> list[Edge]:
    """In the instance's own labels."""
    with naming(path):
        edges = (
            _of_json(parse_json(read_text(path))) if extension(path) == ".json" else _of_table(path)
        )
    names: list[Sequence[Hashable]] = [instance.labels] * 2 + [list(set(instance.keys or ()))]
    known = [{str(label): label for label in labels} for labels in names]
    return [
        tuple(
            by_text[str(given)] if str(given) in by_text else find_label(labels, given)
            for given, by_text, labels in zip(edge, known, names, strict=False)
        )
        for edge in edges
    ]


def _of_json(data: Any) -> list[Any]:
    edges = data.get("edges", data.get("links")) if isinstance(data, dict) else data
    if not isinstance(edges, list) or not all(isinstance(edge, list | dict) for edge in edges):
        raise ValueError('it has no list of "edges", each a [source, target]')
    roles = ("source", "target", "key")
    return [
        label_from_json(
            [edge[role] for role in roles if role in edge] if type(edge) is dict else edge
        )
        for edge in edges
    ]


def _of_table(path: FilePath) -> list[Any]:
    from .edge_table import EDGE_COLUMNS, edge_role
    from .readers import reader_of
    from .table import ReadOptions

    frame = reader_of(path).read(path, ReadOptions(known=EDGE_COLUMNS))[0].frame
    columns = {edge_role(name): name for name in frame.columns}
    if not columns.keys() >= {"source", "target"}:
        raise ValueError("the table needs the columns source and target")
    kept = [columns[role] for role in ("source", "target", "key") if role in columns]
    return list(frame[kept].itertuples(index=False, name=None))
