"""What a kernel's Python says of its machine code: the signature, and all that goes into it."""

import functools
import inspect
from collections.abc import Callable
from types import CodeType, ModuleType
from typing import Any, get_type_hints

import numpy as np
from numba import types

from ..arrays import Floats, FloatTable, Ints, IntTable, Mask, MaskTable
from .store import digest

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


def signature(function: Callable[..., Any]) -> tuple[Any, ...]:
    hints = get_type_hints(function)
    return tuple(_numba_type(hint) for name, hint in hints.items() if name != "return")


@functools.cache
def _numba_type(annotation: Any) -> Any:
    if annotation in _NUMBA_TYPES:
        return _NUMBA_TYPES[annotation]
    fields = [_numba_type(field) for field in get_type_hints(annotation).values()]
    return types.BaseTuple.from_types(fields, annotation)


@functools.cache
def fingerprint(function: Any) -> str:
    """Changes with the function's code, its types, and the constants and functions that it names.

    Numba's own cache misses an edit to a callee in another file, and heeds one to a comment.
    """
    plain = inspect.unwrap(function)
    hints = [_described(hint, {}) for hint in plain.__annotations__.values()]
    code = _described(plain.__code__, plain.__globals__)
    options = getattr(function, "targetoptions", None)
    return digest((plain.__module__, plain.__qualname__, hints, code, plain.__defaults__, options))


def _described(value: Any, names: dict[str, Any]) -> object:
    if isinstance(value, CodeType):
        constants = [_described(constant, names) for constant in value.co_consts]
        named = [(name, _described(names.get(name), {})) for name in value.co_names]
        return value.co_code, constants, named
    if isinstance(value, ModuleType):
        return value.__name__
    if isinstance(value, np.ndarray):
        return value.dtype, value.tolist()
    if isinstance(value, type) and issubclass(value, tuple):
        return value, [(name, _described(hint, {})) for name, hint in get_type_hints(value).items()]
    return fingerprint(value) if inspect.isfunction(inspect.unwrap(value)) else value
