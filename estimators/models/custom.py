"""A user's own log-likelihood, as a model."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from estimators.arrays import Floats
from estimators.data.sample import Sample
from estimators.models.gaussian import gaussian_scores, standardized
from estimators.models.parametric.likelihood import Likelihood
from estimators.models.parametric.pairs import PairLikelihood, PairRows
from estimators.models.table import Model


def likelihood_model(build: Callable[[PairRows], Likelihood], *, name: str = "likelihood") -> Model:
    """A model for `directed_information`, from a function that gives one target's `Likelihood`.

    `build` is called for each target without a source, and then with each source. It gets the
    values in their own units. The source's parameters come last, and have no effect at 0.

    >>> def logistic(rows):
    ...     design = np.column_stack([np.ones(len(rows.present)), rows.own_past, rows.source_past])
    ...     sign = 2 * rows.present - 1
    ...     start = np.zeros(design.shape[1])
    ...     return Likelihood(lambda θ: -np.logaddexp(0, -sign * (design @ θ)), start)
    >>> spikes = np.random.default_rng(0).integers(2, size=(1000, 2))
    >>> spikes[1::2, 1] = spikes[::2, 0]
    >>> from estimators import directed_information
    >>> (directed_information(spikes, model=likelihood_model(logistic)).lower > 0).tolist()
    [[False, True], [False, False]]
    """
    pairs = PairLikelihood(build)
    return Model(name, pairs, np.asarray, _linear_order_scores, likelihood=pairs)


def _linear_order_scores(sample: Sample) -> Floats:
    return gaussian_scores(replace(sample, values=standardized(sample.values)))
