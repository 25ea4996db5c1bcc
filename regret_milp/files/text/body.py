"""A table's rows of data, without the comments, empty rows and totals among and under them."""

import io
import os
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from .cells import is_missing, is_number
from .decoding import Text
from .header import Header
from .rows import COMMENT_MARK, EMPTY, END_COMMENT, TextRow, split, text_rows

PIECE = 200_000  # characters: a little less than pandas asks for at a time
_SKIPPED_ROW = re.compile(
    rf"\n(?=[\s,;\0\x1a\"#%/`])(?:{COMMENT_MARK.pattern}.*|{EMPTY.pattern})(?=\n|\Z)"
)
_TOTAL_ROW = re.compile(r'\n *"?((?:grand )?totals?|sum|mean|average):?"?[\s,;|]', re.IGNORECASE)


class Body:
    """Holds spans of the text, so that a large file is never copied in full."""

    def __init__(self, file: Text, head: list[TextRow], separator: str, header: Header) -> None:
        self.file, self.text, self.separator, self.header = file, file.content, separator, header
        self.head = head[header.body :]
        self.notices: list[str] = []
        self.has_marks = False
        self.spans = self._spans_of_data()
        if header.names and header.numeric and header.body:
            self._refuse_repeated(head[header.body - 1])
        if not header.labels:  # a node may well be called "total"
            self._leave_out_totals()

    def rows(self) -> Iterator[TextRow]:
        """With their numbers in the file. Slow, and so for messages."""
        every = text_rows(self.text, self.head[0].start, self.head[0].number)
        return (line for line in every if not self._is_skipped(line.text))

    def row_number(self, position: int) -> int:
        return next(islice(self.rows(), position, None), self.head[0]).number

    def lines(self) -> Iterator[str]:
        if '"' in self.text:  # a cell may hold a line break
            return (line.text for line in self.rows())
        return filter(None, chain.from_iterable(piece.split("\n") for piece in self.pieces()))

    def pieces(self) -> Iterator[str]:
        """Runs of whole lines."""
        for start, stop in self.spans:
            while start < stop:
                end = self.text.find("\n", start + PIECE, stop)
                end = stop if end < 0 else end
                piece, start = self.text[start:end], end
                yield END_COMMENT.sub("", piece) if "#" in piece else piece

    def source(self) -> dict[str, Any]:
        """For `read_csv`. A large clean file goes by name, since pandas then uses several cores."""
        first, text = self.head[0], self.text
        clean = self.spans == [(first.start, len(text))] and first.number <= 2 and "#" not in text
        if self.file.path and clean and len(text) > PIECE:
            file = {
                "encoding": self.file.encoding,
                "compression": None,
                "skiprows": first.number - 1,
            }
            return {"filepath_or_buffer": os.path.abspath(self.file.path), **file}
        return {"filepath_or_buffer": _Stream(self.pieces())}

    def _is_skipped(self, line: str) -> bool:
        """Where the first column holds names, "#1,#2,0,5" may be a row; its reader decides."""
        mark = COMMENT_MARK.match(line)
        if not mark or 0 not in self.header.labels or line[mark.end() :][:1].isspace():
            return bool(mark or EMPTY.fullmatch(line))
        return len(split(line, self.separator)) != self.header.width

    def _spans_of_data(self) -> list[tuple[int, int]]:
        start, spans, bare, end = self.head[0].start, [], 0, len(self.text)
        for match in _SKIPPED_ROW.finditer(self.text, max(start - 1, 0)):
            if self._is_skipped(line := match[0][1:]):
                spans.append((start, match.start()))
                start = match.end()
                if EMPTY.fullmatch(line) and self._table_ends(start):
                    end = start
                    break
                bare += self.separator in line.strip(" ") and not COMMENT_MARK.match(line)
            else:
                self.has_marks = True
        if bare:  # pandas writes a row of NaN like that too
            self.notices.append(f"Passed over {bare} empty row(s); to leave a gap, write NaN.")
        return [span for span in [*spans, (start, end)] if span[1] - span[0] > 1]

    def _table_ends(self, place: int) -> bool:
        """Whether words follow this empty row. They are a footer, unless a table follows them."""
        below = (row for row in text_rows(self.text, place) if not row.is_comment)
        if not (self.header.numeric and (first := next(below, None)) and self._is_prose(first)):
            return False
        row = self.text.count("\n", 0, first.start) + 1
        if sum(not self._is_prose(later) for later in islice(below, 200)) > 1:
            raise _second_table(row)
        self.notices.append(f"Left out the text under the data, from row {row} on.")
        return True

    def _is_prose(self, row: TextRow) -> bool:
        cells = split(row.text, self.separator)
        words = [not (is_number(c) or is_missing(c) or c in self.header.missing) for c in cells]
        if len(cells) != self.header.width:
            return 2 * sum(words) > sum(map(bool, cells))
        filled = [words[column] for column in self.header.numeric if cells[column]]
        return any(words) and 2 * sum(filled) >= len(filled)

    def _refuse_repeated(self, names: TextRow) -> None:
        """As where files were joined end to end."""
        again = self.text.find(f"\n{names.text}\n", self.head[0].start)
        if again > 0 and self._is_prose(names) and not names.is_comment:
            raise _second_table(self.text.count("\n", 0, again) + 2)

    def _leave_out_totals(self) -> None:
        """Last rows such as "Total,310,2045", unless that word is a symbol in other rows."""
        while self.spans:
            start, stop = self.spans[-1]
            last = max(self.text.rfind("\n", start, stop - 1), start)
            total = _TOTAL_ROW.match(self.text, last, stop)
            if not total or self.text.find(total[1], self.head[0].start, last) >= 0:
                return
            self.spans[-1:] = [(start, last)] if last > start else []
            self.notices.append(f"Left out the row {total[1]!r} under the data.")


def _second_table(row: int) -> ValueError:
    return ValueError(
        f"a second table begins in row {row}; save each table as a file of its own. "
        "Several files are read as trials"
    )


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
