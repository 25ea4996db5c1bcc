"""Delimited text as a DataFrame: the first rows settle the layout, and pandas reads the rest."""

import io
import os
import re
import warnings
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, compress, islice
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .cells import MISSING, decimal_mark, is_number, number
from .disk import FilePath, is_plain_file
from .header import NO_DATA, Header, KnownColumns, find_header, find_known_header
from .labels import tidy
from .records import COMMENT_MARK, EMPTY, SPACES, Record, find_separator, records, split

PIECE = 200_000  # characters: a little less than pandas asks for at a time
# From 3.1 on, pandas reads every float to the last bit unasked, and warns of this option.
_PANDAS = tuple(map(int, pd.__version__.split(".")[:2]))
_EXACT_FLOATS = {"float_precision": "round_trip"} if _PANDAS < (3, 1) else {}
_SKIPPED_ROW = re.compile(
    rf"\n(?=[\s,;\0\x1a\"#%/`])(?:{COMMENT_MARK.pattern}.*|{EMPTY.pattern})(?=\n|\Z)"
)
_END_COMMENT = re.compile(r"(?<=\d)[ \t]+# .*")
_NUMBER_WITH_COMMA = re.compile(r"(?<![\d.])[\d.]++,\d[\d.,]*")
_TOTAL_ROW = re.compile(r'\n *"?((?:grand )?totals?|sum|mean|average):?"?[\s,;|]', re.IGNORECASE)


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
    if reading.known:
        header = find_known_header(head, separator, reading.known)
    else:
        header = find_header(head, separator, reading.header)
    body = _Body(text, head, separator, header, reading)
    frame = body.parse(reading.decimal or body.decimal_mark(), path)
    notices = (*header.notices, *body.notices)
    return Table(_named(frame, header), body.row_number, notices, body.has_marks)


def _head(text: str) -> list[Record]:
    """Enough rows to get past any title and notes."""
    head: list[Record] = []
    rows = size = 0
    for record in records(text):
        if not record.is_comment:
            record = record._replace(text=_END_COMMENT.sub("", record.text))
            rows, size = rows + 1, size + len(record.text)
        head.append(record)
        if rows >= 120 or (rows >= 40 and size > 2500):
            break
    if not rows:
        raise ValueError("the file holds no table")
    if any(record.text.strip("\0").count("\0") > len(record.text) / 4 for record in head[:2]):
        raise ValueError("the file is not UTF-8 text; save it as UTF-8")
    return head


