"""What an interval method is given, and what it gives back."""

from dataclasses import dataclass
from typing import NamedTuple

from estimators.arrays import Floats
from estimators.data.sample import Sample
from estimators.models.evidence import Evidence
from estimators.models.table import Model
from estimators.question import Question


@dataclass(frozen=True, eq=False)
class Estimation:
    """What an interval method is given. It may add to `notices`."""

    sample: Sample
    model: Model
    evidence: Evidence
    confidence: float
    notices: list[str]
    question: Question
    from_events: bool = False  # whether the values count spikes, which no one would difference

    @property
    def intervals(self) -> int:
        """How many must hold at once. With the same step, each pair's is the sum of two."""
        return self.sample.pairs * (1 + self.question.same_step)


class Bounds(NamedTuple):
    """Arrays indexed [source, target]."""

    lower: Floats
    estimate: Floats
    upper: Floats
    p_value: Floats | None = None  # of no information, adjusted for all pairs
    unseen: Floats | float = 0.0  # what the record may hide from every batch alike
