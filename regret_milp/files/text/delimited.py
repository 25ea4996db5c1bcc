"""Delimited text as a table: the first rows settle the layout, and pandas reads the rest."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

import pandas as pd

from ..disk import FilePath
from .body import Body
from .header import Header, KnownColumns, find_header, find_known_header
from .parsing import parse
from .records import END_COMMENT, Record, find_separator, records, split

MOST_COLUMNS = 10_000


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What the reader is told. It works out the rest."""

    sheet: str | None = None
    header: bool | None = None
    decimal: str | None = None
    known: KnownColumns | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"decimal must be '.' or ',', not {self.decimal!r}")


@dataclass(frozen=True, eq=False)
class Table:
    frame: pd.DataFrame  # without names, the columns are numbered from 0
    row_number: Callable[[int], int] = lambda position: position + 1  # in the file
    notices: tuple[str, ...] = ()
    has_marks: bool = False  # whether a row that starts like a comment was kept


def parse_table(
    text: str, reading: Reading, *, separator: str | None = None, path: FilePath | None = None
) -> Table:
    """`path` is the file that `text` came from, if any."""
    head = _head(text)
    lines = [record.text for record in head if not record.is_comment]
    separator = separator or find_separator(lines)
    if (width := len(split(lines[-1], separator))) > MOST_COLUMNS:
        raise ValueError(
            f"the table has {width:,} columns, and the limit is {MOST_COLUMNS:,}; if it is "
            "transposed, turn it so that each row is a time or a sample"
        )
    if reading.known:
        header = find_known_header(head, separator, reading.known)
    else:
        header = find_header(head, separator, reading.header)
    body = Body(text, path, head, separator, header)
    frame = parse(body, reading.decimal)
    notices = (*header.notices, *body.notices)
    return Table(_named(frame, header), body.row_number, notices, body.has_marks)


def _head(text: str) -> list[Record]:
    """Enough rows to get past any title and notes."""
    head: list[Record] = []
    rows = size = 0
    for record in records(text):
        if not record.is_comment:
            record = record._replace(text=END_COMMENT.sub("", record.text))
            rows, size = rows + 1, size + len(record.text)
        head.append(record)
        if rows >= 120 or (rows >= 40 and size > 2500):
            break
    if not rows:
        raise ValueError("the file holds no table")
    if any(record.text.strip("\0").count("\0") > len(record.text) / 4 for record in head[:2]):
        raise ValueError("the file is not UTF-8 text; save it as UTF-8")
    return head


def _named(frame: pd.DataFrame, header: Header) -> pd.DataFrame:
    """Without the empty columns that stray separators make. Others are named as pandas does."""
    names = header.names or [""] * header.width
    blank = [k for k, name in enumerate(names) if not name and frame[k].isna().all()]
    labels: list[Hashable] = list(range(header.width - len(blank)))
    if header.names:
        kept = [name for k, name in enumerate(names) if k not in blank]
        labels = [name or f"Unnamed: {k}" for k, name in enumerate(kept)]
    return frame.drop(columns=blank).set_axis(labels, axis=1)
