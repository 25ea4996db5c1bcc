"""Minimax-regret spanning trees under interval weights, proved optimal."""

from importlib import import_module
from typing import Any

# Loaded on first use, so that the command line starts without numba, pandas or Pyomo.
# Type checkers read the same names in __init__.pyi.
_MODULE_OF = {
    "Fit": "fitted",
    "Constraints": "constraints",
    "Instance": "instance",
    "NoTreeError": "solution",
    "Progress": "solution",
    "Solution": "solution",
    "Status": "solution",
    "catalogue": "testbed.catalogue",
    "compare": "experiments.sweep",
    "load_instance": "testbed.catalogue",
    "generate": "testbed.families",
    "arc_certainty": "analysis.certainty",
    "load_result": "report.saved",
    "build_model": "model.building",
    "export": "model.export",
    "extra_regret": "analysis.sensitivity",
    "most_robust_trees": "analysis.ranking",
    "max_regret": "analysis.regret",
    "example_path": "examples",
    "fit": "pipeline",
    "read_instance": "files.instances",
    "read_recording": "files.recordings",
    "write_instance": "files.instances",
    "solve": "api",
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULE_OF[name]}", __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
