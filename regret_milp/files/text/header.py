"""Where a table's names and data begin, under titles, notes and comments."""

import functools
import re
from collections.abc import Iterable, Sequence
from itertools import accumulate, islice, takewhile
from typing import NamedTuple

from ..table import KnownColumns
from .cells import is_missing, is_number
from .rows import SPACES, TextRow, split, usual_width

_UNIT = re.compile(
    r"|-|%|[(\[].*[)\]]|°.?|[kmµμunc]?(s|m|g|V|A|T|W|Hz|Pa|l|L|mol)(/\w+)?|sec|min|h|bpm|mmHg|dB"
    r"|a\.?u\.?|deg ?[CF]?|units?|counts?|[$€£]|USD|EUR"
)
NO_DATA = "the table has no rows of data"


class Header(NamedTuple):
    names: list[str] | None  # one for each column, and "" for a column with none
    width: int
    body: int  # the position of the first row of data among the first rows
    notices: tuple[str, ...] = ()
    labels: frozenset[int] = frozenset()  # the columns to keep as text
    numeric: Sequence[int] = ()  # those of a recording that hold numbers
    missing: Sequence[str] = ()  # the user's own words for no value


def find_header(
    head: Sequence[TextRow], separator: str, expected: bool | None, missing: Sequence[str]
) -> Header:
    """`head` holds the first rows. `expected` is the user's word on whether there is a header."""
    places = [place for place, line in enumerate(head) if not line.is_comment]
    rows = [split(head[place].text, separator) for place in places]
    if missing:
        rows[1:] = [["NaN" if cell in missing else cell for cell in row] for row in rows[1:]]
        if all(cell in missing or is_number(cell) for cell in rows[0]):
            rows[0] = ["NaN" if cell in missing else cell for cell in rows[0]]
    shape = _Shape(rows)
    header = functools.partial(Header, numeric=shape.numeric, missing=missing)
    named, body = shape.locate(expected)
    if body == len(rows):
        raise ValueError(NO_DATA)
    if named is not None:
        names, notices = shape.names(named, body), []
        row = head[places[named]].number
        if all(is_number(name) for name in names[1:]):
            notices.append(f"Took the numbers in row {row} for column names.")
        if body > 1:
            notices.append(
                f"Took the column names from row {row}, "
                f"and the data from row {head[places[body]].number} on."
            )
        return header(names, shape.width, places[body], tuple(notices))

    above = head[places[body] - 1] if places[body] else None
    if above and expected is None:
        comments = takewhile(lambda line: line.is_comment, head[places[body] - 1 :: -1])
        found = [(line, _commented_names(line, separator, shape)) for line in islice(comments, 2)]
        if found := [(line, cells) for line, cells in found if cells]:
            line, names = min(found, key=lambda pair: _count_units(pair[1]))
            notice = f"Took the column names from the comment in row {line.number}."
            return header(names, shape.width, places[body], (notice,))
        count = sum(map(bool, rows[body - 1])) if body else 0
        if separator != SPACES and count > 1 and (2 * count >= shape.width or count > 2):
            raise ValueError(
                f"row {head[places[body - 1]].number} has {count} names, but the rows below have "
                f"{shape.width} values; if it is a title, say --no-header"
            )
    notice = f"Found no column names, and took the data from row {head[places[body]].number} on."
    return header(None, shape.width, places[body], (notice,) if body else ())


def find_known_header(head: Sequence[TextRow], separator: str, known: KnownColumns) -> Header:
    """The header is the row with the most names that have a role, even inside a comment."""
    rows = [split(line.uncommented, separator) for line in head]
    role_of = functools.cache(known.role_of)
    merits = [
        (len(set(map(role_of, row)) - {None}), not line.is_comment)
        for line, row in zip(head, rows, strict=True)
    ]
    named = merits.index(max(merits))
    names, body = rows[named], named + 1
    if body < len(rows) and _is_units_under(names, rows[body], known):
        body += 1
    if body == len(rows):
        raise ValueError(NO_DATA)
    width = usual_width(rows[body:])
    if head[named].text.startswith('"') and width == len(names) + 1 and rows[-1][-1]:
        names = ["", *names]  # R quotes its names, and has none over the row names
    while len(names) > width and not names[-1]:
        names = names[:-1]
    labels = (k for k, name in enumerate(names) if role_of(name) not in (None, *known.number_roles))
    return Header(names, len(names), body, labels=frozenset(labels))


