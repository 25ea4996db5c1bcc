"""The interval methods of Quinn et al. None is a default: they miss, or are very wide."""

import numpy as np

from estimators.arrays import Floats
from estimators.checks import whole_number
from estimators.intervals.method import Bounds, Estimation
from estimators.intervals.network_var import VarFit
from estimators.models.parametric.pairs import Maximum
from estimators.planning import FiniteSampleBound, simultaneous_quantile

MAY_MISS = "The {!r} intervals often miss the truth; the regret is then no guarantee."


def finite_sample_bounds(
    estimation: Estimation, *, mixing_steps: int, minorization: float
) -> Bounds:
    """Theorem 2: the plug-in value ± δ, given the network's d and λ."""
    sample, evidence = estimation.sample, estimation.evidence
    _require(estimation, "finite-sample", sample.symbolic, "discrete")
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


def delta_bounds(estimation: Estimation) -> Bounds:
    """Lemma 2: the estimate ± z standard errors."""
    centre, errors = standard_errors(estimation)
    estimation.notices.append(MAY_MISS.format("delta"))
    quantile = simultaneous_quantile(estimation.sample.pairs, estimation.confidence)
    return _around(estimation, centre, quantile * errors)


def standard_errors(estimation: Estimation) -> tuple[Floats, Floats]:
    """Each pair's estimate and its standard error, by the delta method."""
    sample, evidence = estimation.sample, estimation.evidence
    if estimation.model.whole_network:
        information = VarFit(sample).information()
        centre = information.parameters.reshape(evidence.plugin.shape)
        return centre, information.standard_errors.reshape(centre.shape)
    # A maximum's gradient in the parameters is 0, so of the sandwich only the gains' own
    # long-run variance is left.
    variance = np.maximum(evidence.row_variance, evidence.batch_variance * bool(sample.order))
    return evidence.plugin, np.sqrt(variance / sample.size)


def region_bounds(estimation: Estimation, *, draws: int = 1000, seed: int = 0) -> Bounds:
    """Section V: the range of the information over VAR coefficients drawn from their region."""
    _require(estimation, "region", estimation.model.linear, "var")
    draws, seed = whole_number("draws", draws, 1), whole_number("seed", seed, 0)
    estimation.notices.append(MAY_MISS.format("region"))
    return VarFit(estimation.sample).region(draws, estimation.confidence, seed)


def entropy_region_bounds(estimation: Estimation, *, draws: int = 200, seed: int = 0) -> Bounds:
    """Remark 2: the ranges of the two entropies, each over its own parameters' region."""
    sample, plugin = estimation.sample, estimation.evidence.plugin
    model = estimation.model.likelihood
    _require(estimation, "entropy-region", bool(model), "var, threshold, bilinear or garch")
    assert model is not None
    draws, seed = whole_number("draws", draws, 1), whole_number("seed", seed, 0)
    confidence = 1 - (1 - estimation.confidence) / len(sample.labels) ** 2  # regions in all
    lower, upper = plugin.copy(), plugin.copy()
    for group in sample.groups(len(sample.labels), by_target=True):
        own = model.fit_alone(sample, group)
        own_changes = _entropy_changes(own, draws, confidence, seed)
        for source, target, fit in zip(
            *group.pairs, model.fit_sources(sample, group, own), strict=True
        ):
            changes = _entropy_changes(fit, draws, confidence, seed)
            lower[source, target] += own_changes.min() - changes.max()
            upper[source, target] += own_changes.max() - changes.min()
    return Bounds(np.maximum(lower, 0), plugin, upper)


@np.errstate(all="ignore")
def _entropy_changes(fit: Maximum, draws: int, confidence: float, seed: int) -> Floats:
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


def _around(estimation: Estimation, centre: Floats, half_width: Floats | float) -> Bounds:
    cap = estimation.evidence.cap
    estimate = np.minimum(centre, cap)
    return Bounds(
        np.maximum(estimate - half_width, 0), estimate, np.minimum(estimate + half_width, cap)
    )


def _require(estimation: Estimation, interval: str, fits: bool, models: str) -> None:
    if not estimation.sample.order:
        raise ValueError(f"the interval {interval!r} is for rows in time, not independent rows")
    if not fits:
        raise ValueError(
            f"the interval {interval!r} needs the model {models}, not {estimation.model.name}"
        )
