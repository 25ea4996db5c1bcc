"""What an estimator returns."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from estimators.arrays import Floats
from estimators.intervals.scenarios import Scenarios


@dataclass(frozen=True, eq=False)
class Intervals:
    """Information in nats for every pair, as (m, m) arrays indexed [source, target].

    All the true values lie between `lower` and `upper` at once, with probability `confidence`.
    `plugin` is the value before its bias is removed, which other tools report. Diagonals are 0.
    `p_value` tests for no information, and is adjusted for all pairs: it is below 1 - `confidence`
    where `lower` is above 0. The paper's intervals have none. `scenarios` is not saved.
    """

    lower: Floats = field(repr=False)
    estimate: Floats = field(repr=False)
    upper: Floats = field(repr=False)
    plugin: Floats = field(repr=False)
    labels: tuple[Hashable, ...]
    model: str
    order: int  # 0 for independent rows
    confidence: float
    rows: int  # those with a complete past
    notices: tuple[str, ...] = ()
    p_value: Floats | None = field(default=None, repr=False)
    tick: tuple[float, str] | None = None  # the clock's step and its unit
    scenarios: Scenarios | None = field(default=None, repr=False, metadata={"saved": False})
