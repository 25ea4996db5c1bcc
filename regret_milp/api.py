"""`solve`, for an instance or its model."""

from collections.abc import Callable
from typing import Any, Protocol

from .constraints import Constraints
from .instance import Instance
from .methods import DEFAULT_METHOD
from .settings import Settings
from .solution import Progress, Solution
from .solving import run_method
from .starts import Tree


class RegretModel(Protocol):
    """A Pyomo model from `build_model`."""

    _blueprint: Any


def solve(
    instance: Instance | RegretModel,
    method: str = DEFAULT_METHOD,
    *,
    constraints: Constraints | None = None,
    time_limit: float | None = None,
    gap: float = 1e-6,
    threads: int | None = None,
    seed: int = 0,
    progress: Callable[[Progress], object] | None = None,
    start: Tree | None = None,
    bind_rival: bool = False,
) -> Solution:
    """Find the spanning tree of least worst-case regret, in an instance or its `build_model`.

    An exact method runs until its tree is proved within the relative `gap`, `time_limit` seconds
    have passed, or Ctrl-C is pressed. `threads` defaults to the machine's cores; `progress` is
    called about ten times a second. Raises `NoTreeError` if no tree meets the `constraints`.
    `start` is a tree to begin with: its edges, a networkx graph or a `Solution`. With `bind_rival`,
    regret is against the trees that meet the `constraints`, and not against all.
    """
    settings = Settings(
        method, constraints, time_limit, gap, threads, seed, progress, start, bind_rival
    )
    if isinstance(instance, Instance):
        return run_method(instance, settings, settings.new_run())
    if not hasattr(instance, "_blueprint"):
        raise TypeError(f"solve takes an Instance or its model, not {type(instance).__name__}")
    from .model.solving import solve_model

    return solve_model(instance, settings)


def settings_from(method: str = DEFAULT_METHOD, **keywords: Any) -> Settings:
    """For functions that take the keywords of `solve`: checked now, and with its defaults."""
    return Settings(method, **(solve.__kwdefaults__ or {}) | keywords)
