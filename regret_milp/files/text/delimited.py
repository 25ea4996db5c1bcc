"""Delimited text as a table: the first rows settle the layout, and pandas reads the rest."""

from collections.abc import Hashable

import pandas as pd

from ..disk import FilePath
from ..table import ReadOptions, Table
from .body import Body
from .decoding import Text, decoded
from .header import Header, find_header, find_known_header
from .parsing import parse
from .rows import END_COMMENT, TextRow, find_separator, split, text_rows

MOST_COLUMNS = 10_000


def read_delimited(path: FilePath, options: ReadOptions) -> list[Table]:
    return [parse_table(decoded(path), options)]


def parse_table(text: Text, options: ReadOptions, *, separator: str | None = None) -> Table:
    head = _head(text.content)
    lines = [line.text for line in head if not line.is_comment]
    separator = separator or find_separator(lines)
    if (width := len(split(lines[-1], separator))) > MOST_COLUMNS:
        raise ValueError(
            f"the table has {width:,} columns, and the limit is {MOST_COLUMNS:,}; if it is "
            "transposed, turn it so that each row is a time or a sample"
        )
    if options.known:
        header = find_known_header(head, separator, options.known)
    else:
        header = find_header(head, separator, options.header, options.missing)
    body = Body(text, head, separator, header)
    frame = parse(body, options.decimal)
    notices = (*header.notices, *body.notices)
    return Table(_named(frame, header), body.row_number, notices, body.has_marks)


def _head(text: str) -> list[TextRow]:
    """Enough rows to get past any title and notes."""
    head: list[TextRow] = []
    rows = size = 0
    for line in text_rows(text):
        if not line.is_comment:
            line = line._replace(text=END_COMMENT.sub("", line.text))
            rows, size = rows + 1, size + len(line.text)
        head.append(line)
        if rows >= 120 or (rows >= 40 and size > 2500):
            break
    if not rows:
        raise ValueError("the file holds no table")
    if any(line.text.strip("\0").count("\0") > len(line.text) / 4 for line in head[:2]):
        raise ValueError("a binary file, or UTF-16 with no byte-order mark; save it as UTF-8 text")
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
