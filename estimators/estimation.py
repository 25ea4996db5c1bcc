"""From a recording to its intervals: the model, the rows, the lags, and then the bounds."""

from collections.abc import Callable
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
from estimators.data.sample import Sample, far_lags
from estimators.data.timeline import complete_rows, times_of
from estimators.intervals.default import default_bounds
from estimators.intervals.method import Bounds, Estimation
from estimators.intervals.result import Intervals
from estimators.intervals.scenarios import Scenarios
from estimators.intervals.table import INTERVALS
from estimators.models.choice import check_fit, choose_model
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
    given = named(question.given, recording.labels)
    if len(others := [label for label in recording.labels if label not in given]) < 2:
        found = f"only {listed(others)}" if others else "none"
        why = " ".join(recording.notices)
        raise ValueError(f"at least two signals are needed, and there is {found}. {why}".strip())
    if model is None:
        model, notice = choose_model(recording)
        recording = recording.noting(notice)
    _check_pairing(model, question, uniform)
    check_fit(
        recording.without(given) if given and model.takes in ("numbers", "counts") else recording,
        model,
    )

    steps, trials = times_of(recording)
    recording = replace(recording, steps=steps, trials=trials)
    recording, history = complete_rows(
        recording, pairwise=model.pair_rows and not uniform, needed=given
    )
    if question.unordered:  # so that each batch is a fair sample
        recording = recording.taking(np.random.default_rng(0).permutation(len(history)))
    notices = list(recording.notices)
    sample, reach = chosen_sample(recording, history, model, question, uniform, notices)

    def measured(sample: Sample) -> Estimation:
        evidence = model.evidence(sample)
        if sample.far is not None and not sample.same_step:
            evidence.bias_high += (
                (sample.far > 0) * 2 * np.log(reach)
            )  # what a search gains by chance
        return Estimation(
            sample, model, evidence, confidence, notices, question, recording.from_events
        )

    estimation = measured(sample)
    evidence = estimation.evidence
    if sample.order and model.conditional and not uniform:
        notices += [] if question.same_step else same_step_advice(sample, evidence)
        notices += [] if question.season else cycle_advice(sample, *times_of(recording))
    bounds = lagged = method(estimation)
    if question.same_step:
        present = measured(replace(sample, same_step=True))
        bounds = _with_same_step(lagged, method(present), evidence.cap)
        evidence.add(present.evidence)

    lower, estimate, upper, plugin, unseen = (
        _tidy(part, sample)
        for part in (*bounds[:3], evidence.plugin, bounds.unseen + 0 * evidence.plugin)
    )
    p_value = bounds.p_value
    far = (
        None
        if sample.far is None
        else far_lags(sample.far, sample.symbolic) * (sample.far > 0)[..., None]
    )
    return Intervals(
        lower=lower,
        estimate=estimate,
        upper=upper,
        plugin=plugin,
        labels=sample.labels,
        model=model.name,
        order=sample.longest_lag,
        confidence=float(confidence),
        rows=int(np.median(evidence.size[~np.eye(len(lower), dtype=bool)])),
        notices=tuple(dict.fromkeys(notices)),
        p_value=p_value if p_value is None or sample.order else np.minimum(p_value, p_value.T),
        tick=recording.tick,
        delay=evidence.delay,
        near=sample.order,
        far_from=None if far is None else far[..., 0],
        far_to=None if far is None else far[..., -1],
        same_step=bool(question.same_step),
        given=tuple(given),
        season=None if question.season is None else float(question.season),
        detrend=bool(question.detrend),
        lagged_lower=_tidy(lagged.lower, sample) if question.same_step else None,
        lagged_upper=_tidy(lagged.upper, sample) if question.same_step else None,
        scenarios=Scenarios(Bounds(lower, estimate, upper, unseen=unseen), evidence, sample.order),
    )


def _check_pairing(model: Model, question: Question, uniform: bool) -> None:
    for option in question.extras:
        if not model.conditional:
            models = ", ".join(name for name, each in MODELS.items() if each.conditional)
            raise ValueError(
                f"{option} does not go with the {model.name} model; use one of {models}"
            )
        if uniform:
            raise ValueError(f"{option} goes with the default interval only")


def _with_same_step(lagged: Bounds, present: Bounds, cap: Floats | float) -> Bounds:
    """The sum of the two parts. Both directions get one interval for the part that they share, so
    that chance differences in its width cannot choose between them."""
    assert lagged.p_value is not None and present.p_value is not None
    upper = np.minimum(lagged.upper + np.maximum(present.upper, present.upper.T), cap)
    return Bounds(
        lower=np.minimum(lagged.lower + np.minimum(present.lower, present.lower.T), upper),
        estimate=np.minimum(lagged.estimate + present.estimate, upper),
        upper=upper,
        p_value=np.minimum(lagged.p_value, np.maximum(present.p_value, present.p_value.T)),
        unseen=np.maximum(lagged.unseen, present.unseen),
    )


def _tidy(matrix: Floats, sample: Sample) -> Floats:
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
