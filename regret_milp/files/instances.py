"""Instance files: node-link JSON, or a table with a row for each edge."""

import json
from collections.abc import Hashable
from pathlib import Path

from ..instance import Instance
from .disk import FilePath, extension, naming, read_text, write_text
from .node_link import from_node_link, parse_json, to_node_link
from .readers import READERS, TEXT, reader_of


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
    reader = reader_of(path)
    with naming(path):
        text = None
        if reader is TEXT and extension(path) != ".json":
            from .text.decoding import decoded

            text = decoded(path)
        if extension(path) == ".json" or (text and text.content[:999].lstrip()[:1] == "{"):
            data = parse_json(text.content if text else read_text(path))
            if isinstance(data, dict) and isinstance(data.get("instance"), dict):
                data = data["instance"]  # a saved result
            return from_node_link(data, sense=sense, root=root, directed=directed, name=name)

        # Late, because JSON has no need of pandas.
        from .edge_table import EDGE_COLUMNS, from_edge_table
        from .table import ReadOptions
        from .text.delimited import parse_table

        options = ReadOptions(sheet=sheet, decimal=decimal, known=EDGE_COLUMNS)
        table = reader.read(path, options)[0] if text is None else parse_table(text, options)
        directed = True if directed is None else directed
        return from_edge_table(table, sense=sense, root=root, directed=directed, name=name)


def write_instance(instance: Instance, path: FilePath) -> None:
    """Save as node-link JSON, which keeps everything. A failure leaves an older file as it was."""
    if not isinstance(instance, Instance):
        raise TypeError(f"write_instance takes an Instance first, not {type(instance).__name__}")
    with naming(path):
        if any(extension(path) in reader.endings for reader in READERS):
            raise ValueError("a table would lose the sense and the root; name the file .json")
        write_text(path, json.dumps(to_node_link(instance)) + "\n")
