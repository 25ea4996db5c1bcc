"""Numba kernels, each with the one signature that its annotations give.

Kernels use plain loops: slice assignment, sorting and fancy indexing each add seconds to the first
run.
"""

import functools
import sys
import zlib
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar, cast, get_type_hints

import numba
from llvmlite.binding import get_host_cpu_name
from numba import types

from .arrays import Floats, FloatTable, Ints, IntTable, Mask, MaskTable

_NUMBA_TYPES: dict[Any, Any] = {
    int: types.int64,
    float: types.float64,
    bool: types.boolean,
    Ints: types.int64[::1],
    Floats: types.float64[::1],
    Mask: types.boolean[::1],
    IntTable: types.int64[:, ::1],
    MaskTable: types.boolean[:, ::1],
    FloatTable: types.float64[:, ::1],
}
# Importing these defines every kernel of the default method and of the heuristics.
_KERNEL_MODULES = (
    "exact.branch_and_cut.method",
    "heuristics.tabu",
    "reductions.decomposition",
    "reductions.scaling",
)
_KERNEL_FOLDERS = ("trees", "reductions", "heuristics", "exact/branch_and_cut")
_kernels: list[Any] = []

Function = TypeVar("Function", bound=Callable[..., Any])


def _compiler(**options: Any) -> Callable[[Function], Function]:
    options |= {"error_model": "numpy", "no_cfunc_wrapper": True}

    def decorate(function: Function) -> Function:
        dispatcher = numba.njit(**options)(function)
        _kernels.append(dispatcher)
        return cast(Function, dispatcher)

    return decorate


kernel = _compiler(cache=True, nogil=True)
"""For a function that Python calls."""

subkernel = _compiler(no_cpython_wrapper=True)
"""For a function that only kernels call."""

leaf = _compiler(no_cpython_wrapper=True, _nrt=False)
"""For a subkernel that neither makes nor returns an array, and so need not count references."""

inlined = _compiler(no_cpython_wrapper=True, _nrt=False, forceinline=True)
"""For a small leaf in a hot loop, where passing its arrays would cost more than its work."""


def _numba_type(annotation: Any) -> Any:
    if annotation in _NUMBA_TYPES:
        return _NUMBA_TYPES[annotation]
    fields = [_numba_type(field) for field in get_type_hints(annotation).values()]
    return types.BaseTuple.from_types(fields, annotation)


@kernel
def _never_called() -> None:
    """Shows where numba keeps its cache."""


def _receipt() -> Path:
    """A file that exists once these very sources have been compiled for this machine.

    Numba itself misses a change to a callee in another file, and would run the old code.
    """
    package = Path(__file__).parent
    sources = [path for folder in _KERNEL_FOLDERS for path in (package / folder).rglob("*.py")]
    stamps = sorted(path.stat().st_mtime for path in [*sources, Path(__file__)])
    build = (stamps, sys.version, numba.__version__, get_host_cpu_name())
    folder = Path(cast(Any, _never_called).stats.cache_path)
    return folder / f"compiled-{zlib.crc32(repr(build).encode()):08x}"


@functools.cache
def ensure_compiled() -> None:
    """Compile all kernels on the first run, so that no later time limit has to pay for one."""
    receipt = _receipt()
    if receipt.exists():
        return
    print("regret-milp: compiling its kernels, once; this takes up to 30 s.", file=sys.stderr)
    for module in _KERNEL_MODULES:
        import_module(f"regret_milp.{module}")
    for dispatcher in _kernels:
        dispatcher.recompile()  # which empties its cache
    for dispatcher in _kernels:
        hints = get_type_hints(dispatcher.py_func)
        del hints["return"]
        dispatcher.compile(tuple(_numba_type(hint) for hint in hints.values()))
        dispatcher.disable_compile()
    receipt.touch()
