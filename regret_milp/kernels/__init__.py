"""Numba kernels, each with the one signature that its annotations give.

A kernel is compiled when it is first called, and then kept on disk. Kernels use plain loops: slice
assignment, sorting and fancy indexing each add seconds to the first run.
"""

import contextlib
import functools
import os
import subprocess
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.cpython.unsafe import numbers

from ..cores import available_cores
from . import store
from .dispatch import Compiled

Function = TypeVar("Function", bound=Callable[..., Any])

_UNCOMPILED = numba.config.DISABLE_JIT  # type: ignore[attr-defined]  # set from the environment
_FEW_KERNELS = 4  # are done before a second process would be of help
_kernels: list[Compiled] = []


def _decorator(*, from_python: bool = False, **options: bool) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        if _UNCOMPILED:
            return function
        compiled = Compiled(function, from_python, options)
        if from_python:
            _kernels.append(compiled)
        return cast(Function, compiled)

    return decorate


kernel = _decorator(from_python=True, nogil=True)
"""For a function that Python calls."""

subkernel = _decorator()
"""For a function that only kernels call."""

leaf = _decorator(_nrt=False)
"""For a subkernel that neither makes nor returns an array, and so need not count references."""

inlined = _decorator(_nrt=False, forceinline=True)
"""For a small leaf in a hot loop, where passing its arrays would cost more than its work."""


def _trailing_zeros(word: int) -> int:
    return (int(word) & -int(word)).bit_length() - 1


trailing_zeros: Any = _trailing_zeros if _UNCOMPILED else numbers.trailing_zeros


@functools.cache
def ensure_compiled() -> None:
    """Compile all kernels that are not on disk yet, so that no later run has to wait for one."""
    if _UNCOMPILED:
        return
    receipt = f"all-{store.digest([(path, path.stat().st_mtime) for path in _sources()])}"
    if store.holds(receipt):
        return
    missing = _missing()
    with contextlib.ExitStack() as stack:
        if len(missing) > _FEW_KERNELS and available_cores() > 1:
            with contextlib.suppress(OSError):  # then this process compiles them all
                helper = stack.enter_context(_compiling_from_the_end())
                stack.callback(helper.kill)
        _compile(missing)
    store.write(receipt, b"")


def _sources() -> list[Path]:
    return sorted(store.PACKAGE.rglob("*.py"))


def _missing() -> list[Compiled]:
    for path in _sources():
        if "@kernel" in path.read_text("utf-8").splitlines():
            import_module(".".join(path.relative_to(store.PACKAGE.parent).with_suffix("").parts))
    missing = (compiled for compiled in _kernels if not store.holds(compiled.file_name))
    return sorted(missing, key=lambda compiled: compiled.py_func.__module__)


def _compile(kernels: list[Compiled]) -> None:
    for compiled in kernels:
        if not store.holds(compiled.file_name):  # another process may have got there first
            compiled.compile()


def _compiling_from_the_end() -> subprocess.Popen[bytes]:
    """A process, since numba compiles one function at a time."""
    code = f"import {__name__} as k; k._compile(k._missing()[::-1])"
    silence = subprocess.DEVNULL
    paths = os.pathsep.join(map(str, [store.PACKAGE.parent, *sys.path]))
    command, settings = [sys.executable, "-P", "-c", code], os.environ | {"PYTHONPATH": paths}
    return subprocess.Popen(command, env=settings, stdin=silence, stdout=silence, stderr=silence)
