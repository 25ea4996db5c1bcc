"""Users' labels, as they appear in messages."""

from collections.abc import Callable, Iterable
from typing import Any


def listed(items: Iterable[Any], most: int = 12, *, show: Callable[[Any], str] = repr) -> str:
    """The first few, and how many others there are.

    >>> listed("abcde", most=2)
    "'a', 'b' and 3 more"
    """
    items = list(items)
    others = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(show, items[:most])) + others


def label_text(label: object) -> str:
    """Line breaks and terminal escapes in a label are shown, not obeyed."""
    text = str(label)
    return text if text.isprintable() and text else repr(text)
