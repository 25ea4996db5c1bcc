"""Threshold, bilinear and GARCH signals, for tests and for the coverage study."""

import numpy as np

BURN_IN = 200


def driven_pair(model, link, rows, random):
    """White noise that drives a signal of this kind, and a third of that kind on its own."""
    source, *shocks = random.normal(size=(3, BURN_IN + rows))
    kind = {"threshold": threshold, "bilinear": bilinear, "garch": garch}[model]
    driven, alone = (
        list(kind((strength * np.roll(source, 1)).tolist(), noise.tolist()))
        for strength, noise in zip((link, 0), shocks, strict=True)
    )
    return np.column_stack([source, driven, alone])[BURN_IN:]


def threshold(drives, shocks):
    value = 0.0
    for drive, shock in zip(drives, shocks, strict=True):
        value = (0.5 * value - 0.8 + drive if value > 0.3 else 0.2 - 0.4 * value - drive) + shock
        yield value


def bilinear(drives, shocks):
    value = last_shock = 0.0
    for drive, shock in zip(drives, shocks, strict=True):
        value, last_shock = (0.3 + 0.25 * last_shock + 0.6 * drive) * value + shock, shock
        yield value


def garch(drives, shocks):
    value, error, variance = 0.0, 0.0, 1.0
    for drive, shock in zip(drives, shocks, strict=True):
        variance = 0.1 + 0.1 * error**2 + 0.8 * variance
        error = shock * (variance + 2 * drive**2) ** 0.5
        value = 0.3 * value + drive + error
        yield value
