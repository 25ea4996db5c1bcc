"""What every reader is told, and what it gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..wording import listed
from .labels import find_label


class KnownColumns(NamedTuple):
    """Columns with set names. Those in other roles than numbers hold labels, even 007 or NA."""

    role_of: Callable[[str], str | None]
    number_roles: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    sheet: str | None = None
    header: bool | None = None
    decimal: str | None = None
    known: KnownColumns | None = None
    spikes: bool = False
    missing: Sequence[str] = ()  # words that mean no value

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"decimal must be '.' or ',', not {self.decimal!r}")


@dataclass(frozen=True, eq=False)
class Table:
    frame: Any  # a DataFrame, whose columns are numbered if they have no names; or a 3-D array
    row_number: Callable[[int], int] = lambda position: position + 1  # in the file
    notices: tuple[str, ...] = ()
    has_marks: bool = False  # whether a row that starts like a comment was kept


def choose_part(usable: Sequence[str], names: Sequence[str], wanted: str | None, kind: str) -> str:
    """Which sheet or variable to read. A guess among several could be wrong in silence."""
    if wanted is None and len(usable) == 1:
        return usable[0]
    if wanted is None and not usable:
        raise ValueError(f"no {kind} holds a table")
    if wanted is None:
        raise ValueError(f"choose one of {listed(usable)} with --{kind}")
    if (name := find_label(names, wanted)) not in names:
        raise ValueError(f"there is no {kind} {wanted!r}, only {listed(names)}")
    return str(name)
