"""Instance files: node-link JSON, or a table with a row for each edge."""

import json
from collections.abc import Hashable
from pathlib import Path

from ..instance import Instance
from .disk import PARQUET, WORKBOOKS, FilePath, extension, naming, read_text, write_text
from .node_link import from_node_link, parse_json, to_node_link


def read_instance(
    path: FilePath,
    *,
    sense: str | None = None,
    root: Hashable | None = None,
    directed: bool | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
) -> Instance:
    """Read node-link JSON, or a table with the columns source, target, lower and upper.

    `sense`, `root` and `directed` override what a JSON file says. A table needs `sense`, and is
    directed unless `directed` is False. `sheet` picks one of a workbook's, and `decimal` ("." or
    ",") settles numbers such as 1,234 where the table itself does not.
    """
    name = Path(Path(path).name.removesuffix(".gz")).stem
    with naming(path):
        text = None if extension(path) in WORKBOOKS + PARQUET else read_text(path)
        if text is not None and (extension(path) == ".json" or text[:999].lstrip()[:1] == "{"):
            data = parse_json(text)
            if isinstance(data, dict) and isinstance(data.get("instance"), dict):
                data = data["instance"]  # a saved result
            return from_node_link(data, sense=sense, root=root, directed=directed, name=name)

        # Late, because JSON has no need of pandas.
        from .edge_table import EDGE_COLUMNS, from_edge_table
        from .tables import read_table
        from .text.delimited import Reading, parse_table

        reading = Reading(sheet=sheet, decimal=decimal, known=EDGE_COLUMNS)
        table = read_table(path, reading) if text is None else parse_table(text, reading)
        directed = True if directed is None else directed
        return from_edge_table(table, sense=sense, root=root, directed=directed, name=name)


def write_instance(instance: Instance, path: FilePath) -> None:
    """Save as node-link JSON, which keeps everything. A failure leaves an older file as it was."""
    if not isinstance(instance, Instance):
        raise TypeError(f"write_instance takes an Instance first, not {type(instance).__name__}")
    with naming(path):
        if extension(path) in (".csv", ".tsv", *WORKBOOKS, *PARQUET):
            raise ValueError("a table would lose the sense and the root; name the file .json")
        write_text(path, json.dumps(to_node_link(instance)) + "\n")
