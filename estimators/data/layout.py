"""What the user says about a table. The rest is found from the table itself."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal

import numpy as np

from estimators.data.labels import Names

DATE_ORDERS = ("dmy", "mdy", "ymd")


@dataclass(frozen=True, kw_only=True)
class Layout:
    """The keywords about reading, which both estimators take.

    Args:
        columns: Use only these signals. The others may still serve as clock or trials.
        drop: Leave these out.
        time: The clock, where it is not found by itself; or False, to take the rows as they stand.
        dates: "dmy", "mdy" or "ymd", where the dates do not show the order of their parts.
        trial: The column that says which trial or subject each row belongs to.
        long: The columns of the signal's name and its value, where each has a row of its own.
        axes: The order of an array's axes, such as ("signal", "time", "trial").
        missing: Numbers and words that mean no value.
        keep_extremes: Take even a number such as -999 for a value, unless `missing` names it.
    """

    columns: Names = None
    drop: Names = None
    time: Names | Literal[False] = None
    dates: str | None = None
    trial: Names = None
    long: Names = None
    axes: str | Sequence[str] | None = None
    missing: Any = None
    keep_extremes: bool = False

    def __post_init__(self) -> None:
        if self.dates not in (None, *DATE_ORDERS):
            raise ValueError(f"dates must be one of {', '.join(DATE_ORDERS)}, not {self.dates!r}")

    @classmethod
    def taken_from(cls, options: dict[str, Any], **more: Any) -> "Layout":
        """Removes its own keywords from `options`."""
        own = [field.name for field in fields(cls) if field.name in options]
        return cls(**{name: options.pop(name) for name in own}, **more)

    @property
    def names_columns(self) -> bool:
        given = (self.columns, self.drop, self.time, self.trial, self.long)
        return any(names is not None and names is not False for names in given)

    @property
    def marks(self) -> tuple[list[float], list[str]]:
        """The numbers and the words of `missing`."""
        single = isinstance(self.missing, str) or not np.iterable(self.missing)
        numbers, words = [], []
        for mark in [self.missing] if single else self.missing:
            try:
                numbers.append(float(mark))
            except (TypeError, ValueError):
                words += [] if mark is None else [str(mark).strip()]
        return numbers, words
