"""Signs that another question would suit the record better."""

import numpy as np

from estimators.arrays import Floats, Integers
from estimators.data.sample import Sample
from estimators.models.evidence import Evidence
from estimators.models.far_lags import as_channels, chance_height, innovations

OUTWEIGHS = 3
MOST_SIGNALS, MOST_POINTS = 16, 8192  # that are searched for a cycle
LEAST_SHARE = 0.02  # of two signals' variance, for a cycle to matter
SHARPNESS = 25  # of a cycle's power, over that of the frequencies on either side
YEARS = (365.25, 52.18, 8766, 260.9)  # in days, weeks, hours and working days


def same_step_advice(sample: Sample, evidence: Evidence) -> list[str]:
    """Each signal's strongest link within a step, beside its strongest lagged one."""
    channels, owner = as_channels(sample, most=0)
    whitened = innovations(channels)
    sizes = np.sqrt(np.vecdot(whitened, whitened)) + 1e-9
    squares = (whitened @ whitened.T / np.outer(sizes, sizes)) ** 2 * (owner[:, None] != owner)
    strongest = np.zeros(len(sample.labels))
    np.maximum.at(strongest, owner, squares.max(axis=0).clip(max=0.999))
    shown = strongest[strongest * channels.size > chance_height(squares.size)]
    same = -np.log1p(-shown).sum() / 2
    lagged = (evidence.plugin - evidence.bias_low / (2 * evidence.rows)).max(axis=0).sum()
    if same <= OUTWEIGHS * lagged:
        return []
    return [
        f"The signals share far more within a step (about {same:.2g} nats) than across steps "
        f"({lagged:.2g}). If influence is faster than the sampling, count it (--same-step)."
    ]


def cycle_advice(sample: Sample, steps: Integers, trials: Integers) -> list[str]:
    """A sharp line in the spectra of two signals or more, within the longest trial."""
    rows = np.flatnonzero(trials == np.bincount(trials).argmax())
    times = steps[rows] - steps[rows[0]]
    if not 40 <= times[-1] < 4 * len(rows):
        return []
    some = slice(None, None, -(-len(sample.labels) // MOST_SIGNALS))
    series = sample.net_of_conditions.values[some, rows[0] : rows[-1] + 1]
    if times[-1] >= len(rows):
        series, known = np.zeros((len(series), times[-1] + 1)), series
        series[:, times] = known - known.mean(axis=1, keepdims=True)
    block = -(-series.shape[1] // MOST_POINTS)
    views = {1: series[:, :MOST_POINTS]}
    if block > 1:
        whole = series[:, : series.shape[1] // block * block]
        views[block] = np.einsum("sbt->sb", whole.reshape(len(series), -1, block), dtype=float)
    for stride, view in views.items():
        if line := _shared_line(view):
            cycles, signals = line
            period = _period(
                series[signals], cycles / (view.shape[1] * stride), 1 / (view.shape[1] * stride)
            )
            return [
                f"The signals share a cycle of {period:g} rows, which can pass for links. "
                f"To ask what they tell beyond it, say --season {period:g}."
            ]
    return []


def _shared_line(series: Floats) -> tuple[int, Integers] | None:
    """How many cycles the series hold, and the two signals that show them best."""
    power = _power(series, series.shape[1])
    shares = power / (power.sum(axis=1, keepdims=True) + 1e-30)
    candidates = np.flatnonzero(np.count_nonzero(shares > LEAST_SHARE, axis=0) >= 2)
    lines = []
    for cycles in candidates[candidates >= 4].tolist():
        sides = shares[:, max(cycles - 12, 1) : cycles - 1], shares[:, cycles + 2 : cycles + 13]
        level = np.max([np.median(side, axis=1) for side in sides if side.size], axis=0)
        sharp = shares[:, cycles] * (shares[:, cycles] > np.maximum(SHARPNESS * level, LEAST_SHARE))
        if np.count_nonzero(sharp) >= 2:
            lines.append((sharp.sum(), cycles, sharp.argsort()[-2:]))
    if not lines:
        return None
    # The strongest line may be a harmonic of a slower one.
    strongest = max(lines, key=lambda line: line[0])[1]
    return next(
        line[1:]
        for line in lines
        if abs(strongest / line[1] - round(strongest / line[1])) < 1.5 / line[1]
    )


def _period(series: Floats, frequency: float, doubt: float) -> float:
    """Of the peak near this frequency, as a year or in as few digits as the record allows."""
    rows = series.shape[1]
    padded = 1 << max(min(16 * rows, 2**21), rows).bit_length()
    power = _power(series, padded).sum(axis=0)
    first, last = (round((frequency + side * doubt) * padded) for side in (-1, 1))
    period = padded / (first + power[first : last + 1].argmax())
    for plain in (*YEARS, *(round(period, digits) for digits in range(4))):
        if abs(rows / plain - rows / period) < 0.15:
            return plain
    return float(period)


def _power(series: Floats, points: int) -> Floats:
    centred = series.astype(np.float32) - series.mean(axis=1, keepdims=True).astype(np.float32)
    return np.abs(np.fft.rfft(centred, points, norm="forward")) ** 2
