"""Numba kernels, each with the one signature that its annotations give.

A kernel is compiled when it is first called, and then kept on disk. Kernels use plain loops: slice
assignment, sorting and fancy indexing each add seconds to the first run.
"""

import functools
from collections.abc import Callable
from importlib import import_module
from typing import Any, TypeVar, cast

import numba
from numba.cpython.unsafe import numbers

from . import store
from .dispatch import Compiled

Function = TypeVar("Function", bound=Callable[..., Any])

_UNCOMPILED = numba.config.DISABLE_JIT  # type: ignore[attr-defined]  # set from the environment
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
    sources = sorted(store.PACKAGE.rglob("*.py"))
    receipt = f"all-{store.digest([(path, path.stat().st_mtime) for path in sources])}"
    if store.holds(receipt):
        return
    for path in sources:
        if "@kernel" in path.read_text("utf-8").splitlines():
            import_module(".".join(path.relative_to(store.PACKAGE.parent).with_suffix("").parts))
    for compiled in _kernels:
        if not store.holds(compiled.file_name):
            compiled.compile()
    store.write(receipt, b"")
