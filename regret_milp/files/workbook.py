"""Spreadsheets. A sheet has titles, notes and empty rows too, so it takes the way of text."""

import csv
import datetime
import io
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from .disk import FilePath
from .table import ReadOptions, Table, choose_part
from .text.decoding import Text
from .text.delimited import parse_table


def read_workbook(path: FilePath, options: ReadOptions) -> list[Table]:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(Path(path).read_bytes()))
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names
        }
    except CalamineError as error:
        raise ValueError(f"not a workbook that can be read ({error})") from None
    usable = [name for name, sheet in sheets.items() if min(sheet.height, sheet.width) > 1]
    shown = {part.name for part in book.sheets_metadata if part.visible == SheetVisibleEnum.Visible}
    usable = [name for name in usable if name in shown] or usable
    sheet = sheets[choose_part(usable, list(sheets), options.sheet, "sheet")]
    rows, text = sheet.to_python(skip_empty_area=False, preserve_errors=True), io.StringIO()
    timed = {k for row in rows[:50] for k, cell in enumerate(row) if type(cell) is datetime.time}
    for row in rows:
        for column in timed:
            row[column] = _past_midnight(row[column])
    csv.writer(text, lineterminator="\n").writerows(map(_as_shown, row) for row in rows)
    return [parse_table(Text(text.getvalue()), options, separator=",")]


def _past_midnight(cell: Any) -> Any:
    """A time that runs past 24 hours comes as a date early in 1900, where a sheet's days begin."""
    if not (isinstance(cell, datetime.date) and cell.year == 1900):
        return cell
    days = cell.timetuple().tm_yday + (cell.month > 2)  # a sheet has a 29 February 1900
    return f"{days} days, {cell:%H:%M:%S.%f}"


def _as_shown(cell: Any) -> Any:
    """A sheet stores the label 7 as 7.0. Any error is a value that is not available."""
    if isinstance(cell, CellError):
        return "#N/A"
    return int(cell) if type(cell) is float and cell.is_integer() and abs(cell) < 1e15 else cell
