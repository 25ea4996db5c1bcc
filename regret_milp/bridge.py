"""The late import of `estimators`, a name that users give to their own files too."""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType


def import_estimators() -> ModuleType:
    """Looks before it imports, so that a file of the same name is not run."""
    spec = find_spec("estimators")
    if spec and spec.origin and not Path(spec.origin).with_name("information.py").exists():
        raise ValueError(
            f"{spec.origin} hides the package 'estimators' that comes with regret-milp; "
            "rename it, or work in another folder"
        )
    return import_module("estimators")
