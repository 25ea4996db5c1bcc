"""Autoregressions with normal noise that least squares can fit: linear, and with a threshold."""

import numpy as np

from estimators.arrays import Floats
from estimators.compiling import compiled
from estimators.models.parametric.likelihood import Likelihood
from estimators.models.parametric.pairs import PairLikelihood, PairRows

HALF_LOG_TAU = np.log(2 * np.pi) / 2
SMALLEST_REGIME = 0.15  # of the rows


def linear_fit(features: Floats, present: Floats) -> tuple[Floats, float]:
    """The intercept and weights, and the noise's standard deviation."""
    means, level = features.mean(axis=0), present.mean()
    centred = features - means
    weights = np.linalg.lstsq(centred.T @ centred, centred.T @ present, rcond=1e-13)[0]
    deviation = float(np.sqrt(np.mean((present - level - centred @ weights) ** 2)))
    if deviation < 1e-6:
        raise ValueError("it is predicted exactly, so the information is not finite")
    return np.append(level - means @ weights, weights), deviation


def regression(features: Floats, present: Floats) -> Likelihood:
    """y = c + features · w + σ ε, with θ = (ln σ, c, w)."""
    weights, deviation = linear_fit(features, present)

    def noise(theta: Floats) -> Floats:
        return (present - theta[1] - features @ theta[2:]) / np.exp(theta[0])

    def scores(theta: Floats) -> Floats:
        errors = noise(theta)
        pull = errors / np.exp(theta[0])
        return np.vstack([errors**2 - 1, pull, pull * features.T]).T

    return Likelihood(
        lambda theta: -(noise(theta) ** 2) / 2 - (theta[0] + HALF_LOG_TAU),
        np.append(np.log(deviation), weights),
        scores=scores,
    )


def _linear(rows: PairRows) -> Likelihood:
    return regression(np.hstack([rows.own_past, rows.source_past]), rows.present)


def _threshold(rows: PairRows) -> Likelihood:
    """Two regressions, one for each side of a threshold on the target's last value.

    The threshold converges at the rate 1/n, so it is found first and then treated as known.
    """
    features = np.vstack([rows.own_past.T, rows.source_past.T])
    last = rows.own_past[:, 0]
    by_last = np.argsort(last)
    table = np.column_stack([np.ones(len(last)), features.T, rows.present]).take(by_last, axis=0)
    squares = _running_squares(table)[:-1] + _running_squares(table[::-1].copy())[-2::-1]
    below = np.arange(1, len(last))
    fewest = max(SMALLEST_REGIME * len(last), table.shape[1])
    allowed = (np.diff(last[by_last]) > 0) & (np.minimum(below, len(last) - below) >= fewest)
    best = np.where(allowed, squares, np.inf).argmin()
    high = (last > last[by_last[best]]) & allowed.any()
    return regression(np.vstack([features, high, high * features]).T, rows.present)


@compiled()
def _running_squares(table: Floats) -> Floats:
    """The last column's residual sum of squares on the others, after each row (by rotations)."""
    rows, width = table.shape
    triangle, row, squares = np.zeros((width, width)), np.empty(width), np.empty(rows)
    total = 0.0
    for time in range(rows):
        for column in range(width):
            row[column] = table[time, column]
        for pivot in range(width - 1):
            length = np.sqrt(triangle[pivot, pivot] ** 2 + row[pivot] ** 2)
            if length > 1e-9:
                cosine, sine = triangle[pivot, pivot] / length, row[pivot] / length
                for column in range(pivot, width):
                    above = triangle[pivot, column]
                    triangle[pivot, column] = cosine * above + sine * row[column]
                    row[column] = cosine * row[column] - sine * above
        total += row[-1] ** 2
        squares[time] = total
    return squares


LINEAR = PairLikelihood(_linear, moves_variance=False)
THRESHOLD = PairLikelihood(_threshold, searched=4, moves_variance=False)
