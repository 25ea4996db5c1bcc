"""The sample that a question asks for: values as the model reads them, conditions, and lags."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from estimators.arrays import Flags, Integers
from estimators.checks import listed
from estimators.data.labels import named
from estimators.data.recording import Recording
from estimators.data.sample import FEWEST_ROWS, Sample
from estimators.data.screening import check_signals
from estimators.data.timeline import times_of, usable_rows
from estimators.models.conditions import (
    conditioned,
    cycle_terms,
    drift_terms,
    driver_lags,
    drivers_of,
)
from estimators.models.discrete import ROWS_PER_CELL
from estimators.models.far_lags import choose_far_lags
from estimators.models.order import choose_order
from estimators.models.table import Model
from estimators.question import Question


def chosen_sample(
    recording: Recording,
    history: Integers,
    model: Model,
    question: Question,
    uniform: bool,
    notices: list[str],
) -> tuple[Sample, int]:
    """The sample, and the longest lag that was tried. If `uniform`, all pairs get the same lags."""
    given = named(question.given, recording.labels)
    signals = recording.without(given) if given else recording
    order = reach = 1 if question.order is None else question.order
    rows = usable_rows(history, order)
    values, missing = _prepared(model, signals)
    plain = Sample(values, signals.labels, rows, order, missing, history=history)

    steps, trials = times_of(recording)
    terms = [] if question.season is None else cycle_terms(plain, steps, question.season)
    terms += drift_terms(plain, steps, trials) if question.detrend else []
    drivers = drivers_of(recording.without(signals.labels), model) if given else values[:0]
    shown = []
    if len(drivers) and question.order is None:
        shown = driver_lags(conditioned(plain, terms, drivers[:0], []).net_of_conditions, drivers)

    def at_order(order: int) -> Sample:
        # A table has room for few lags, so it takes only those that show.
        lags = sorted(
            {*range(order + 1), *(shown if plain.symbolic else range(max(shown, default=0) + 1))}
        )
        sample = replace(plain, rows=usable_rows(history, order), order=order)
        return _with_room(
            conditioned(sample, terms, drivers, lags if len(drivers) else []), question
        )

    sample = at_order(order)
    if question.order is None:
        order = choose_order(model, sample)
        sample = sample if order == 1 else at_order(order)
        notices.append(f"Chose order {order}, by the Bayesian information criterion.")
        if max(shown, default=0) > order:
            notices.append(f"What is given shows at lags up to {max(shown)}, so those count too.")
        far, reach = choose_far_lags(sample)
        if far is not None and uniform:
            sample = at_order(int(far.max()))
            notices[-1] = f"Chose order {sample.order}, the longest lag at which a link shows."
        elif far is not None:
            sample, found = replace(sample, far=far), listed(np.unique(far[far > 0]).tolist())
            notices.append(
                f"Of the lags up to {reach}, these show too: {found}. Only the pairs concerned get "
                f"them, which makes the order {sample.longest_lag} in all."
            )
            if not model.pair_rows:
                sample = replace(
                    sample,
                    rows=np.intersect1d(sample.rows, usable_rows(history, sample.longest_lag)),
                )
    return sample, reach


def _with_room(sample: Sample, question: Question) -> Sample:
    """Refuse conditions that the rows cannot bear."""
    if sample.conditions is None:
        return sample
    options = " and ".join(name for name in question.extras if name != "same_step")
    if sample.symbolic:
        strata, symbols = (
            len(np.unique(sample.conditions[0, sample.rows])),
            int(sample.values.max()) + 1,
        )
        needed = ROWS_PER_CELL * strata * symbols ** (sample.order + 1)
        cause = f"{options} would split each table of symbols into {strata:,} parts"
        advice = "; use --model gaussian or poisson, or a lower order"
    else:
        needed = FEWEST_ROWS + 2 * (sample.order + len(sample.conditions))
        cause, advice = f"{options} would add {len(sample.conditions)} regressors", ""
    if sample.size < needed:
        raise ValueError(
            f"too few rows: {cause}, which needs {needed:,} and not {sample.size:,}{advice}"
        )
    return sample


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
