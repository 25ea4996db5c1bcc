"""Recipes that draw an interval for every ordered pair of nodes, or NaN for no arc.

The uniform, plane, unit and layers recipes are modelled on the literature's Ya, Mo, Ka and La
classes; they are not those papers' own files.
"""

import numpy as np
from numpy.random import RandomState

from ..arrays import Floats

Bounds = tuple[Floats, Floats]  # lower and upper


def uniform(nodes: int, random: RandomState) -> Bounds:
    lower = random.uniform(0, 10, (nodes, nodes))
    return lower, random.uniform(lower, 10)


def plane(nodes: int, random: RandomState, distortion: float) -> Bounds:
    distance = _distances(random.uniform(0, 50, (nodes, 2)))
    lower = random.uniform(distance * (1 - distortion), distance)
    return lower, random.uniform(lower, distance * (1 + distortion))


def unit(nodes: int, random: RandomState) -> Bounds:
    """Every interval is [0, 1], on a path plus random edges: mean degree about four."""
    present = (random.uniform(size=(nodes, nodes)) < 2 / nodes) | np.eye(nodes, k=1, dtype=bool)
    return np.where(present, 0.0, np.nan), np.where(present, 1.0, np.nan)


def layers(nodes: int, random: RandomState) -> Bounds:
    """A free clique, a layer tied twice to it, and an apex tied to all of that layer."""
    half = nodes // 2
    upper = np.full((nodes, nodes), np.nan)
    upper[:half, :half] = 0
    for node in range(half, nodes - 1):
        upper[random.choice(half, 2, replace=False), node] = 1
        upper[node, nodes - 1] = 1
    return upper * 0, upper


def var_tree(nodes: int, random: RandomState) -> Bounds:
    coupling = np.diag(random.uniform(0.2, 0.6, nodes))
    for child in range(1, nodes):
        coupling[child, random.randint(child)] = random.uniform(0.1, 0.5)
    return _information_intervals(coupling, 2_000, random)


def var_dense(nodes: int, random: RandomState) -> Bounds:
    return _information_intervals(_stable(random.normal(size=(nodes, nodes))), 20_000, random)


def var_spatial(nodes: int, random: RandomState) -> Bounds:
    """Neighbours drive each other about equally, so the weights are nearly symmetric."""
    decay = np.exp(-1.5 * np.sqrt(nodes) * _distances(random.uniform(size=(nodes, 2))))
    coupling = decay * random.uniform(0.7, 1.3, (nodes, nodes))
    np.fill_diagonal(coupling, 0.3)
    return _information_intervals(_stable(coupling), 20_000, random)


def _distances(points: Floats) -> Floats:
    return np.linalg.norm(points[:, None] - points[None], axis=2)


def _stable(coupling: Floats) -> Floats:
    return 0.9 * coupling / np.abs(np.linalg.eigvals(coupling)).max()


def _information_intervals(coupling: Floats, steps: int, random: RandomState) -> Bounds:
    """Fisher-z intervals on order-1 directed information, in nats, from one VAR(1) run.

    A published instance must never change, so this does not call `estimators`, which may.
    """
    from scipy.special import ndtri

    nodes, burn_in = len(coupling), 100
    series = random.normal(size=(steps + burn_in, nodes))
    for step in range(1, len(series)):
        series[step] += coupling @ series[step - 1]
    series = series[burn_in:] - series[burn_in:].mean(axis=0)
    past, now = series[:-1], series[1:]
    gram, cross = past.T @ past, past.T @ now
    power, own = np.diag(gram), np.diag(cross)
    source_left = power[:, None] - gram**2 / power
    np.fill_diagonal(source_left, np.nan)
    target_left = (now**2).sum(axis=0) - own**2 / power
    correlation = (cross - gram * own / power) / np.sqrt(source_left * target_left)
    z = np.arctanh(np.abs(correlation))
    margin = -ndtri(0.025 / (nodes * (nodes - 1))) / np.sqrt(steps)
    return np.log(np.cosh(np.maximum(z - margin, 0))), np.log(np.cosh(z + margin))
