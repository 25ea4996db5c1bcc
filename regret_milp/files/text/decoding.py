"""Bytes as text."""

import io
import re
from typing import NamedTuple

from charset_normalizer import from_bytes

from ..disk import FilePath, is_plain_file, read_bytes

_CONTROLS = re.compile(r"[\x01-\x08\x0e-\x19\x1c-\x1e\x7f]")
_HEAD = 100_000  # characters


class Text(NamedTuple):
    content: str  # with "\n" for every kind of line end
    path: FilePath | None = None  # where it can be read again
    encoding: str = "utf_8"


def decoded(path: FilePath) -> Text:
    # With a sample of one character, the first encoding that fits wins. A table is no prose, and
    # the library's judgement of longer samples takes °C for Chinese.
    encodings = ["utf_8", "utf_16", "cp1252"]
    match = from_bytes(
        read_bytes(path), steps=1, chunk_size=1, cp_isolation=encodings, preemptive_behaviour=False
    ).best()
    text = "" if match is None else str(match)
    if match is None or len(_CONTROLS.findall(text, 0, _HEAD)) > min(len(text), _HEAD) / 200:
        raise ValueError(
            "a binary file of a format that is not read, or text in an unusual encoding; "
            "export it as CSV in UTF-8, or as Parquet, .npy or .mat"
        )
    text = io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)
    encoding = "utf_8_sig" if match.encoding in ("utf_8", "ascii") else match.encoding
    return Text(text, path if is_plain_file(path) else None, encoding)
