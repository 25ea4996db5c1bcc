"""The file that a sweep adds each result to, and resumes from: one JSON object a line."""

import json
import os
import sys
from dataclasses import fields
from pathlib import Path
from typing import IO, Any

from .outcome import Outcome

_LINE_START = b'{"key": "'
_FIELDS = [field.name for field in fields(Outcome)]
_NEWER = {"root_bound"}  # which an older journal lacks


class Journal:
    """`records` holds the results so far, by key. Only one sweep at a time may have it open."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = Path(path)
        self._file = self._path.open("a+b")
        try:
            _lock(self._file, self._path)
            self.records = self._read()
        except BaseException:
            self.close()
            raise

    def add(self, key: str, outcome: Outcome) -> None:
        self._file.write(json.dumps({"key": key} | vars(outcome), default=str).encode() + b"\n")
        self._file.flush()
        os.fsync(self._file.fileno())

    def close(self) -> None:
        self._file.close()

    def _read(self) -> dict[str, dict[str, Any]]:
        records = {}
        self._file.seek(0)
        for number, line in enumerate(self._file.read().splitlines(keepends=True), 1):
            whole = line.endswith((b"\n", b"\r"))
            try:
                record = json.loads(line)
            except ValueError:
                record = None
                if not whole and _LINE_START.startswith(line[: len(_LINE_START)]):
                    self._file.truncate(self._file.tell() - len(line))  # cut short by a kill
                    break
            if isinstance(record, dict) and record.keys() >= {"key", *_FIELDS} - _NEWER:
                records[record["key"]] = {name: record.get(name) for name in _FIELDS}
            elif line.strip():
                raise ValueError(
                    f"{self._path}, line {number}: this is not a result of a sweep; "
                    "the file was left as it is"
                )
            if not whole:
                self._file.write(b"\n")
        return records


def _lock(file: IO[bytes], path: Path) -> None:
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ValueError(f"{path} is being written by another sweep") from None
