"""Numba's `njit`, with a cache that may be missing, unwritable or damaged."""

import contextlib
import pickle
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])

UNCOMPILED = bool(numba.config.DISABLE_JIT)  # type: ignore[attr-defined]  # from the environment


def compiled(**options: Any) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        dispatcher = numba.njit(**options)(function)
        with contextlib.suppress(RuntimeError):  # which says that no folder is writable
            dispatcher._cache = _Cache(function)
        return cast(Function, dispatcher)

    return decorate


class _Cache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Running needs only the allocator. Numba's own method loads the whole compiler first.
        rtsys.initialize(target_context)
        try:
            return self._load_overload(sig, target_context)
        except (EOFError, OSError, pickle.UnpicklingError):
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
            super().save_overload(sig, data)
