"""What an estimator returns."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from estimators.arrays import Floats


@dataclass(frozen=True, eq=False)
class Intervals:
    """Information in nats for every pair, as (m, m) arrays indexed [source, target].

    All the true values lie between `lower` and `upper` at once, with probability `confidence`.
    `plugin` is the value before its bias is removed, which other tools report. Diagonals are 0.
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
