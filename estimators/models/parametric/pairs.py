"""Directed information from a likelihood: fit each target without and with each source."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from estimators.arrays import Flags, Floats
from estimators.data.sample import Sample
from estimators.models.evidence import Evidence, likelihood_evidence
from estimators.models.parametric.likelihood import Likelihood

ROWS_PER_PARAMETER = 5


class PairRows(NamedTuple):
    """What one target is predicted from. The pasts have the latest step in their first column."""

    present: Floats  # (N,)
    own_past: Floats  # (N, order)
    source_past: Floats  # (N, order), or (N, 0) in the model without a source
    restarts: Flags  # (N,), true where the row before is not the step before


class Maximum(NamedTuple):
    likelihood: Likelihood
    parameters: Floats

    def log_densities(self) -> Floats:
        return self.likelihood.log_likelihood(self.parameters)


@dataclass(frozen=True)
class PairLikelihood:
    """A model's evidence: the gain in log-likelihood that each source's past brings.

    `searched` is how much a source may add by chance to twice the total gain, beyond 1 for each
    of its parameters, through the choice of something that the data do not determine.
    `moves_variance` says whether a source may change the noise's size, and so excuse an outlier.
    """

    build: Callable[[PairRows], Likelihood]
    searched: float = 0.0
    moves_variance: bool = True

    def __call__(self, sample: Sample) -> Evidence:
        doubts = np.ones((len(sample.labels), len(sample.labels)))

        def fit_target(target: int) -> Floats:
            gains = np.zeros((len(sample.labels), sample.size))
            own = self.fit_alone(sample, target)
            baseline = own.log_densities()
            for source, fit in self.fit_sources(sample, target, own):
                # Where the fit with a source found a higher peak, the source gets no credit for it.
                shared, alone = fit.parameters[: len(own.parameters)], baseline
                if own.likelihood.loss(shared) < -baseline.mean():
                    alone = own.likelihood.log_likelihood(own.likelihood.maximize(shared))
                gains[source] = fit.log_densities() - alone
                doubts[source, target] = _variance_doubt(gains[source])
            if self.moves_variance:
                doubts[:, target] += _outlier_doubt(baseline)
            return gains

        own, full = (np.size(self._build(sample, 0, source).start) for source in (None, 1))
        if sample.size < ROWS_PER_PARAMETER * full:
            raise ValueError(
                f"too few rows: {sample.size} for a model of {full} parameters, "
                f"which needs {ROWS_PER_PARAMETER * full}"
            )
        evidence = likelihood_evidence(sample, fit_target, added=full - own, fitted=full)
        bias_high = full - own + self.searched
        return replace(evidence, bias_high=bias_high, inflation=doubts)

    def fit_alone(self, sample: Sample, target: int) -> Maximum:
        likelihood = self._build(sample, target, None)
        return Maximum(likelihood, likelihood.maximize())

    def fit_sources(
        self, sample: Sample, target: int, own: Maximum
    ) -> Iterator[tuple[int, Maximum]]:
        for source in range(len(sample.labels)):
            if source != target:
                likelihood = self._build(sample, target, source)
                # From the fit without a source, the climb cannot end below it.
                guess = np.zeros(np.size(likelihood.start))
                guess[: len(own.parameters)] = own.parameters[: len(guess)]
                yield source, Maximum(likelihood, likelihood.maximize(guess))

    def _build(self, sample: Sample, target: int, source: int | None) -> Likelihood:
        try:
            return self.build(_rows(sample, target, source))
        except ValueError as error:
            given = "its own past" if source is None else f"column {sample.labels[source]!r}"
            place = f"column {sample.labels[target]!r} cannot be fitted on {given}"
            raise ValueError(f"{place}: {error}") from error


def _variance_doubt(gains: Floats) -> float:
    """The factor that adds three standard errors to a variance, which skewed gains understate."""
    squares = (gains - gains.mean()) ** 2
    return 1 + 3 * float(squares.std() / max(squares.mean(), 1e-100) / np.sqrt(len(gains)))


def _outlier_doubt(log_densities: Floats) -> float:
    """N times the squared change in the mean log-density if the worst row were excused.

    That would sharpen every other row's forecast alike, so the gains' spread does not show it.
    """
    rows = len(log_densities)
    share = 2 * (log_densities.mean() - log_densities.min()) / rows  # of the noise's variance
    return rows * float(np.log1p(-min(share, 0.98)) / 2) ** 2


def _rows(sample: Sample, target: int, source: int | None) -> PairRows:
    past = sample.rows - np.arange(1, sample.order + 1)[:, None]
    return PairRows(
        present=sample.values[target].take(sample.rows),
        own_past=sample.values[target].take(past).T,
        source_past=(past[:0] * 0.0 if source is None else sample.values[source].take(past)).T,
        restarts=np.diff(sample.rows, prepend=-2) > 1,
    )
