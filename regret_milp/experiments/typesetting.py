"""Rows of a comparison as text, CSV and LaTeX."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from ..report.text import csv_text, number_text, table_text
from ..wording import label_text

Row = dict[str, Any]

_WORDED = ("instance", "family", "method", "status")
_UNPROVED = "excess over the best tree known, where no optimum is proved"
_LATEX_ESCAPES = str.maketrans(
    {sign: "\\" + sign for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"[": "{[}", "*": "{*}"}  # either would be read as an option of the line break before it
)


def as_text(rows: Sequence[Row]) -> str:
    if not rows:
        return "no runs"
    table = table_text(_cells(rows, label_text, "*"))
    return table + f"\n* {_UNPROVED}" * _any_unproved(rows)


def as_latex(rows: Sequence[Row]) -> str:
    """A `tabular` with the rules of the package booktabs."""
    if not rows:
        return ""
    header, *body = _cells(rows, lambda text: label_text(text).translate(_LATEX_ESCAPES), "$^*$")
    alignment = "".join("l" if name in _WORDED else "r" for name in header)
    note = rf"\multicolumn{{{len(header)}}}{{l}}{{$^*$ {_UNPROVED}}}"
    lines = [
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        " & ".join(header) + r" \\",
        r"\midrule",
        *(" & ".join(cells) + r" \\" for cells in body),
        r"\bottomrule",
        *[note] * _any_unproved(rows),
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def as_csv(rows: Sequence[Row]) -> str:
    """Every column, with all its digits."""
    return csv_text([*(row.keys() for row in rows[:1]), *(row.values() for row in rows)])


def finite(row: Row) -> Row:
    """JSON has no infinity and no NaN."""
    return {k: None if isinstance(v, float) and not math.isfinite(v) else v for k, v in row.items()}


def _cells(rows: Sequence[Row], escape: Callable[[str], str], mark: str) -> list[list[str]]:
    hidden = {"optimum_known", "error", "lower_bound"}
    if len({row.get("seed") for row in rows}) == 1:
        hidden.add("seed")
    columns = [column for column in rows[0] if column not in hidden]

    def cell(row: Row, column: str) -> str:
        unproved = "excess" in column and row[column] is not None and not row["optimum_known"]
        return escape(_shown(column, row[column])) + mark * unproved

    header = [column.replace("_", " ") for column in columns]
    return [header, *([cell(row, column) for column in columns] for row in rows)]


def _shown(column: str, value: Any) -> str:
    if value is None:
        return "-"
    if column.endswith(("excess", "gap")):
        return "inf" if value == math.inf else f"{value:.3%}"
    if column.endswith("seconds"):
        return f"{value:.3f}"
    return number_text(value, 7) if isinstance(value, float) else str(value)


def _any_unproved(rows: Sequence[Row]) -> bool:
    return not all(row.get("optimum_known", True) for row in rows)
