"""Directed information from a likelihood: fit each target without and with each source."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from estimators.arrays import Flags, Floats
from estimators.data.sample import Group, Sample, Terms
from estimators.models.evidence import Evidence
from estimators.models.gaussian import linear_delays
from estimators.models.parametric.likelihood import Likelihood

ROWS_PER_PARAMETER = 5


class PairRows(NamedTuple):
    """What one target is predicted from. The pasts have the latest step in their first column."""

    present: Floats  # (N,)
    own_past: Floats  # (N, order), and more columns where a far lag was chosen
    source_past: Floats  # likewise, or (N, 0) in the model without a source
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
        evidence = Evidence(sample)
        for group in sample.groups(len(sample.labels), by_target=True):
            own = self.fit_alone(sample, group)
            baseline, gains = own.log_densities(), []
            for fit in self.fit_sources(sample, group, own):
                # Where the fit with a source found a higher peak, the source gets no credit for it.
                shared, alone = fit.parameters[: len(own.parameters)], baseline
                if own.likelihood.loss(shared) < -baseline.mean():
                    alone = own.likelihood.log_likelihood(own.likelihood.maximize(shared))
                gains.append(fit.log_densities() - alone)
            fitted = len(fit.parameters)
            evidence.record_gains(group, np.array(gains))
            evidence.record_parameters(
                group.pairs, added=fitted - len(own.parameters), fitted=fitted
            )
            evidence.inflation[group.pairs] = [_variance_doubt(each) for each in gains]
            evidence.inflation[group.pairs] += self.moves_variance * _outlier_doubt(baseline)
        evidence.bias_high += self.searched
        evidence.delay = linear_delays(sample)
        return evidence

    def fit_alone(self, sample: Sample, group: Group) -> Maximum:
        """Of a group's one target."""
        terms = group.terms[0]
        likelihood = self._build(sample, (*terms[: group.own], terms[-1]), group.own)
        return Maximum(likelihood, likelihood.maximize())

    def fit_sources(self, sample: Sample, group: Group, own: Maximum) -> Iterator[Maximum]:
        for terms in group.terms:
            likelihood = self._build(sample, terms, group.own)
            # From the fit without a source, the climb cannot end below it.
            guess = np.zeros(np.size(likelihood.start))
            guess[: len(own.parameters)] = own.parameters[: len(guess)]
            yield Maximum(likelihood, likelihood.maximize(guess))

    def _build(self, sample: Sample, terms: Terms, own: int) -> Likelihood:
        columns = np.array([sample.term(*term) for term in terms])
        restarts = np.diff(sample.rows, prepend=-2) > 1
        try:
            built = self.build(PairRows(columns[-1], columns[:own].T, columns[own:-1].T, restarts))
        except ValueError as error:
            source, target = (sample.labels[series] for series, _ in terms[-2:])
            given = "its own past" if source == target else f"column {source!r}"
            raise ValueError(f"column {target!r} cannot be fitted on {given}: {error}") from error
        if sample.size < (needed := ROWS_PER_PARAMETER * np.size(built.start)):
            raise ValueError(
                f"too few rows: {sample.size} for a model of {np.size(built.start)} parameters, "
                f"which needs {needed}"
            )
        return built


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
