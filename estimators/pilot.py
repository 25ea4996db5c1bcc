"""What a pilot sample says of the rows that a full study will need."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from estimators.data.layout import Layout
from estimators.data.reading import read
from estimators.data.timeline import complete_rows
from estimators.estimation import estimate_pairs
from estimators.information import directed_information
from estimators.intervals.default import default_bounds
from estimators.intervals.method import Bounds, Estimation
from estimators.intervals.paper import standard_errors
from estimators.models.table import named_model
from estimators.planning import AsymptoticBound
from estimators.question import Question
from estimators.trees.exponents.discrete import RowLaw
from estimators.trees.exponents.gaussian import GaussianLaw
from estimators.trees.exponents.rates import ErrorExponent, exponent_of
from estimators.trees.exponents.search import Law


@dataclass(frozen=True)
class PilotExponent(ErrorExponent):
    """K_P of a sample's own distribution."""

    model: str
    pilot_rows: int
    notices: tuple[str, ...]

    @property
    def near_tie(self) -> bool:
        """Whether a likelihood-ratio test at 5% cannot tell the edge from its rival."""
        return 2 * self.pilot_rows * self.rate < 3.84


@dataclass(frozen=True, kw_only=True)
class PilotBound(AsymptoticBound):
    """Theorem 3's planner for recordings like a pilot."""

    notices: tuple[str, ...]


def pilot_exponent(
    data: Any, *, model: str | None = None, bins: int | None = None, **layout: Any
) -> PilotExponent:
    """K_P if further rows are distributed as these are. The options are `mutual_information`'s."""
    recording, _ = complete_rows(read(data, Layout(**layout), in_time=False))
    question = Question(0, unordered=True)
    found = estimate_pairs(recording, named_model(model, bins), question, 0.95, default_bounds)
    chosen = named_model(found.model, bins)
    assert chosen is not None
    values = chosen.prepare(recording.values)
    law: Law
    if values.dtype.kind == "u":
        law = RowLaw(values, np.ones(values.shape[1]), found.labels)
    else:
        law = GaussianLaw(values @ values.T)
    exponent = vars(exponent_of(law, found.labels))
    return PilotExponent(
        **exponent, model=found.model, pilot_rows=values.shape[1], notices=found.notices
    )


def pilot_bound(data: Any, **options: Any) -> PilotBound:
    """Theorem 3's planner, with the largest variance of any pair in a pilot recording.

    The options are those of `directed_information`.
    """
    found = directed_information(data, interval=_one_standard_error, **options)
    return PilotBound(
        signals=len(found.labels),
        variance=float(found.rows * (found.upper - found.estimate).max() ** 2),
        confidence=found.confidence,
        notices=found.notices,
    )


def _one_standard_error(estimation: Estimation) -> Bounds:
    centre, errors = standard_errors(estimation)
    return Bounds(centre - errors, centre, centre + errors)
