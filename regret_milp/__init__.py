"""Minimax-regret spanning trees under interval weights, proved optimal."""

from importlib import import_module
from typing import Any

# Loaded on first use, so that the command line starts without numba, pandas or Pyomo.
_MODULE_OF = {
    "Instance": "instance",
    "Progress": "solution",
    "Solution": "solution",
    "generate": "benchmark.families",
    "max_regret": "regret",
    "solve": "methods",
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULE_OF[name]}", __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
