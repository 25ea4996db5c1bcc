"""A table's text as rows, and a row as cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..labels import tidy
from .cells import SPREADSHEET_ERROR, is_number

SPACES = " "  # as a separator: any run of spaces and tabs
COMMENT_MARK = re.compile(rf"[ \t]*(?!{SPREADSHEET_ERROR})(?:[#%]+|//|```)")
END_COMMENT = re.compile(r"(?<=\d)[ \t]+# .*")
# The groups are atomic and not possessive, since those can hang Python before 3.11.5.
EMPTY = re.compile(r'(?>(?:[ \t\f,;\xa0\0\x1a]|"")*)')
# A line, or several where a quoted cell holds line breaks.
_ROW = re.compile(
    rf'{COMMENT_MARK.pattern}.*|(?>(?:[^\n"]+|(?<![^\s,;|])"(?>(?:[^"]|""){{0,2000}})"|")*)'
)


class TextRow(NamedTuple):
    number: int  # from 1, as an editor or a spreadsheet counts
    start: int  # in the whole text
    text: str

    @property
    def is_comment(self) -> bool:
        return bool(COMMENT_MARK.match(self.text))

    @property
    def uncommented(self) -> str:
        return COMMENT_MARK.sub("", self.text, 1) if self.is_comment else self.text


def text_rows(text: str, start: int = 0, row: int = 1) -> Iterator[TextRow]:
    """All but the empty rows."""
    while start < len(text) and (match := _ROW.match(text, start)):
        if not EMPTY.fullmatch(line := match.group()):
            yield TextRow(row, start, line)
        start, row = match.end() + 1, row + 1


def split(line: str, separator: str) -> list[str]:
    if separator == SPACES:
        line = line.replace("\t", " ").strip()
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:  # a quoted line break, seen with the wrong separator
        cells = [line]
    return [tidy(cell) for cell in cells]


def usual_width(rows: Sequence[Sequence[str]]) -> int:
    """Later rows count for more, since titles come first."""
    widths = Counter(map(len, rows))
    widths.update(map(len, rows[len(rows) // 2 :]))
    return widths.most_common(1)[0][0]


def find_separator(lines: Sequence[str]) -> str:
    """The first that cuts the later lines into equally many cells, with a number if any does."""
    lines = lines[len(lines) // 2 :][-12:]
    even = []
    for separator in ("\t", ";", "|", SPACES, ","):
        rows = [split(line, separator) for line in lines]
        width = usual_width(rows)
        rows = [row for row in rows if len(row) == width]
        misfits = sum(any(_is_misfit(cell, separator) for cell in row) for row in rows)
        if width > 1 and 2 * misfits < len(rows):
            if any(is_number(cell) for row in rows for cell in row):
                return separator
            even.append(separator)
    return even[0] if even else ","


def _is_misfit(cell: str, separator: str) -> bool:
    """Whether the cell shows that the row's real separator is another."""
    if separator == "," or is_number(cell):
        return False
    if separator == SPACES:
        return bool(re.search("[,;|]", cell))
    parts = cell.split()
    return cell.endswith((",", ";")) or (len(parts) > 1 and all(map(is_number, parts)))
