"""Labels of nodes and columns, as people type them."""

import unicodedata
from collections.abc import Hashable, Sequence


def find_label(labels: Sequence[Hashable], typed: Hashable) -> Hashable:
    """The label that `typed` stands for, such as 0 for "0", or else `typed` itself."""
    if typed is None or typed in labels:
        return typed
    for spelling in (_plain, _loose):
        found = [label for label in labels if spelling(label) == spelling(typed)]
        if len(found) == 1:
            return found[0]
    return typed


def tidy(text: str) -> str:
    """Without the differences that nobody can see: outer spaces, and how accents are stored."""
    text = text if text.isascii() else unicodedata.normalize("NFC", text)
    return text.strip(" \t\n\0\xa0\u200b\ufeff")


def _plain(label: Hashable) -> str:
    return tidy(str(label))


def _loose(label: Hashable) -> str:
    """The same for ("a", 1), `["a", 1]` and `A,1`."""
    return _plain(label).casefold().translate(str.maketrans("", "", "()[]'\" "))
