"""Standard output and error, which may be closed, full, or a pipe that nobody reads."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, suppress
from typing import Any, TextIO, cast


@contextmanager
def steady_streams() -> Iterator[None]:
    """No stream costs a result: what is closed takes text all the same, and notices never fail."""
    for name in ("stdin", "stdout", "stderr"):  # in order, so that each takes its own descriptor
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "r+", encoding="utf-8"))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # nor may a label that it cannot spell
    try:
        with redirect_stderr(cast(TextIO, _Forgiving(sys.stderr))):
            yield
    finally:
        _Forgiving(sys.stdout).flush()  # or Python would complain again on its way out


class _Forgiving:
    """After a failure, the stream's text goes nowhere."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        with suppress(OSError):
            self._stream.write(text)
        self.flush()
        return len(text)

    def flush(self) -> None:
        try:
            self._stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
