"""Compiled kernels on disk. A file's name says all that it was made from, so none goes stale."""

import contextlib
import hashlib
import os
import sys
import uuid
from pathlib import Path

import numba
from llvmlite.binding import get_host_cpu_features, get_host_cpu_name
from numba.misc.appdirs import AppDirs

PACKAGE = Path(__file__).parents[1]

_SETTINGS = ("OPT", "BOUNDSCHECK", "CPU_NAME", "CPU_FEATURES")
_BUILD = (
    sys.version,
    numba.__version__,
    get_host_cpu_name(),
    get_host_cpu_features().flatten(),
    [getattr(numba.config, name) for name in _SETTINGS],
)


def digest(sources: object) -> str:
    return hashlib.sha256(repr((sources, _BUILD)).encode()).hexdigest()[:20]


def holds(name: str) -> bool:
    return any(os.path.exists(folder / name) for folder in _folders())


def read(name: str) -> bytes | None:
    """From any folder: an image may be built by one user, and run by one who cannot write there."""
    for folder in reversed(_folders()):  # so that a damaged file yields to its replacement
        with contextlib.suppress(OSError):
            return (folder / name).read_bytes()
    return None


def write(name: str, content: bytes) -> None:
    """To the first folder that takes it. With none, the next process compiles again."""
    for folder in _folders():
        draft = folder / f"{uuid.uuid4().hex}.tmp"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(content)
            draft.replace(folder / name)
            return
        except OSError:
            with contextlib.suppress(OSError):
                draft.unlink()


def _folders() -> list[Path]:
    """Those that numba itself would use."""
    if chosen := numba.config.CACHE_DIR:  # type: ignore[attr-defined]  # set from the environment
        return [Path(chosen, PACKAGE.name)]
    users_own = AppDirs("numba", appauthor=False).user_cache_dir
    return [PACKAGE / "__pycache__", Path(users_own, PACKAGE.name)]
