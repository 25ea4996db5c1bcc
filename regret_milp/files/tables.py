"""The one way in for tables: delimited text, workbooks and Parquet."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from .disk import PARQUET, WORKBOOKS, FilePath, extension, read_text
from .labels import find_label, listed
from .text.delimited import Reading, Table, parse_table


def read_table(path: FilePath, reading: Reading) -> Table:
    if extension(path) in WORKBOOKS:
        return parse_table(_sheet_as_text(path, reading.sheet), reading, separator=",")
    if extension(path) in PARQUET:
        return Table(_read_parquet(path))
    return parse_table(read_text(path), reading, path=path)


def choose_part(usable: Sequence[str], names: Sequence[str], wanted: str | None, kind: str) -> str:
    """Which sheet or variable to read. A guess among several could be wrong in silence."""
    if wanted is None and len(usable) == 1:
        return usable[0]
    if wanted is None and not usable:
        raise ValueError(f"no {kind} holds a table")
    if wanted is None:
        raise ValueError(f"choose one of {listed(usable)} with --{kind}")
    if (name := find_label(names, wanted)) not in names:
        raise ValueError(f"there is no {kind} {wanted!r}, only {listed(names)}")
    return str(name)


def _read_parquet(path: FilePath) -> pd.DataFrame:
    # Opened here, because pandas would take a path such as s3://... for an address to fetch.
    with open(path, "rb") as file:
        frame = pd.read_parquet(file)
    # An index that only labels the rows is of no use, but one that repeats may mark trials.
    index = frame.index
    levels = [name for name in index.names if name and not index.get_level_values(name).is_unique]
    return frame.reset_index(levels) if levels else frame


def _sheet_as_text(path: FilePath, wanted: str | None) -> str:
    """A sheet has titles, notes and empty rows too, so it takes the way of a text file."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(Path(path).read_bytes()))
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names
        }
    except CalamineError as error:
        raise ValueError(f"not a workbook that can be read ({error})") from None
    usable = [name for name, sheet in sheets.items() if min(sheet.height, sheet.width) > 1]
    rows = sheets[choose_part(usable, list(sheets), wanted, "sheet")].to_python(
        skip_empty_area=False
    )
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_as_shown, row) for row in rows)
    return text.getvalue()


def _as_shown(cell: Any) -> Any:
    """A sheet stores the label 7 as 7.0."""
    return int(cell) if type(cell) is float and cell.is_integer() and abs(cell) < 1e15 else cell
