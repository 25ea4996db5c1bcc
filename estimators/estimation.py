"""From a recording to its intervals: the model, the rows, the lags, and then the bounds."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from inspect import signature
from typing import Any

import numpy as np

from estimators.advice import cycle_advice, same_step_advice
from estimators.arrays import Floats
from estimators.checks import check_share, listed
from estimators.data.labels import named
from estimators.data.recording import Recording
from estimators.data.sample import Sample
from estimators.data.timeline import times_of
from estimators.intervals.default import default_bounds
from estimators.intervals.method import Bounds, Estimation
from estimators.intervals.result import Intervals
from estimators.intervals.scenarios import Scenarios
from estimators.intervals.table import INTERVALS
from estimators.models.choice import check_fit, choose_model
from estimators.models.evidence import Evidence
from estimators.models.table import MODELS, Model
from estimators.question import Question
from estimators.sampling import chosen_sample

Method = Callable[[Estimation], Bounds]


def estimate_pairs(
    recording: Recording, model: Model | None, question: Question, confidence: float, method: Method
) -> Intervals:
    check_share("confidence", confidence)
    # The paper's methods know of one order for all pairs, and of one set of rows.
    uniform = getattr(method, "func", method) is not default_bounds
    if model is None:
        model, notice = choose_model(recording)
        recording = recording.noting(notice)
    _check_pairing(model, question, uniform)
    given = named(question.given, recording.labels)
    _check_columns(recording, given, model)
    sample, recording = chosen_sample(recording, model, question, uniform=uniform)

    notices, evidence = list(recording.notices), _measured(model, sample)
    if sample.order and model.conditional and not uniform:
        notices += [] if question.same_step else same_step_advice(sample, evidence)
        notices += [] if question.season else cycle_advice(sample, *times_of(recording))
    estimation = Estimation(
        sample, model, evidence, confidence, notices, question, recording.from_events
    )
    bounds = lagged = _tidy(method(estimation), sample)
    if question.same_step:
        present = sample.with_same_step()
        estimation = replace(estimation, sample=present, evidence=_measured(model, present))
        bounds = _with_same_step(lagged, _tidy(method(estimation), sample), evidence.cap)
        evidence.add(estimation.evidence)

    far_from, far_to = sample.far_ends
    return Intervals(
        *bounds[:3],
        plugin=_tidy_matrix(evidence.plugin, sample),
        labels=sample.labels,
        model=model.name,
        order=sample.longest_lag,
        confidence=float(confidence),
        rows=int(np.median(evidence.size[~np.eye(len(sample.labels), dtype=bool)])),
        notices=tuple(dict.fromkeys(notices)),
        p_value=bounds.p_value,
        tick=recording.tick,
        delay=evidence.delay,
        near=sample.order,
        far_from=far_from,
        far_to=far_to,
        same_step=bool(question.same_step),
        given=tuple(given),
        season=None if question.season is None else float(question.season),
        detrend=bool(question.detrend),
        lagged_lower=lagged.lower if question.same_step else None,
        lagged_upper=lagged.upper if question.same_step else None,
        scenarios=Scenarios.of(bounds, evidence, sample.order),
    )


def _measured(model: Model, sample: Sample) -> Evidence:
    evidence = model.evidence(sample)
    if sample.far is not None and not sample.same_step:
        # The best of so many lags gains this much by chance.
        evidence.bias_high += (sample.far > 0) * 2 * np.log(sample.tried)
    return evidence


def _check_columns(recording: Recording, given: list[Hashable], model: Model) -> None:
    if len(others := [label for label in recording.labels if label not in given]) < 2:
        found = f"only {listed(others)}" if others else "none"
        why = " ".join(recording.notices)
        raise ValueError(f"at least two signals are needed, and there is {found}. {why}".strip())
    # A regression can be given anything, and a table only symbols.
    exempt = given and model.takes in ("numbers", "counts")
    check_fit(recording.without(given) if exempt else recording, model)


def _check_pairing(model: Model, question: Question, uniform: bool) -> None:
    if question.order == 0 and not model.independent_rows:
        raise ValueError(f"the {model.name} model is for rows in time, not for independent rows")
    for option in question.extras:
        if not model.conditional:
            models = ", ".join(name for name, each in MODELS.items() if each.conditional)
            raise ValueError(
                f"{option} does not go with the {model.name} model; use one of {models}"
            )
        if uniform:
            raise ValueError(f"{option} goes with the default interval only")


def _with_same_step(lagged: Bounds, present: Bounds, cap: Floats | float) -> Bounds:
    """The sum of the two parts.

    Both directions get one interval for the part that they share, so that chance differences in
    its width cannot choose between them.
    """
    assert lagged.p_value is not None and present.p_value is not None
    upper = np.minimum(lagged.upper + np.maximum(present.upper, present.upper.T), cap)
    return Bounds(
        lower=np.minimum(lagged.lower + np.minimum(present.lower, present.lower.T), upper),
        estimate=np.minimum(lagged.estimate + present.estimate, upper),
        upper=upper,
        p_value=np.minimum(lagged.p_value, np.maximum(present.p_value, present.p_value.T)),
        unseen=np.maximum(lagged.unseen, present.unseen),
    )


def _tidy(bounds: Bounds, sample: Sample) -> Bounds:
    p_value, unseen = bounds.p_value, np.broadcast_to(bounds.unseen, bounds.lower.shape)
    if p_value is not None and not sample.order:
        p_value = np.minimum(p_value, p_value.T)
    lower, estimate, upper, unseen = (_tidy_matrix(part, sample) for part in (*bounds[:3], unseen))
    return Bounds(lower, estimate, upper, p_value, unseen)


def _tidy_matrix(matrix: Floats, sample: Sample) -> Floats:
    """With a zero diagonal, and symmetric to the last bit for independent rows."""
    matrix = np.array(matrix) if sample.order else (matrix + matrix.T) / 2
    np.fill_diagonal(matrix, 0)
    return matrix


def interval_method(name: str | Method, options: dict[str, Any]) -> Method:
    if callable(name):
        return name
    if name not in INTERVALS:
        raise ValueError(f"unknown interval {name!r}; choose from {', '.join(INTERVALS)}")
    try:
        signature(INTERVALS[name]).bind(None, **options)
    except TypeError as error:
        raise ValueError(f"wrong options for the interval {name!r}: {error}") from None
    return partial(INTERVALS[name], **options)
