"""What both of a pair's fits are given: other columns, a cycle, and the record's slow drift.

For a model of numbers each is a set of regressors. For one of symbols they are coded together, and
split each table into strata.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtri

from estimators.arrays import Integers
from estimators.data.recording import Recording
from estimators.data.sample import Sample
from estimators.data.timeline import times_of, usable_rows
from estimators.models.counting.tables import joint_code
from estimators.models.far_lags import FALSE_ALARMS, innovations
from estimators.models.gaussian import standardized
from estimators.models.table import Model
from estimators.question import Question

MOST_HARMONICS = 50
SHORT_CYCLE = 31  # up to which every harmonic is taken
MOST_COSINES = 16
MOST_SEPARATE_TRIALS = 32  # more are detrended as one record
LONGEST_DRIVER_LAG = 50
ROWS_PER_REGRESSOR = 20
OWN_LAGS = 4  # enough to whiten a signal while its conditions are chosen


class Conditions:
    """Those that a question asks for. `given` is the recording without its signals."""

    def __init__(self, sample: Sample, given: Recording, model: Model, question: Question) -> None:
        steps, trials = times_of(given)
        self._terms = _cycle_terms(sample, steps, question.season) if question.season else []
        self._terms += _drift_terms(sample, steps, trials) if question.detrend else []
        self._drivers = _drivers_of(given, model) if given.labels else sample.values[:0]
        self.shown: list[int] = []  # the drivers' lags that the data call for
        if len(self._drivers) and question.order is None:
            rest = _conditioned(sample, self._terms, self._drivers, []).net_of_conditions
            self.shown = _driver_lags(rest, self._drivers)

    def at_order(self, sample: Sample, order: int) -> Sample:
        """The sample at this order, with the drivers at its lags and at those that show."""
        assert sample.history is not None
        sample = replace(sample, rows=usable_rows(sample.history, order), order=order)
        # A table has room for few lags, so it takes none between those that show.
        shown = self.shown if sample.symbolic else range(max(self.shown, default=0) + 1)
        lags = sorted({*range(order + 1), *shown}) if len(self._drivers) else []
        return _conditioned(sample, self._terms, self._drivers, lags)


def _drivers_of(given: Recording, model: Model) -> NDArray:
    """The given columns as the model reads signals. Words become 0/1 indicators for numbers."""
    if model.takes in ("symbols", "anything"):
        return model.prepare(given.values)
    drivers = []
    for label, values in zip(given.labels, given.values, strict=True):
        if label in given.words:
            drivers += list(values == np.unique(values)[1:, None])
        elif model.takes != "counts":
            drivers.append(model.prepare(values[None])[0])
        else:
            drivers.append(
                np.log1p(values) if ((values >= 0) & (values % 1 == 0)).all() else values
            )
    return standardized(np.array(drivers).reshape(-1, given.values.shape[1]))


def _cycle_terms(sample: Sample, steps: Integers, period: float) -> list[NDArray]:
    """Sines and cosines, a little past the last harmonic that shows; or each row's phase."""
    if sample.symbolic:
        phases = _stretches(sample)
        exact = period % 1 == 0 and period <= 2 * phases
        return [steps % int(period) if exact else (steps % period * (phases / period)).astype(int)]
    count = max(int(min(period / 2, MOST_HARMONICS, sample.size / ROWS_PER_REGRESSOR)), 1)
    waves = np.cumprod(np.tile(np.exp(2j * np.pi * steps / period), (count, 1)), axis=0)
    if period > SHORT_CYCLE:
        whitened = innovations(_at_order(sample, OWN_LAGS))
        powers = (whitened @ waves.real.T) ** 2 + (whitened @ waves.imag.T) ** 2
        powers *= 2 / np.maximum(np.count_nonzero(whitened, axis=1, keepdims=True), 1)
        shown = np.flatnonzero(powers.max(axis=0) > chdtri(2, 0.05 / powers.size))
        waves = waves[: 4 + 3 * shown.max(initial=0) // 2]  # the next few may just fail to show
    return [*waves.real, *waves.imag]


def _drift_terms(sample: Sample, steps: Integers, trials: Integers) -> list[NDArray]:
    """A parabola and the slowest cosines in each trial; or each row's stretch of the record."""
    if trials[-1] - trials[0] >= MOST_SEPARATE_TRIALS:
        steps, trials = np.arange(len(steps)), np.zeros_like(trials)
    # With as many terms as the root of the rows, their bias stays within the intervals' own error.
    each = (
        _stretches(sample) / 2 if sample.symbolic else min(np.sqrt(sample.size) / 3, MOST_COSINES)
    )
    terms: list[NDArray] = []
    for trial in np.unique(trials):
        within = trials == trial
        count, start = round(each * within.mean()), steps[within].min()
        time = (steps - start + 0.5) / (steps[within].max() - start + 1)
        if sample.symbolic:
            terms.append(within * (1 + time * max(count, 1)).astype(int).clip(1, count + 1))
        else:
            cosines = np.cos(np.pi * np.arange(count + 1)[:, None] * time)
            terms += list(np.vstack([cosines, time, time**2][: 2 + (count > 1)]) * within)
    return terms


def _driver_lags(sample: Sample, drivers: NDArray) -> list[int]:
    """The lags at which the drivers tell of some signal, beyond their shorter lags and its past."""
    assert sample.history is not None
    affordable = sample.size / (ROWS_PER_REGRESSOR * len(drivers))
    reach = int(min(LONGEST_DRIVER_LAG, affordable, np.median(sample.history)))
    if reach <= 1:
        return []
    own, count = min(OWN_LAGS, reach), len(drivers) * (reach + 1)
    both = replace(
        sample, values=np.vstack([sample.values, drivers]), missing=None, conditions=None
    )
    numbers = _at_order(replace(both, values=standardized(both.values)), reach)
    rows = numbers.rows[:20_000]
    lagged = numbers.values[len(sample.values) :, rows - np.arange(reach + 1)[:, None]]
    lagged = lagged.transpose(1, 0, 2).reshape(count, -1)
    among, shown = lagged @ lagged.T, np.zeros(reach + 1, bool)
    for signal in numbers.values[: len(sample.values)]:
        past = signal[rows - np.arange(own + 1)[:, None]]
        across = past @ lagged.T
        products = np.block([[past @ past.T, across], [across.T, among]])
        last = np.roll(np.arange(len(products)), -1)  # the present goes last
        ridge = 1e-9 * len(rows) * np.eye(len(last))
        parts = np.linalg.cholesky(products[np.ix_(last, last)] + ridge)[-1, own:] ** 2
        gains = parts[:-1].reshape(reach + 1, -1).sum(axis=1) * (len(rows) - len(last)) / parts[-1]
        shown |= gains > chdtri(len(drivers), FALSE_ALARMS / (len(sample.values) * reach))
    return np.flatnonzero(shown).tolist()


def _conditioned(
    sample: Sample, terms: Sequence[NDArray], drivers: NDArray, lags: Sequence[int]
) -> Sample:
    """Given these terms, and the drivers at these lags."""
    assert sample.history is not None
    terms = [*terms, *(np.roll(driver, lag) for driver in drivers for lag in lags)]
    rows = sample.rows[sample.history[sample.rows] >= max(lags, default=0)]
    if not terms or not len(rows):
        return replace(sample, rows=rows)
    if sample.symbolic:
        strata = np.unique_inverse(joint_code(terms, len(sample.history))).inverse_indices
        return replace(
            sample, rows=rows, conditions=strata.astype(np.min_scalar_type(strata.max()))[None]
        )
    # An orthonormal basis of what the terms span, since some may repeat others.
    table = np.array(terms, float)
    table -= table[:, rows].mean(axis=1, keepdims=True)
    sizes, axes = np.linalg.eigh(table[:, rows] @ table[:, rows].T / len(rows))
    kept = sizes > 1e-10
    return replace(sample, rows=rows, conditions=(axes[:, kept] / np.sqrt(sizes[kept])).T @ table)


def _stretches(sample: Sample) -> int:
    """So many parts of a cycle leave an error that falls faster than the intervals narrow."""
    return round(sample.size ** (1 / 3))


def _at_order(sample: Sample, order: int) -> Sample:
    """Or as it is, if the trials are too short for that."""
    assert sample.history is not None
    rows = np.flatnonzero(sample.history >= order)
    return replace(sample, rows=rows, order=order) if len(rows) > sample.size / 4 else sample
