"""What the text in one cell means: a number, a missing value or a word."""

import math
import re
import unicodedata
from collections.abc import Sequence

from ..labels import tidy

MISSING = ("", "NaN", "nan", "NAN", "-nan", "NA", "na", "N/A", "n/a", "<NA>", "NaT", "#N/A", "?")
SPREADSHEET_ERROR = r"#(?:N/A|NA|NV|DIV/0!|VALUE!|NUM!|REF!|NAME\?|NULL!)"
# These are words like any other in a column of words: "none", "mild", "severe".
_MISSING_NUMBER = re.compile(rf"(?i)none|null|missing|n/?a|nan|[-.–—]+|{SPREADSHEET_ERROR}")
_DEBIT = re.compile(r"\((\d[\d.,]*)\)|(\d[\d.,]*)-")
_UNIT_SIGN = re.compile(r" ?[$€£¥₹] ?|(?<=\d) ?%$")


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+"
    digits = rf"(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+"
    return re.compile(rf"[-+]?(?:(?:{digits})(?:[ed][-+]?\d+)?|inf|infinity)", re.I | re.A)


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}


def number(cell: str, decimal: str) -> float | None:
    """NaN for a missing value, and None for a word."""
    cell = _plain(cell)
    if _NUMBER[decimal].fullmatch(cell):
        digits = re.sub(r"[ '’,]" if decimal == "." else r"[ '’.]", "", cell)
        return float(digits.replace(",", ".").lower().replace("d", "e"))
    return math.nan if is_missing(cell) else None


def is_number(cell: str) -> bool:
    """With either decimal mark."""
    cell = _plain(cell)
    return bool(_NUMBER["."].fullmatch(cell) or _NUMBER[","].fullmatch(cell))


def is_missing(cell: str) -> bool:
    return cell in MISSING or bool(_MISSING_NUMBER.fullmatch(cell))


def decimal_mark(columns: Sequence[Sequence[str]], separator: str) -> str:
    """The mark under which most cells are numbers. "1,234" is one under both."""
    lead, doubtful = 0, []
    for column in columns:
        cells = list(map(_plain, column))
        for cell in cells:
            point, comma = (bool(_NUMBER[mark].fullmatch(cell)) for mark in ".,")
            lead += comma - point
            if point and comma and _is_doubtful(cell, cells, separator):
                doubtful.append(cell)
    if lead or not doubtful:
        return "," if lead > 0 else "."
    if separator == ";" and any("," in cell for cell in doubtful):
        return ","
    raise ValueError(
        f"the mark in {doubtful[0]!r} may set off decimals or thousands; "
        "name the decimal mark with --decimal , or --decimal ."
    )


def _is_doubtful(cell: str, column: list[str], separator: str) -> bool:
    """A point is taken for a decimal point, unless as in a European 1.200 under 950."""
    if "." in cell and separator == ";":
        return any(re.fullmatch(r"-?\d{2,3}", other) for other in column)
    return "," in cell


def _plain(cell: str) -> str:
    """Without a sign of money or of percent: -$1.20, 1,20 € and 0.7%. (1.20) is a debit."""
    if cell.isascii():
        cell = cell.strip(" \t\n\0")
    else:
        cell = unicodedata.normalize("NFKC", tidy(cell)).replace("\N{MINUS SIGN}", "-")
    bare, signs = _UNIT_SIGN.subn("", cell)
    if signs > 1 or not bare:
        return cell
    debit = _DEBIT.fullmatch(bare)
    # A plain (1) numbers a column or a note.
    return (
        f"-{debit[1] or debit[2]}"
        if debit and (signs or not bare.strip("()-").isdecimal())
        else bare
    )
