"""The sample that a question asks for: values as the model reads them, conditions, and lags."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from estimators.arrays import Flags
from estimators.checks import listed
from estimators.data.labels import named
from estimators.data.recording import Recording
from estimators.data.sample import FEWEST_ROWS, Sample
from estimators.data.screening import check_signals
from estimators.data.timeline import complete_rows, usable_rows
from estimators.models.conditions import Conditions
from estimators.models.discrete import ROWS_PER_CELL
from estimators.models.far_lags import with_far_lags
from estimators.models.order import choose_order
from estimators.models.table import Model
from estimators.question import Question


def chosen_sample(
    recording: Recording, model: Model, question: Question, *, uniform: bool
) -> tuple[Sample, Recording]:
    """The sample, and the recording of its rows with a notice of each choice.

    If `uniform`, all pairs get the same rows and the same lags.
    """
    given = named(question.given, recording.labels)
    pairwise = model.pair_rows and not uniform
    recording, history = complete_rows(recording, pairwise=pairwise, needed=given)
    if question.unordered:  # so that each batch is a fair sample
        recording = recording.taking(np.random.default_rng(0).permutation(len(history)))
    signals = recording.without(given) if given else recording
    order = 1 if question.order is None else question.order
    rows = usable_rows(history, order)
    values, missing = _prepared(model, signals)
    plain = Sample(values, signals.labels, rows, order, missing, history=history)
    conditions = Conditions(plain, recording.without(signals.labels), model, question)
    sample = conditions.at_order(plain, order)
    if shortfall := _shortfall(sample, question):
        raise ValueError(shortfall)
    if question.order is not None:
        return sample, recording

    for order in range(choose_order(model, sample), 1, -1):
        if not _shortfall(higher := conditions.at_order(plain, order), question):
            sample = higher
            break
    sample = with_far_lags(sample)
    if sample.far is not None and uniform:
        sample = conditions.at_order(plain, int(sample.far.max()))
        return sample, recording.noting(f"Chose order {sample.order}, the longest lag that shows.")
    if sample.far is not None and not pairwise:
        sample = replace(
            sample, rows=np.intersect1d(sample.rows, usable_rows(history, sample.longest_lag))
        )
    return sample, replace(
        recording, notices=(*recording.notices, *_lag_notices(sample, conditions))
    )


def _lag_notices(sample: Sample, conditions: Conditions) -> Iterator[str]:
    yield f"Chose order {sample.order}, by the Bayesian information criterion."
    if max(conditions.shown, default=0) > sample.order:
        yield f"What is given shows at lags up to {max(conditions.shown)}, so those count too."
    if sample.far is not None:
        found = listed(np.unique(sample.far[sample.far > 0]).tolist())
        yield (
            f"Of the lags up to {sample.tried}, these show too: {found}. Only the pairs concerned "
            f"get them, which makes the order {sample.longest_lag} in all."
        )


def _shortfall(sample: Sample, question: Question) -> str | None:
    """Why the rows cannot bear the conditions, if they cannot."""
    if sample.conditions is None:
        return None
    options = " and ".join(name for name in question.extras if name != "same_step")
    if sample.symbolic:
        strata = len(np.unique(sample.conditions[0, sample.rows]))
        needed = ROWS_PER_CELL * strata * (int(sample.values.max()) + 1) ** (sample.order + 1)
        cause = f"{options} would split each table of symbols into {strata:,} parts"
        advice = "; use --model gaussian or poisson, or give a low --order"
    else:
        needed = FEWEST_ROWS + 2 * (sample.order + len(sample.conditions))
        cause, advice = f"{options} would add {len(sample.conditions)} regressors", ""
    if sample.size >= needed:
        return None
    return f"too few rows: {cause}, which needs {needed:,} and not {sample.size:,}{advice}"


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
