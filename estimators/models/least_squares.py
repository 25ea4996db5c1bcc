"""Every pair's linear regressions, from one covariance matrix of all signals at all lags."""

from dataclasses import dataclass

import numpy as np

from estimators.arrays import Floats
from estimators.checks import no_signal

EXACT = 1e-12  # a residual variance this small, of a signal with variance 1, is rounding error


@dataclass(frozen=True, eq=False)
class Regressions:
    """Each target on its own past, and on that together with each source."""

    own_variances: Floats  # [target], s_u
    own_weights: Floats  # [target, lag]
    variances: Floats  # [target, source], s_e
    source_weights: Floats  # [target, source, lag]
    target_weights: Floats  # [target, source, lag], on the target's past beside that source


def regress(covariances: Floats, labels: tuple) -> Regressions:
    """Partial out each target's past once, then regress what is left on each source."""
    lags = slice(1 if len(covariances) > 1 else 0, None)  # with no past, a source's present
    own = np.einsum("abss->sab", covariances)
    least = np.linalg.eigvalsh(own)[:, 0]
    if least.min() < EXACT:
        raise no_signal(labels[least.argmin()], "follows exactly from its own past")
    inverse = np.linalg.inv(own[:, 1:, 1:])
    own_weights = (inverse @ own[:, 1:, :1])[:, :, 0]
    own_variances = own[:, 0, 0] - np.vecdot(own[:, 0, 1:], own_weights)

    cross = covariances[lags].transpose(3, 2, 0, 1)  # [target, source, its lag, target's lag]
    explained = cross[..., 1:] @ inverse[:, None]
    among = own[:, lags, lags] - explained @ cross[..., 1:].mT
    toward = cross[..., 0] - np.vecdot(cross[..., 1:], own_weights[:, None, None])
    same, identity = np.eye(len(labels), dtype=bool), np.eye(among.shape[-1])
    among += EXACT / 100 * identity  # a lag that repeats one of the target's adds nothing
    among[same], toward[same] = identity, 0
    weights = np.linalg.solve(among, toward[..., None])[..., 0]
    variances = own_variances[:, None] - np.vecdot(weights, toward)
    if variances.min() < EXACT:
        target, source = np.argwhere(variances < EXACT)[-1]
        raise no_signal(labels[target], f"follows exactly from column {labels[source]!r}")
    beside = np.zeros(weights.shape)
    beside[..., : own_weights.shape[1]] = (
        own_weights[:, None] - (weights[:, :, None] @ explained)[:, :, 0]
    )
    parts = (own_variances, own_weights, variances, weights, beside)
    return Regressions(*map(np.ascontiguousarray, parts))
