"""The interval methods of Quinn et al. None is a default: they miss, or are very wide."""

from numbers import Integral
from typing import TYPE_CHECKING

import numpy as np

from estimators.data.sample import Floats
from estimators.intervals.network_var import VarFit
from estimators.models.discrete import discrete_evidence
from estimators.models.evidence import Bounds
from estimators.models.gaussian import gaussian_evidence
from estimators.models.parametric.pairs import Fit, PairLikelihood
from estimators.models.parametric.regression import LINEAR
from estimators.planning import FiniteSampleBound, simultaneous_quantile

if TYPE_CHECKING:
    from estimators.intervals.table import Estimation

MAY_MISS = "The {!r} intervals often miss the truth; the regret is then no guarantee."


def finite_sample_bounds(
    estimation: "Estimation", *, mixing_steps: int, minorization: float
) -> Bounds:
    """Theorem 2: the plug-in value ± δ, given the network's d and λ."""
    sample, evidence = estimation.sample, estimation.evidence
    _require(
        estimation, "finite-sample", estimation.model.evidence is discrete_evidence, "discrete"
    )
    bound = FiniteSampleBound(
        signals=len(sample.labels),
        symbols=int(sample.values.max()) + 1,
        order=sample.order,
        mixing_steps=mixing_steps,
        minorization=minorization,
        confidence=estimation.confidence,
    )
    segments = 1 + int(np.count_nonzero(np.diff(sample.rows) > 1))
    half_width = bound.half_width(sample.size, segments=segments)
    most = float(np.max(evidence.cap))
    if half_width >= most:
        estimation.notices.append(
            f"Theorem 2 rules out no value with {sample.size:,} rows; "
            f"it needs about {bound.rows(most):.2g} to begin to."
        )
    return _around(estimation, evidence.plugin, half_width)


def delta_bounds(estimation: "Estimation") -> Bounds:
    """Lemma 2: the estimate ± z standard errors."""
    sample, evidence = estimation.sample, estimation.evidence
    if estimation.model.name == "var":
        information = VarFit(sample).information()
        centre = information.parameters.reshape(evidence.plugin.shape)
        errors = information.standard_errors.reshape(centre.shape)
    else:
        # A maximum's gradient in the parameters is 0, so of the sandwich only the gains' own
        # long-run variance is left.
        centre, errors = evidence.plugin, np.sqrt(evidence.variance / sample.size)
    estimation.notices.append(MAY_MISS.format("delta"))
    quantile = simultaneous_quantile(sample.pairs, estimation.confidence)
    return _around(estimation, centre, quantile * errors)


def region_bounds(estimation: "Estimation", *, draws: int = 1000, seed: int = 0) -> Bounds:
    """Section V: the range of the information over VAR coefficients drawn from their region."""
    _require(estimation, "region", estimation.model.evidence is gaussian_evidence, "var")
    _check_draws(draws, seed)
    estimation.notices.append(MAY_MISS.format("region"))
    return VarFit(estimation.sample).region(draws, estimation.confidence, seed)


def entropy_region_bounds(estimation: "Estimation", *, draws: int = 200, seed: int = 0) -> Bounds:
    """Remark 2: the ranges of the two entropies, each over its own parameters' region."""
    sample, plugin = estimation.sample, estimation.evidence.plugin
    model = estimation.model.evidence
    model = LINEAR if model is gaussian_evidence else model
    fits = "var, threshold, bilinear or garch"
    _require(estimation, "entropy-region", isinstance(model, PairLikelihood), fits)
    assert isinstance(model, PairLikelihood)
    _check_draws(draws, seed)
    confidence = 1 - (1 - estimation.confidence) / len(sample.labels) ** 2  # regions in all
    lower, upper = plugin.copy(), plugin.copy()
    for target in range(len(sample.labels)):
        own = model.fit_alone(sample, target)
        own_changes = _entropy_changes(own, draws, confidence, seed)
        for source, fit in model.fit_sources(sample, target, own):
            changes = _entropy_changes(fit, draws, confidence, seed)
            lower[source, target] += own_changes.min() - changes.max()
            upper[source, target] += own_changes.max() - changes.min()
    return np.maximum(lower, 0), plugin, upper


@np.errstate(all="ignore")
def _entropy_changes(fit: Fit, draws: int, confidence: float, seed: int) -> Floats:
    """H(θ) - H(estimate) over the region. Rows weighted by their likelihood ratio follow θ."""
    fitted = fit.log_densities()
    region = fit.likelihood.sandwich(fit.parameters)
    drawn = region.sample_region(draws, confidence=confidence, seed=seed)
    changes = [0.0]
    for parameters in drawn.clip(*fit.likelihood.limits):
        densities = fit.likelihood.log_likelihood(parameters)
        weights = np.exp(densities - fitted)
        changes.append(fitted.mean() - weights @ densities / weights.sum())
    return np.array(changes)[np.isfinite(changes)]


def _around(estimation: "Estimation", centre: Floats, half_width: Floats | float) -> Bounds:
    cap = estimation.evidence.cap
    estimate = np.minimum(centre, cap)
    return np.maximum(estimate - half_width, 0), estimate, np.minimum(estimate + half_width, cap)


def _require(estimation: "Estimation", interval: str, fits: bool, models: str) -> None:
    if not estimation.sample.order:
        raise ValueError(f"the interval {interval!r} is for rows in time, not independent rows")
    if not fits:
        raise ValueError(
            f"the interval {interval!r} needs the model {models}, not {estimation.model.name}"
        )


def _check_draws(draws: int, seed: int) -> None:
    for name, value, least in (("draws", draws, 1), ("seed", seed, 0)):
        if not isinstance(value, Integral) or value < least:
            raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")
