"""Numba's dispatcher, held to one signature and to our store. Only this file knows its insides."""

import functools
import pickle
import sys
import zlib
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from numba.core import caching, codegen, compiler, serialize
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys

from .. import clock
from . import store
from .inspection import fingerprint, signature

# Numba would take the last two from whichever caller is compiled first.
_OPTIONS = {
    "nopython": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "_nrt": True,
    "forceinline": False,
}


class Compiled(CPUDispatcher):
    def __init__(
        self, function: Callable[..., Any], from_python: bool, options: dict[str, bool]
    ) -> None:
        super().__init__(
            function,
            targetoptions=_OPTIONS | options | {"no_cpython_wrapper": not from_python},
            pipeline_class=_KernelCompiler if from_python else _CalleeCompiler,
        )
        if from_python:
            self._cache = _StoredKernel(self)

    @property
    def file_name(self) -> str:
        return f"{self.py_func.__name__}-{fingerprint(self)}.kernel"

    def compile(self, sig: object = None) -> Any:
        """Returns the dispatcher itself, which from now on refuses arguments of other types."""
        with global_compiler_lock:
            if not self.overloads:
                super().compile(signature(self.py_func))
                self.disable_compile()
        return self


class _StoredKernel(caching.NullCache):
    def __init__(self, kernel: Compiled) -> None:
        self.kernel = kernel

    def load_overload(self, sig: object, target_context: Any) -> Any:
        content = store.read(self.kernel.file_name)
        if not content or content[:4] != _checksum(content[4:]):
            return None
        # Running needs only the allocator. Numba's cache loads the whole compiler here.
        rtsys.initialize(target_context)
        return compiler.CompileResult._rebuild(target_context, *pickle.loads(content[4:]))

    def save_overload(self, sig: object, cres: Any) -> None:
        content = serialize.dumps(cres._reduce())
        store.write(self.kernel.file_name, _checksum(content) + content)


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(4)


class _KernelCompiler(compiler.Compiler):
    def compile_extra(self, func: Callable[..., Any]) -> Any:
        _announce()
        with clock.paused():
            return super().compile_extra(func)


@functools.cache
def _announce() -> None:
    print("regret-milp: compiling kernels, once; this takes up to a minute.", file=sys.stderr)


class _CalleeCompiler(compiler.Compiler):
    def compile_extra(self, func: Callable[..., Any]) -> Any:
        self.state.library = _CalleeLibrary(self.state.targetctx.codegen(), func.__name__)
        return super().compile_extra(func)


class _CalleeLibrary(codegen.JITCodeLibrary):
    """A caller optimises and assembles its own copy of each callee, so once more is wasted."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    @property
    def codegen(self) -> Any:
        """Asked only to tie the machine code, of which there is none, to its Python globals."""
        return SimpleNamespace(set_env=lambda *_: None)
