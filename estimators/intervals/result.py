"""What an estimator returns."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from estimators.arrays import Flags, Floats, Integers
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
    order: int  # the longest lag in use; 0 for independent rows
    confidence: float
    rows: int  # those with a complete past
    notices: tuple[str, ...] = ()
    p_value: Floats | None = field(default=None, repr=False)
    tick: tuple[float, str] | None = None  # the clock's step and its unit
    delay: Integers | None = field(default=None, repr=False)  # the source's lag that tells most
    near: int | None = None  # every pair has the lags up to this one
    # A pair's first and last lag beyond those, or 0. The diagonal is for each signal's own past.
    far_from: Integers | None = field(default=None, repr=False)
    far_to: Integers | None = field(default=None, repr=False)
    same_step: bool = False
    given: tuple[Hashable, ...] = ()
    season: float | None = None
    detrend: bool = False
    # With `same_step`, the intervals of the lagged part alone, which is all that tells a direction.
    lagged_lower: Floats | None = field(default=None, repr=False)
    lagged_upper: Floats | None = field(default=None, repr=False)
    scenarios: Scenarios | None = field(default=None, repr=False, metadata={"saved": False})

    @property
    def direction_settled(self) -> Flags:
        """Where the source is shown to tell more of the target than the target of the source."""
        if self.lagged_lower is None or self.lagged_upper is None:
            return self.lower > self.upper.T
        return self.lagged_lower > self.lagged_upper.T

    def lags(self, source: int, target: int) -> tuple[list[int], list[int]]:
        """The lags of the target's own past, and the source's, for a pair given by position."""

        def of(signal: int) -> list[int]:
            near = list(range(1, 1 + (self.order if self.near is None else self.near)))
            if self.far_from is None or self.far_to is None or not self.far_to[signal, target]:
                return near
            return near + list(
                range(int(self.far_from[signal, target]), int(self.far_to[signal, target]) + 1)
            )

        return of(target), [0] * (self.same_step or not self.order) + of(source)
