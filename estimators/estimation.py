"""From a recording to its intervals: the model, the rows, the lags, and then the bounds."""

from collections.abc import Callable
from functools import partial
from inspect import signature
from typing import Any

import numpy as np

from estimators.arrays import Floats
from estimators.checks import check_share, listed
from estimators.data.recording import Recording
from estimators.data.sample import Sample
from estimators.data.screening import check_signals
from estimators.data.timeline import complete_rows, usable_rows
from estimators.intervals.default import Bounds, Estimation
from estimators.intervals.result import Intervals
from estimators.intervals.table import INTERVALS
from estimators.models.choice import check_fit, choose_model
from estimators.models.order import choose_order
from estimators.models.table import Model

Method = Callable[[Estimation], Bounds]


def estimate_pairs(
    recording: Recording,
    model: Model | None,
    order: int | None,
    confidence: float,
    method: Method,
) -> Intervals:
    check_share("confidence", confidence)
    labels = recording.labels
    if len(labels) < 2:
        found = f"only {listed(labels)}" if labels else "none"
        why = " ".join(recording.notices)
        raise ValueError(f"at least two signals are needed, and there is {found}. {why}".strip())
    if model is None:
        model, notice = choose_model(recording)
        recording = recording.noting(notice)
    check_fit(recording, model)
    recording, history = complete_rows(recording)
    rows = usable_rows(history, 1 if order is None else order)
    check_signals(recording.values, labels)
    values, notices = model.prepare(recording.values), list(recording.notices)
    if order is None:
        order = choose_order(model, values, labels, history)
        rows = usable_rows(history, order)
        notices.append(f"Chose order {order}, by the Bayesian information criterion.")
    sample = Sample(values, labels, rows, order)
    evidence = model.evidence(sample)
    bounds = method(Estimation(sample, model, evidence, confidence, notices))
    lower, estimate, upper, plugin = (_tidy(part, sample) for part in (*bounds, evidence.plugin))
    return Intervals(
        lower=lower,
        estimate=estimate,
        upper=upper,
        plugin=plugin,
        labels=labels,
        model=model.name,
        order=sample.order,
        confidence=float(confidence),
        rows=sample.size,
        notices=tuple(notices),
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
