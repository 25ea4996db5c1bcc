"""A table's rows of data as a DataFrame: pandas, and the checks that it leaves out."""

import re
import warnings
from itertools import compress, zip_longest
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..labels import tidy
from .body import Body
from .cells import MISSING, decimal_mark, is_number, number
from .header import NO_DATA
from .rows import END_COMMENT, SPACES, split

# From 3.1 on, pandas reads every float to the last bit unasked, and warns of this option.
_PANDAS = tuple(map(int, pd.__version__.split(".")[:2]))
_EXACT_FLOATS = {"float_precision": "round_trip"} if _PANDAS < (3, 1) else {}
_NUMBER_WITH_COMMA = re.compile(r"(?<![\d.])(?>[\d.]+),\d[\d.,]*")


def parse(body: Body, decimal: str | None) -> pd.DataFrame:
    """With numbered columns."""
    width, labels = body.header.width, body.header.labels
    decimal = decimal or _find_decimal_mark(body)
    try:
        frame = _read(body, width, decimal)
    except (pd.errors.ParserError, pd.errors.ParserWarning):
        frame = _read(body, _longest_row(body), decimal)
    # Asking for text at once would take twice as long, and is rarely needed.
    if _lost_spelling(body, frame):
        frame = _read(body, frame.shape[1], decimal, dtype=dict.fromkeys(labels, str))
    frame = frame.iloc[:, :width]
    if frame.empty:
        raise ValueError(NO_DATA)
    _refuse_short_rows(body, frame)
    for column, kind in frame.dtypes.items():
        if kind.kind == "O" and column not in labels and not _is_text(frame[column]):
            frame[column] = _numbers_or_words(frame[column], decimal)
    return frame


def _first_cells(body: Body, rows: int) -> list[tuple[str, ...]]:
    """Column by column."""
    cells = [split(row.text, body.separator) for row in body.head[:rows] if not row.is_comment]
    return list(zip_longest(*cells, fillvalue=""))


def _find_decimal_mark(body: Body) -> str:
    columns = [v for k, v in enumerate(_first_cells(body, 20)) if k not in body.header.labels]
    if body.separator != "," and not any("," in cell for cells in columns for cell in cells):
        # The first rows may be whole numbers by chance.
        piece = next((piece for piece in body.pieces() if "," in piece), "")
        columns.append(tuple(_NUMBER_WITH_COMMA.findall(piece)[:200]))
    return decimal_mark(columns, body.separator)


def _read(body: Body, width: int, decimal: str, **options: Any) -> pd.DataFrame:
    labels = body.header.labels
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # mended by _numbers_or_words
        warnings.simplefilter("error", pd.errors.ParserWarning)  # a long first row was cut
        return pd.read_csv(
            **body.source(),
            sep=r"\s+" if body.separator == SPACES else body.separator,
            names=range(width),
            index_col=False,
            skipinitialspace=True,
            decimal=decimal,
            keep_default_na=False,
            na_values={
                k: [""] if k in labels else [*MISSING, *body.header.missing] for k in range(width)
            },
            **_EXACT_FLOATS,
            **options,
        )


def _lost_spelling(body: Body, frame: pd.DataFrame) -> bool:
    """Whether labels such as 1.10, 007 or TRUE may have been taken for values."""
    labels = body.header.labels
    if all(pd.api.types.is_string_dtype(frame[column]) for column in labels):
        return False
    columns = [cells for k, cells in enumerate(_first_cells(body, 120)) if k in labels]
    padded = any(re.match(r"\+|-?0\d", cell) for cells in columns for cell in cells)
    return padded or any(frame[column].dtype.kind != "i" for column in labels)


def _longest_row(body: Body) -> int:
    """Only empty cells may stand beyond the last column."""
    longest = body.header.width
    for line in body.rows():
        cells = split(END_COMMENT.sub("", line.text), body.separator)
        if any(cells[body.header.width :]):
            raise _uneven(body, line.number, len(cells))
        if line.text.count('"') % 2 and re.search(r'(?<![^\s,;|])"[^"]*$', line.text):
            raise ValueError(f"row {line.number} opens a quote that is never closed")
        longest = max(longest, len(cells))
    return longest


def _refuse_short_rows(body: Body, frame: pd.DataFrame) -> None:
    """pandas fills them up at the end, but the value that is missing may be any."""
    last = next((k for k in reversed(frame.columns) if frame[k].notna().any()), 0)
    doubtful = frame[last].isna().to_numpy()
    if not doubtful.any() or body.separator == "\t":  # editors trim the tabs that end a line
        return
    for position, line in compress(enumerate(body.lines()), doubtful):
        count = len(line.split(None if body.separator == SPACES else body.separator))
        if count <= last:
            raise _uneven(body, body.row_number(position), count)


def _uneven(body: Body, row: int, count: int) -> ValueError:
    values = "1 value" if count == 1 else f"{count} values"
    return ValueError(f"row {row} has {values}, but the table has {body.header.width} columns")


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
