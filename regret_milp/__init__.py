"""Minimax-regret spanning trees under interval weights, proved optimal.

The public names stand in __init__.pyi, where type checkers see them too. Each is loaded on first
use, so that the command line starts without numba, pandas or Pyomo.
"""

import os
from importlib import import_module

with open(os.path.join(__path__[0], "__init__.pyi"), encoding="utf-8") as _stub:
    _MODULE_OF = {name: module for _, module, _, name, *_ in map(str.split, _stub)}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> object:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULE_OF[name], __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