class _Body:
    """The rows of data, without comments and empty rows."""

    def __init__(
        self, text: str, head: list[Record], separator: str, header: Header, reading: Reading
    ) -> None:
        self.text, self.head = text, head[header.body :]
        self.separator, self.width = separator, header.width
        self.known = reading.known
        self.labels = header.labels
        self.notices: list[str] = []
        self.has_marks = False
        self.spans = self._spans_of_data()

    def row_number(self, position: int) -> int:
        return next(islice(self._rows(), position, None), self.head[0]).row

    def decimal_mark(self) -> str:
        rows = [split(row.text, self.separator) for row in self.head[:20] if not row.is_comment]
        cells = [cell for row in rows for k, cell in enumerate(row) if k not in self.labels]
        if self.separator != "," and not any("," in cell for cell in cells):
            # The first rows may be whole numbers by chance.
            pieces = (piece for piece in self._pieces() if "," in piece)
            cells += _NUMBER_WITH_COMMA.findall(next(pieces, ""))[:200]
        return decimal_mark(cells, self.separator)

    def parse(self, decimal: str, path: FilePath | None) -> pd.DataFrame:
        width = self.width
        try:
            frame = self._read(path, width, decimal)
        except (pd.errors.ParserError, pd.errors.ParserWarning):
            frame = self._read(path, width := self._longest_row(), decimal)
        # Asking for text at once would take twice as long, and is rarely needed.
        if self._lost_spelling(frame):
            frame = self._read(path, width, decimal, dtype=dict.fromkeys(self.labels, str))
        frame = frame.iloc[:, : self.width]
        if frame.empty:
            raise ValueError(NO_DATA)
        self._refuse_short_rows(frame)
        for column, kind in frame.dtypes.items():
            if kind.kind == "O" and column not in self.labels and not _is_text(frame[column]):
                frame[column] = _numbers_or_words(frame[column], decimal)
        return frame

    def _spans_of_data(self) -> list[tuple[int, int]]:
        text, start = self.text, self.head[0].start
        spans, bare = [], 0
        for match in _SKIPPED_ROW.finditer(text, max(start - 1, 0)):
            if self._is_skipped(line := match[0][1:]):
                spans.append((start, match.start()))
                start = match.end()
                bare += self.separator in line.strip(" ") and not COMMENT_MARK.match(line)
            else:
                self.has_marks = True
        if bare:  # pandas writes a row of NaN like that too
            self.notices.append(f"Passed over {bare} empty row(s); to leave a gap, write NaN.")
        spans = [span for span in [*spans, (start, len(text))] if span[1] - span[0] > 1]
        while spans and not self.known and (total := self._total_row(*spans[-1])):
            spans[-1] = spans[-1][0], total.start()
            self.notices.append(f"Left out the row {total[1]!r} under the data.")
        return spans

    def _total_row(self, start: int, stop: int) -> re.Match[str] | None:
        """A last row such as "Total,310,2045", unless that word is a symbol in other rows."""
        total = _TOTAL_ROW.match(
            self.text, max(self.text.rfind("\n", start, stop - 1), start), stop
        )
        return (
            total
            if total and self.text.find(total[1], self.head[0].start, total.start()) < 0
            else None
        )

    def _pieces(self) -> Iterator[str]:
        """The data in runs of whole lines, so that a large file is never copied in full."""
        for start, stop in self.spans:
            while start < stop:
                end = self.text.find("\n", start + PIECE, stop)
                piece = self.text[start : (start := stop if end < 0 else end)]
                yield _END_COMMENT.sub("", piece) if "#" in piece else piece

    def _source(self, path: FilePath | None) -> dict[str, Any]:
        """A large file with nothing to take out goes by name: pandas then uses several cores."""
        first = self.head[0]
        whole = self.spans == [(first.start, len(self.text))] and "#" not in self.text
        if path and whole and first.row <= 2 and len(self.text) > PIECE and is_plain_file(path):
            file = {"encoding": "utf-8-sig", "compression": None, "skiprows": first.row - 1}
            return {"filepath_or_buffer": os.path.abspath(path), **file}
        return {"filepath_or_buffer": _Stream(self._pieces())}

    def _read(
        self, path: FilePath | None, width: int, decimal: str, **options: Any
    ) -> pd.DataFrame:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # mended by _numbers_or_words
            warnings.simplefilter("error", pd.errors.ParserWarning)  # a long first row was cut
            return pd.read_csv(
                **self._source(path),
                sep=r"\s+" if self.separator == SPACES else self.separator,
                names=range(width),
                index_col=False,
                skipinitialspace=True,
                decimal=decimal,
                low_memory=not self.labels,  # which would guess each stretch's type anew
                keep_default_na=False,
                na_values={k: [""] if k in self.labels else MISSING for k in range(width)},
                **(_EXACT_FLOATS if self.known else {}),
                **options,
            )

    def _lost_spelling(self, frame: pd.DataFrame) -> bool:
        """Whether labels such as 1.10, 007 or TRUE may have been taken for values."""
        if not self.labels or all(pd.api.types.is_string_dtype(frame[k]) for k in self.labels):
            return False
        rows = (split(record.text, self.separator) for record in self.head)
        cells = (cell for row in rows for k, cell in enumerate(row) if k in self.labels)
        padded = any(re.match(r"\+|-?0\d", cell) for cell in cells)
        return padded or any(frame[column].dtype.kind != "i" for column in self.labels)

    def _is_skipped(self, line: str) -> bool:
        """Where the first column holds names, "#1,#2,0,5" may be a row; its reader decides."""
        mark = COMMENT_MARK.match(line)
        if not mark or 0 not in self.labels or line[mark.end() :][:1].isspace():
            return bool(mark or EMPTY.fullmatch(line))
        return len(split(line, self.separator)) != self.width

    def _rows(self) -> Iterator[Record]:
        every = records(self.text, self.head[0].start, self.head[0].row)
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
        doubtful = frame[last].isna().to_numpy()
        if not doubtful.any() or self.separator == "\t":  # editors trim the tabs that end a line
            return
        lines: Iterable[str] = (record.text for record in self._rows())
        if '"' not in self.text:
            lines = filter(None, chain.from_iterable(piece.split("\n") for piece in self._pieces()))
        for position, line in compress(enumerate(lines), doubtful):
            count = len(line.split(None if self.separator == SPACES else self.separator))
            if count <= last:
                raise self._uneven(self.row_number(position), count)

    def _uneven(self, row: int, count: int) -> ValueError:
        values = "1 value" if count == 1 else f"{count} values"
        return ValueError(f"row {row} has {values}, but the table has {self.width} columns")


class _Stream(io.TextIOBase):
    """Pieces of text as the file that pandas wants."""

    def __init__(self, pieces: Iterator[str]) -> None:
        self.pieces, self.rest = pieces, ""

    def read(self, size: int | None = -1) -> str:
        if size is None or size < 0:
            self.rest += "".join(self.pieces)
            size = len(self.rest)
        text = self.rest or next(self.pieces, "")
        self.rest = text[size:]
        return text[:size]


def _is_text(column: pd.Series) -> bool:
    """Dates and remarks, which are many and need no look one by one."""
    first = set(column.iloc[:64].dropna().astype(str))
    return len(first) > 32 and not any(map(is_number, first))


def _numbers_or_words(column: pd.Series, decimal: str) -> NDArray[Any]:
    """Reads the numbers that pandas does not know, such as 1 234,5 or −3. Other text stays."""
    codes, distinct = pd.factorize(column)
    cells = [tidy(cell) if isinstance(cell, str) else cell for cell in distinct.tolist()]
    values = [number(cell, decimal) if isinstance(cell, str) else cell for cell in cells]
    if None not in values:
        return np.array([*values, np.nan], dtype=float)[codes]
    if any(value is not None and not np.isnan(value) for value in values):
        cells = [
            cell if value is None else value for cell, value in zip(cells, values, strict=True)
        ]
    return np.array([np.nan if cell in MISSING else cell for cell in [*cells, ""]], object)[codes]


def _named(frame: pd.DataFrame, header: Header) -> pd.DataFrame:
    """Without the empty columns that stray separators make. Others are named as pandas does."""
    names = header.names or [""] * header.width
    blank = [k for k, name in enumerate(names) if not name and frame[k].isna().all()]
    labels: list[Hashable] = list(range(header.width - len(blank)))
    if header.names:
        kept = [name for k, name in enumerate(names) if k not in blank]
        labels = [name or f"Unnamed: {k}" for k, name in enumerate(kept)]
    return frame.drop(columns=blank).set_axis(labels, axis=1)
