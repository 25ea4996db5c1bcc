"""Text from and to the disk, and errors that name their file."""

import gzip
import json
import os
import shutil
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

FilePath = str | os.PathLike[str]
LARGEST_TEXT = 4 << 30  # bytes


class MissingFileError(FileNotFoundError, ValueError):
    """Bad input like any other, and also what Python's own functions raise."""


@contextmanager
def naming(path: FilePath) -> Iterator[None]:
    """Whatever goes wrong inside becomes one ValueError that starts with the file's name."""
    try:
        yield
    except FileNotFoundError:
        raise MissingFileError(f"{path}: no such file or folder") from None
    except UnicodeDecodeError as error:
        row = error.object.count(b"\n", 0, error.start) + 1
        raise ValueError(f"{path}: row {row} is not UTF-8 text; save the file as UTF-8") from None
    except (ValueError, OSError, EOFError, zlib.error) as error:
        raise ValueError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def extension(path: FilePath) -> str:
    """In lower case, and looking past a final `.gz`."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def is_plain_file(path: FilePath) -> bool:
    """Whether it is neither compressed nor a pipe, which can be read only once."""
    return os.path.isfile(path) and not _is_gzip(path)


def read_text(path: FilePath) -> str:
    """Of a JSON file, whose first bytes show its encoding."""
    content = read_bytes(path)
    return content.decode(json.detect_encoding(content))


def write_text(path: FilePath, text: str) -> None:
    """Replace the file in one step, so that a failure leaves the old one as it was."""
    content = gzip.compress(text.encode(), mtime=0) if _is_gzip(path) else text.encode()
    if os.path.exists(path) and not os.path.isfile(path):
        Path(path).write_bytes(content)  # a pipe or a device must not be replaced
        return
    target = Path(path).resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                target.open("ab").close()  # a rename alone would pass over write protection
                shutil.copymode(target, draft)
            file.write(content)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def read_bytes(path: FilePath) -> bytes | bytearray:
    too_large = ValueError(f"text is read up to {LARGEST_TEXT >> 30} GiB; use .npy or Parquet")
    if os.path.getsize(path) > LARGEST_TEXT:
        raise too_large
    if not _is_gzip(path):
        return Path(path).read_bytes()
    content = bytearray()
    with gzip.open(path) as file:
        while piece := file.read(1 << 24):
            content += piece
            if len(content) > LARGEST_TEXT:
                raise too_large
    return content


def _is_gzip(path: FilePath) -> bool:
    return os.fspath(path).lower().endswith(".gz")
