"""A Pyomo block that is built when something first looks inside it.

The dual of a complete 100-node graph has a million constraints, which the default method never
reads. Solvers, writers and users all get the whole block.
"""

from collections.abc import Callable
from typing import Any

import pyomo.core as pyo
from pyomo.common.gc_manager import PauseGC
from pyomo.core.base.block import ScalarBlock

# Pyomo's `BlockData` keeps its components in these, so every walk over a block reads one of them.
_CONTENTS = ("_ctypes", "_decl", "_decl_order")


class DeferredBlock(ScalarBlock):
    def defer(self, fill: Callable[[Any], None]) -> None:
        """For an empty block that is already part of its model."""
        for name in _CONTENTS:
            del self.__dict__[name]
        self.__dict__["_fill"] = fill

    @property
    def built(self) -> bool:
        return "_fill" not in self.__dict__

    def build(self) -> None:
        if self.built:
            return
        state = self.__dict__
        before, fill = dict(state), state.pop("_fill")
        state.update(_ctypes={}, _decl={}, _decl_order=[])
        try:
            with PauseGC():
                fill(self)
                state.update(_built_parts=self._parts(), _built_domains=self._domains())
        except BaseException:  # half a block would give wrong answers
            state.clear()
            state.update(before)
            raise

    def parts_changed(self) -> bool:
        """Whether a component was added, removed, replaced or deactivated."""
        if not self.built:
            return not self.active
        now, then = self._parts(), self._built_parts
        return len(now) != len(then) or any(a is not b for a, b in zip(now, then, strict=True))

    def domains_changed(self) -> bool:
        return self.built and self._domains() != self._built_domains

    def __getattr__(self, name: str) -> Any:
        if self.built or (name.startswith("_") and name not in _CONTENTS):
            return super().__getattr__(name)
        self.build()
        return getattr(self, name)

    def _parts(self) -> list[Any]:
        rows = self.component_data_objects(pyo.Constraint, active=True)
        return [*self.component_objects(active=True), *(row.expr for row in rows)]

    def _domains(self) -> list[Any]:
        variables = self.component_data_objects(pyo.Var)
        return [(v.domain.get_interval(), v.bounds, v.fixed) for v in variables]
