"""Delimited text as a DataFrame: the first rows settle the layout, and pandas reads the rest."""

import io
import re
import warnings
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from .cells import MISSING, decimal_mark, number
from .header import Header, find_header, find_known_header
from .labels import tidy
from .records import COMMENT_MARK, EMPTY, SPACES, Record, find_separator, records, split

NUMBER_ROLES = ("lower", "upper")  # a column in any other role holds names, such as 007 or NA
_SKIPPED_ROW = re.compile(
    rf"\n(?=[\s,;\x1a\"#%/`])(?:{COMMENT_MARK.pattern}.*|{EMPTY.pattern})(?=\n|\Z)"
)
_END_COMMENT = re.compile(r"(?<=\d)[ \t]+# .*")
_NUMBER_WITH_COMMA = re.compile(r"[\d.]*\d,\d[\d.,]*")


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What the reader is told. It works out the rest."""

    sheet: str | None = None
    header: bool | None = None
    decimal: str | None = None
    role_of: Callable[[str], str | None] | None = None  # where the columns' names are known

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"decimal must be '.' or ',', not {self.decimal!r}")


@dataclass(frozen=True, eq=False)
class Table:
    frame: pd.DataFrame  # without names, the columns are numbered from 0
    row_number: Callable[[int], int] = lambda position: position + 1  # in the file
    notices: tuple[str, ...] = ()


def parse_table(text: str, reading: Reading, separator: str | None = None) -> Table:
    head = _head(text)
    lines = [record.text for record in head if not record.is_comment]
    separator = separator or find_separator(lines)
    if reading.role_of:
        header = find_known_header(head, separator, reading.role_of)
    else:
        header = find_header(head, separator, reading.header)
    body = _Body(text, head[header.body], separator, header, reading)
    frame = body.parse(reading.decimal or body.decimal_mark(head[header.body :]))
    notices = header.notices
    if body.empty_rows:
        notices += (f"Passed over {body.empty_rows} empty row(s); to leave a gap, write NaN.",)
    return Table(_named(frame, header), body.row_number, notices)


def _head(text: str) -> list[Record]:
    """Enough rows to get past any title and notes."""
    head: list[Record] = []
    rows = size = 0
    for record in records(text):
        if not record.is_comment:
            record = record._replace(text=_END_COMMENT.sub("", record.text))
            rows, size = rows + 1, size + len(record.text)
        head.append(record)
        if rows >= 200 or (rows >= 30 and size > 8000):
            break
    if not rows:
        raise ValueError("the file holds no table")
    if any(record.text.strip("\0").count("\0") > len(record.text) / 4 for record in head[:2]):
        raise ValueError("the file is not UTF-8 text; save it as UTF-8")
    return head


class _Body:
    """The rows of data, without comments and empty rows."""

    def __init__(
        self, text: str, first: Record, separator: str, header: Header, reading: Reading
    ) -> None:
        self.whole, self.first, self.separator, self.width = text, first, separator, header.width
        self.roles = (
            [reading.role_of(name) for name in header.names or ()] if reading.role_of else []
        )
        self.empty_rows = 0  # of bare separators, which pandas writes for a row of NaN
        text = "\n" + text[first.start :].rstrip()
        self.text = _SKIPPED_ROW.sub(self._unless_skipped, text)
        if "#" in self.text:
            self.text = _END_COMMENT.sub("", self.text)

    def row_number(self, position: int) -> int:
        return next(islice(self._rows(), position, None), self.first).row

    def decimal_mark(self, head: list[Record]) -> str:
        rows = [split(record.text, self.separator) for record in head[:40] if not record.is_comment]
        cells = [
            cell for row in rows for column, cell in enumerate(row) if not self._is_label(column)
        ]
        if self.separator != "," and "," in self.text and not any("," in cell for cell in cells):
            cells += [match[0] for match in islice(_NUMBER_WITH_COMMA.finditer(self.text), 200)]
        return decimal_mark(cells, self.separator)

    def parse(self, decimal: str) -> pd.DataFrame:
        try:
            frame = self._read(self.width, decimal)
        except (pd.errors.ParserError, pd.errors.ParserWarning):
            frame = self._read(self._longest_row(), decimal).iloc[:, : self.width]
        self._refuse_short_rows(frame)
        for column, kind in frame.dtypes.items():
            if kind.kind == "O" and not self._is_label(column):
                frame[column] = _numbers_or_words(frame[column], decimal)
        return frame

    def _read(self, width: int, decimal: str) -> pd.DataFrame:
        labels = [column for column in range(width) if self._is_label(column)]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # mended by _numbers_or_words
            warnings.simplefilter("error", pd.errors.ParserWarning)  # a long first row was cut
            return pd.read_csv(
                io.BytesIO(self.text.encode()),
                sep=r"\s+" if self.separator == SPACES else self.separator,
                names=range(width),
                index_col=False,
                skipinitialspace=True,
                decimal=decimal,
                dtype=dict.fromkeys(labels, "category"),
                keep_default_na=False,
                na_values={k: [""] if k in labels else MISSING for k in range(width)},
                float_precision="round_trip" if self.roles else None,
            )

    def _is_label(self, column: Any) -> bool:
        return column < len(self.roles) and self.roles[column] not in NUMBER_ROLES

    def _is_skipped(self, line: str) -> bool:
        """Where the first column holds names, "#1,#2,0,5" may be a row; its reader decides."""
        mark = COMMENT_MARK.match(line)
        if not mark or not self._is_label(0) or line[mark.end() :][:1].isspace():
            return bool(mark or EMPTY.fullmatch(line))
        return len(split(line, self.separator)) != self.width

    def _unless_skipped(self, match: re.Match[str]) -> str:
        line = match[0][1:]
        if EMPTY.fullmatch(line) and self.separator in line.strip(" "):
            self.empty_rows += 1
        return "" if self._is_skipped(line) else match[0]

    def _rows(self) -> Iterator[Record]:
        every = records(self.whole, self.first.start, self.first.row)
        return (record for record in every if not self._is_skipped(record.text))

    def _longest_row(self) -> int:
        """Only empty cells may stand beyond the last column."""
        longest = self.width
        for record in self._rows():
            cells = split(_END_COMMENT.sub("", record.text), self.separator)
            if any(cells[self.width :]):
                raise self._uneven(record.row, len(cells))
            if record.text.count('"') % 2 and re.search(r'(?<![^\s,;|])"[^"]*$', record.text):
                raise ValueError(f"row {record.row} opens a quote that is never closed")
            longest = max(longest, len(cells))
        return longest

    def _refuse_short_rows(self, frame: pd.DataFrame) -> None:
        """pandas fills them up at the end, but the value that is missing may be any."""
        last = next((k for k in reversed(frame.columns) if frame[k].notna().any()), 0)
        if not len(doubtful := np.flatnonzero(frame[last].isna())):
            return
        lines = self.text[1:].split("\n")
        if len(lines) != len(frame):
            lines = [record.text for record in self._rows()]
        for position, line in zip(doubtful.tolist(), (lines[k] for k in doubtful), strict=True):
            count = (
                len(line.split()) if self.separator == SPACES else line.count(self.separator) + 1
            )
            # Editors trim the tabs at the end of a line.
            if count <= last and self.separator != "\t":
                raise self._uneven(self.row_number(position), count)

    def _uneven(self, row: int, count: int) -> ValueError:
        values = "1 value" if count == 1 else f"{count} values"
        return ValueError(f"row {row} has {values}, but the table has {self.width} columns")


def _numbers_or_words(column: pd.Series, decimal: str) -> Any:
    """Numbers that pandas does not know, such as 1 234,5 or −3. Text among them stays text."""
    codes, distinct = pd.factorize(column)
    cells = [tidy(cell) if isinstance(cell, str) else cell for cell in distinct.tolist()]
    values = [number(cell, decimal) if isinstance(cell, str) else cell for cell in cells]
    if None not in values:
        return np.array([*values, np.nan], dtype=float)[codes]
    is_word = np.array([value is None for value in values] + [False])
    if 2 * is_word[codes].sum() > column.count() or not any(
        value == value for value in values if value is not None
    ):
        values = [np.nan if cell in MISSING else cell for cell in cells]
    else:
        values = [
            cell if value is None else value for cell, value in zip(cells, values, strict=True)
        ]
    return np.array([*values, np.nan], dtype=object)[codes]


def _named(frame: pd.DataFrame, header: Header) -> pd.DataFrame:
    """Without the empty columns that stray separators make. Others are named as pandas does."""
    names = header.names or [""] * header.width
    blank = [k for k, name in enumerate(names) if not name and frame[k].isna().all()]
    labels: list[Hashable] = list(range(header.width - len(blank)))
    if header.names:
        kept = [name for k, name in enumerate(names) if k not in blank]
        labels = [name or f"Unnamed: {k}" for k, name in enumerate(kept)]
    return frame.drop(columns=blank).set_axis(labels, axis=1)
