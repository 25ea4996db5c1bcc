"""What one call to `solve` asks for, checked."""

import math
import numbers
from collections.abc import Callable
from dataclasses import dataclass

from .checks import whole_number
from .constraints import Constraints
from .cores import available_cores
from .methods import method_names, named_method
from .run import Run
from .solution import Progress
from .starts import Tree

SMALLEST_GAP = 1e-9  # below it, the LP's own tolerances would decide


@dataclass(frozen=True)
class Settings:
    method: str
    constraints: Constraints | None
    time_limit: float | None
    gap: float
    threads: int | None
    seed: int
    progress: Callable[[Progress], object] | None
    start: Tree | None
    bind_rival: bool

    def __post_init__(self) -> None:
        if not named_method(self.method).takes_start and self.start is not None:
            able = ", ".join(method_names(takes_start=True))
            raise ValueError(f"{self.method} has no use for a start; choose from {able}")
        if self.bind_rival not in (True, False):
            raise ValueError(f"bind_rival must be True or False, not {self.bind_rival!r}")
        seconds = self.time_limit
        if not (seconds is None or (isinstance(seconds, numbers.Real) and seconds >= 0)):
            raise ValueError(f"time_limit must be a number of seconds, 0 or more, not {seconds!r}")
        if not (isinstance(self.gap, numbers.Real) and 0 <= self.gap < 1):
            raise ValueError(f"gap must be a share, at least 0 and below 1, not {self.gap!r}")
        if self.threads is not None:
            whole_number("threads", self.threads, least=1)
        whole_number("seed", self.seed)

    def new_run(self) -> Run:
        seconds = math.inf if self.time_limit is None else float(self.time_limit)
        threads = int(self.threads or available_cores())
        return Run(seconds, max(float(self.gap), SMALLEST_GAP), threads, int(self.seed))
