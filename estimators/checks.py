"""Errors in the data, checks of options, and the wording that their messages share."""

import math
import shlex
from collections.abc import Hashable, Iterable
from numbers import Real
from typing import Any, SupportsInt


class DataError(ValueError):
    """A fault in one column. `row` counts from 0 through all trials, as they were handed over."""

    def __init__(
        self, reason: str, column: Hashable = None, row: SupportsInt | None = None, advice: str = ""
    ) -> None:
        super().__init__(reason, column, row, advice)
        self.reason, self.column, self.advice = reason, column, advice
        self.row = None if row is None else int(row)

    def describe(self, row_number: int) -> str:
        """The message, with the row called by this number."""
        subject = "" if self.column is None else f"column {self.column!r} "
        place = "" if self.row is None else f" in row {row_number}"
        return subject + self.reason + place + self.advice

    def __str__(self) -> str:
        return self.describe((self.row or 0) + 1)


def no_signal(label: Hashable, reason: str) -> DataError:
    return DataError(reason, label, advice=f"; leave it out (--drop {as_typed(label)})")


def as_typed(label: Hashable) -> str:
    """For advice on an option: safe to paste into a shell, and to print in a terminal."""
    return shlex.quote(text) if (text := str(label)).isprintable() else repr(text)


def listed(labels: Iterable[Hashable], most: int = 8) -> str:
    """Labels for a message, with a long list cut short."""
    names = [repr(label) for label in labels]
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def whole_number(name: str, value: Any, least: int) -> int:
    number = isinstance(value, Real) and not isinstance(value, bool)
    if not (number and value % 1 == 0 and value >= least):
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)


def check_positive(name: str, value: Any) -> None:
    if not (isinstance(value, Real) and 0 < float(value) < math.inf):
        raise ValueError(f"{name} must be a positive number, not {value!r}")


def check_share(name: str, value: Any, example: float = 0.95) -> None:
    if not (isinstance(value, Real) and 0 < float(value) < 1):
        raise ValueError(f"{name} must lie between 0 and 1, such as {example}, not {value!r}")
