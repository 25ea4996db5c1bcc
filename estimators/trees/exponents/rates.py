"""Error exponents and crossover rates of a known distribution."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from estimators.checks import check_share, listed
from estimators.trees.distributions.discrete import DiscreteTree, JointTable
from estimators.trees.distributions.gaussian import GaussianTree
from estimators.trees.exponents.discrete import RowLaw, TreeLaw
from estimators.trees.exponents.gaussian import GaussianLaw
from estimators.trees.exponents.search import TIE, Law, Pair, slowest_crossover
from estimators.trees.spanning import edges_of, heaviest_tree

Edge = tuple[Hashable, Hashable]
Distribution = DiscreteTree | GaussianTree | ArrayLike


@dataclass(frozen=True)
class Crossover:
    """The chance that two pairs' empirical informations change places falls like exp(-n · rate).

    That is a rate of decay, and no probability: it leaves out every slower factor.
    """

    rate: float
    approximation: float  # Euclidean: half the squared signal-to-noise ratio; not a bound
    edge: Edge
    rival: Edge
    edge_information: float
    rival_information: float


@dataclass(frozen=True)
class ErrorExponent(Crossover):
    """K_P, the rate of a wrong Chow-Liu tree, which is that of the slowest crossover."""

    tree: list[Edge] = field(repr=False)
    error_tree: list[Edge] = field(repr=False)  # the likeliest wrong tree: `rival` for `edge`

    def rows(self, rarity: float = 0.01) -> float:
        """Where exp(-n · rate) falls to `rarity`: an order of magnitude, not a guarantee."""
        check_share("rarity", rarity, 0.01)
        return math.ceil(-math.log(rarity) / self.rate) if self.rate else math.inf


def error_exponent(distribution: Distribution) -> ErrorExponent:
    """K_P of a joint table with one axis a variable, a `DiscreteTree` or a `GaussianTree`.

    A distribution that is no tree is held to its Chow-Liu tree. If that is not unique, K_P is 0.

    >>> noisy = [[0.7, 0.3], [0.3, 0.7]]
    >>> star = DiscreteTree([-1, 0, 0, 0], [[1 / 3, 2 / 3], noisy, noisy, noisy])
    >>> round(error_exponent(star.joint()).rate, 6)
    0.023245
    """
    return exponent_of(*_law(distribution))


def crossover_rate(distribution: Distribution, edge: Edge, rival: Edge) -> Crossover:
    """J for any two pairs of a distribution's variables. The more informative becomes `edge`."""
    law, labels = _law(distribution)
    pairs = []
    for pair in (edge, rival):
        if len(pair) != 2 or pair[0] == pair[1] or not set(pair) <= set(labels):
            raise ValueError(f"{pair!r} is no pair of the variables {listed(labels)}")
        pairs.append((labels.index(pair[0]), labels.index(pair[1])))
    stronger, weaker = sorted(pairs, key=lambda pair: -law.information[pair])
    return _crossover(law, labels, stronger, weaker)


def _law(distribution: Distribution) -> tuple[Law, Sequence[Hashable]]:
    if isinstance(distribution, DiscreteTree):
        return TreeLaw(distribution), distribution.labels
    if isinstance(distribution, GaussianTree):
        return GaussianLaw(distribution.covariance), distribution.labels
    if (axes := np.ndim(distribution)) < 3:
        raise ValueError(
            f"a joint table needs an axis for each of at least 3 variables, and this has {axes}; "
            "for rows of data, use pilot_exponent"
        )
    cells = JointTable(distribution).cells
    codes = np.indices(cells.shape, dtype=np.min_scalar_type(max(cells.shape)))[:, cells > 0]
    return RowLaw(codes, cells[cells > 0], range(axes)), range(axes)


def exponent_of(law: Law, labels: Sequence[Hashable]) -> ErrorExponent:
    if len(labels) < 3:
        raise ValueError(f"{listed(labels)} have only one tree; at least 3 variables are needed")
    parents = heaviest_tree(law.information)
    slowest = _crossover(law, labels, *slowest_crossover(law, parents))
    tree = [_named(edge, labels) for edge in edges_of(parents)]
    error_tree = [slowest.rival if edge == slowest.edge else edge for edge in tree]
    return ErrorExponent(**vars(slowest), tree=tree, error_tree=error_tree)


def _crossover(law: Law, labels: Sequence[Hashable], edge: Pair, rival: Pair) -> Crossover:
    informations = float(law.information[edge]), float(law.information[rival])
    tied = informations[0] - informations[1] <= TIE
    rates = (0.0, 0.0) if tied else law.rates(edge, rival)
    return Crossover(*rates, _named(edge, labels), _named(rival, labels), *informations)


def _named(pair: Pair, labels: Sequence[Hashable]) -> Edge:
    return labels[min(pair)], labels[max(pair)]
