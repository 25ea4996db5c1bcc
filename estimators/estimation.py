"""From a recording to its intervals: the model, the rows, the lags, and then the bounds."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from inspect import signature
from typing import Any

import numpy as np
from numpy.typing import NDArray

from estimators.arrays import Flags, Floats
from estimators.checks import check_share, listed
from estimators.data.recording import Recording
from estimators.data.sample import Sample
from estimators.data.screening import check_signals
from estimators.data.timeline import complete_rows, usable_rows
from estimators.intervals.default import default_bounds
from estimators.intervals.method import Bounds, Estimation
from estimators.intervals.result import Intervals
from estimators.intervals.scenarios import Scenarios
from estimators.intervals.table import INTERVALS
from estimators.models.choice import check_fit, choose_model
from estimators.models.far_lags import choose_far_lags
from estimators.models.order import choose_order
from estimators.models.table import Model

Method = Callable[[Estimation], Bounds]


def estimate_pairs(
    recording: Recording,
    model: Model | None,
    order: int | None,
    confidence: float,
    method: Method,
    *,
    unordered: bool = False,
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
    # The paper's methods know of one order for all pairs, and of one set of rows.
    uniform = getattr(method, "func", method) is not default_bounds
    pairwise = model.pair_rows and not uniform
    recording, history = complete_rows(recording, pairwise=pairwise)
    rows = usable_rows(history, 1 if order is None else order)
    if unordered:  # so that each batch is a fair sample
        recording = recording.taking(np.random.default_rng(0).permutation(rows))
    values, missing = _prepared(model, recording)
    sample = Sample(values, labels, rows, 1 if order is None else order, missing, history=history)
    notices, reach = list(recording.notices), sample.order
    if order is None:
        sample, reach = _with_chosen_lags(sample, model, uniform, notices)
    evidence = model.evidence(sample)
    if sample.far is not None:  # the best of so many lags gains this much by chance
        evidence.bias_high += (sample.far > 0) * 2 * np.log(reach)
    bounds = method(
        Estimation(sample, model, evidence, confidence, notices, unordered, recording.from_events)
    )
    lower, estimate, upper, plugin = (
        _tidy(part, sample) for part in (*bounds[:3], evidence.plugin)
    )
    p_value, unseen = bounds.p_value, _tidy(bounds.unseen + np.zeros_like(lower), sample)
    if p_value is not None and not sample.order:
        p_value = np.minimum(p_value, p_value.T)
    return Intervals(
        lower=lower,
        estimate=estimate,
        upper=upper,
        plugin=plugin,
        labels=labels,
        model=model.name,
        order=sample.longest_lag,
        confidence=float(confidence),
        rows=int(np.median(evidence.size[~np.eye(len(labels), dtype=bool)])),
        notices=tuple(notices),
        p_value=p_value,
        tick=recording.tick,
        scenarios=Scenarios(
            Bounds(lower, estimate, upper, unseen=unseen), evidence.errors, evidence, sample.order
        ),
    )


def _prepared(model: Model, recording: Recording) -> tuple[NDArray, Flags | None]:
    """`Sample.values` and `Sample.missing`."""
    labels = recording.labels
    missing = np.isnan(recording.values) if len(recording.unfinished) else None
    if missing is None or not missing.any():
        check_signals(recording.values, labels)
        return model.prepare(recording.values), None
    alike: dict[bytes, list[int]] = {}
    for signal, gaps in enumerate(missing):
        alike.setdefault(gaps.tobytes(), []).append(signal)
    values = np.zeros(missing.shape, np.uint8)
    for signals in alike.values():
        cells = np.ix_(signals, ~missing[signals[0]])
        check_signals(recording.values[cells], tuple(labels[signal] for signal in signals))
        known = model.prepare(recording.values[cells])
        values = values.astype(np.result_type(values, known), copy=False)
        values[cells] = known
    return values, missing


def _with_chosen_lags(
    sample: Sample, model: Model, uniform: bool, notices: list[str]
) -> tuple[Sample, int]:
    """At the order and the far lags that the data choose; and the longest lag that was tried."""
    history = sample.history
    assert history is not None
    order = choose_order(model, sample)
    sample = replace(sample, rows=usable_rows(history, order), order=order)
    notices.append(f"Chose order {order}, by the Bayesian information criterion.")
    far, reach = choose_far_lags(sample)
    if far is None:
        return sample, reach
    sample, found = replace(sample, far=far), listed(np.unique(far[far > 0]).tolist())
    if uniform:
        sample = replace(sample, order=int(far.max()), far=None)
        notices[-1] = f"Chose order {sample.order}, the longest lag at which a link shows."
    else:
        notices.append(
            f"Of the lags up to {reach}, these show too: {found}. "
            f"Only the pairs concerned get them, which makes the order {sample.longest_lag} in all."
        )
    if uniform or not model.pair_rows:
        sample = replace(sample, rows=usable_rows(history, sample.longest_lag))
    return sample, reach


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