def _is_units_under(names: list[str], row: list[str], known: KnownColumns) -> bool:
    pairs = zip(map(known.role_of, names), row, strict=False)
    cells = [cell for role, cell in pairs if role in known.number_roles]
    return bool(cells) and all(cell != "-" and _UNIT.fullmatch(cell) for cell in cells)


class _Shape:
    """What the later rows show of each column, against which the first rows are judged."""

    def __init__(self, rows: list[list[str]]) -> None:
        self.rows, self.width = rows, usual_width(rows)
        regular = [row for row in rows if len(row) == self.width]
        self.columns = list(zip(*regular[len(regular) // 2 :][-20:], strict=True))
        self.used = [index for index, column in enumerate(self.columns) if any(column)]
        if not self.used:
            raise ValueError(NO_DATA)
        self.numeric = [index for index in self.used if _holds_numbers(self.columns[index])]

    def locate(self, expected: bool | None) -> tuple[int | None, int]:
        """The row of names, if there is one, and the first row of data."""
        rows = self.rows
        if not self.numeric:
            return self._locate_among_words(expected)
        first_data = next((p for p, row in enumerate(rows) if self._is_data(row)), len(rows))
        # A note such as "Rate,250,," passes for data, but does not fill its row.
        full = (p for p, row in enumerate(rows[:-1]) if self._is_full(row) and self._is_data(row))
        first_full = next(full, first_data)
        worded = [place for place in range(first_full) if self._is_worded(rows[place])]
        if worded and expected is not False:
            named = max(worded, key=lambda place: (self._merit(rows[place]), place))
            body = named + 1
            while body < first_full and self._is_under_names(rows[body], body in worded):
                body += 1
            if 0 not in self.numeric and body < len(rows) and self._is_index_name(rows[body]):
                body += 1
            return named, body
        first = next((p for p in range(first_data) if self._is_faulty_data(rows[p])), first_data)
        if expected is None and first < len(rows):
            expected = self._is_numbered_header(rows[first], rows[first + 1 :])
        return (first, first + 1) if expected and first < len(rows) else (None, first)

    def names(self, named: int, body: int) -> list[str]:
        """Names that repeat are joined with the level above or below, as in "Close AAPL"."""
        names = self.as_names(self.rows[named])
        for upper in (named - 1, named) if not self._are_distinct(names) else ():
            if 0 <= upper < body - 1 and self.fits(self.rows[upper]):
                top, bottom = map(self.as_names, self.rows[upper : upper + 2])
                # A merged cell leaves those to its right empty.
                spread: Iterable[str] = accumulate(top, lambda left, cell: cell or left)
                joined = [" ".join(filter(None, pair)) for pair in zip(spread, bottom, strict=True)]
                if self._are_distinct(joined):
                    names = joined
                    break
        if body - 1 > named and self._is_index_name(self.rows[body - 1]):
            names[0] = self.rows[body - 1][0]
        return names

    def _are_distinct(self, names: list[str]) -> bool:
        given = [name for name in names if name]
        return len(set(given)) == len(given)

    def as_names(self, row: list[str]) -> list[str]:
        if len(row) == self.width - 1 and self.used[-1] == self.width - 1:
            return ["", *row]
        return (row + [""] * self.width)[: self.width]

    def fits(self, row: list[str]) -> bool:
        """Whether the row has a cell for each column, or for all but a first one of row names."""
        if len(row) == self.width - 1 and self._starts_with_row_names():
            return True
        return len(row) > self.used[-1] and (len(row) <= self.width or not any(row[self.width :]))

    def _starts_with_row_names(self) -> bool:
        first = self.columns[0]
        if 0 not in self.numeric:
            return len(set(first)) == len(first)
        return all(cell.isdecimal() for cell in first) and _rises_by_one(list(map(int, first)))

    def _locate_among_words(self, expected: bool | None) -> tuple[int | None, int]:
        fitting = (p for p, row in enumerate(self.rows) if self.fits(row) and self._is_filled(row))
        first = next(fitting, 0)
        if expected is None:  # symbols come again, and names do not
            later = {cell for row in self.rows[first + 1 :] for cell in row if cell}
            expected = 2 * sum(cell in later for cell in self.rows[first]) < len(self.used)
        return (first, first + 1) if expected else (None, first)

    def _is_data(self, row: list[str]) -> bool:
        if len(row) != self.width:
            return False
        cells = [row[index] for index in self.numeric if not is_missing(row[index])]
        return bool(cells) and all(map(is_number, cells))

    def _is_faulty_data(self, row: list[str]) -> bool:
        """Rows such as "1.5,oops,2.5" must be reported, and not be passed over as a title."""
        cells = [cell for cell in row if cell]
        return 2 * sum(map(is_number, cells)) > len(cells) or all(map(is_missing, row))

    def _is_full(self, row: list[str]) -> bool:
        return len(row) == self.width and all(row[index] for index in self.used)

    def _is_filled(self, row: list[str]) -> bool:
        filled = sum(map(bool, row))
        return 2 * filled > len(self.used) or (not row[0] and filled == len(self.used) - 1)

    def _is_worded(self, row: list[str]) -> bool:
        if not (self.fits(row) and self._is_filled(row)):
            return False
        dated = _masked(self.columns[0][0]) if 0 not in self.numeric else ""
        if dated.count("0") >= 6 and _masked(row[0]) == dated:
            return False
        cells = [self.as_names(row)[index] for index in self.numeric]
        words = sum(not is_number(cell) and not is_missing(cell) for cell in cells)
        numbers = [cell for cell in cells if is_number(cell)]
        whole = all(cell.isdecimal() for cell in numbers)
        return words > len(numbers) or (words > 0 and words == len(numbers) and whole)

    def _is_under_names(self, row: list[str], worded: bool) -> bool:
        """A row of units, where a dash says that there is none."""
        return self._is_units(row) if worded else set(row) <= {"", "-"}

    def _is_units(self, row: list[str]) -> bool:
        cells = [self.as_names(row)[index] for index in self.numeric]
        repeats = len(set(cells)) < len(cells)
        return repeats or 2 * _count_units(cells) > len(cells)

    def _merit(self, row: list[str]) -> tuple[bool, ...]:
        """Of several worded rows, the names are those without units, holes or numbers."""
        names = self.as_names(row)
        filled = all(names[index] for index in self.used[1:])
        return not self._is_units(row), filled, not any(map(is_number, names))

    def _is_index_name(self, row: list[str]) -> bool:
        """Under names in two levels, as for prices, pandas writes a row such as "Date,,,"."""
        return not any(row[1:]) and _has_digit(self.columns[0][0]) > _has_digit(row[0])

    def _is_numbered_header(self, row: list[str], below: list[list[str]]) -> bool:
        """Whether a row such as 0,1,2,3 or time,101,205 names the columns."""
        if len(row) != self.width and not self.fits(row):
            return False
        row = self.as_names(row)
        numbered = [index for index in self.numeric if is_number(row[index])]
        if len(numbered) < 2 or not all(row[index].isdecimal() for index in numbered):
            return False
        names = [int(row[index]) for index in numbered]
        if len(set(names)) < len(names):
            return False
        strange = [
            _is_strange(row[index], [r[index] for r in below if r[index:]]) for index in numbered
        ]
        over_dates = 0 not in self.numeric and _has_digit(self.columns[0][0]) > _has_digit(row[0])
        worded_first = 0 in self.numeric and not is_number(row[0])
        if _rises_by_one(names) and names[0] <= 1:
            too_long_for_chance = len(names) >= 3 + names[0]
            return too_long_for_chance or any(strange) or over_dates or worded_first
        return over_dates or (all(strange) and (worded_first or len(names) > 2))


def _is_strange(whole_number: str, column: list[str]) -> bool:
    """Whether it stands over fractions, or over a few symbols of which it is none."""
    cells = [cell for cell in column if is_number(cell)]
    if 10 * sum(cell.lstrip("-").isdecimal() for cell in cells) < len(cells):
        return True
    return len(set(cells)) < len(cells) / 5 and whole_number not in cells


def _holds_numbers(column: Sequence[str]) -> bool:
    present = [cell for cell in column if not is_missing(cell)]
    return 2 * sum(map(is_number, present)) > len(present)


def _rises_by_one(values: list[int]) -> bool:
    return values == list(range(values[0], values[0] + len(values)))


def _masked(cell: str) -> str:
    return re.sub(r"\d", "0", cell)


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def _count_units(cells: list[str]) -> int:
    return sum(bool(_UNIT.fullmatch(cell)) for cell in cells)


def _commented_names(comment: TextRow, separator: str, shape: _Shape) -> list[str]:
    """numpy's `savetxt` and gnuplot write the names as the last comment; NOAA adds units."""
    names = split(line := comment.uncommented, separator)
    is_prose = ", " in line and any(" " in name for name in names)
    if len(names) != shape.width or len(set(names)) < len(names) or is_prose:
        return []
    return [] if any(is_number(name) or name.endswith((":", ".")) for name in names) else names
