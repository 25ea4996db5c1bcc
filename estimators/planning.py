"""Rows for a half-width, and the half-width for some rows: Theorems 2 and 3 of Quinn et al."""

import math
from dataclasses import dataclass

from scipy.special import lambertw, ndtri

from estimators.checks import check_positive, check_share, whole_number


@dataclass(frozen=True, kw_only=True)
class FiniteSampleBound:
    """Theorem 2: plug-in estimates on a finite alphabet, valid at every sample size.

    `mixing_steps` (d) and `minorization` (λ) describe the whole network: from any state, the law
    of its last `order` + 1 rows after d transitions is at least λ times one fixed law.

    >>> bound = FiniteSampleBound(signals=6, symbols=2, mixing_steps=2, minorization=1)
    >>> round(bound.half_width(10**8), 4)
    0.2056
    """

    signals: int
    symbols: int
    mixing_steps: int
    minorization: float
    order: int = 1
    confidence: float = 0.95

    def __post_init__(self) -> None:
        whole_number("signals", self.signals, 2)
        check_share("confidence", self.confidence)
        whole_number("symbols", self.symbols, 2)
        whole_number("order", self.order, 1)
        # Any sooner, the rows still include one of the starting state's.
        whole_number(f"at order {self.order}, mixing_steps", self.mixing_steps, self.order + 1)
        if not 0 < self.minorization <= 1:
            raise ValueError(f"minorization must be above 0 and at most 1, not {self.minorization}")
        if (2 * self.order + 1) * math.log10(self.symbols) > 100:
            raise ValueError(f"{self.symbols} symbols at order {self.order} make over 1e100 cells")

    def half_width(self, rows: int, *, segments: int = 1) -> float:
        """δ in nats, or infinity where the rows are too few for the theorem to say anything.

        The rows may come in several unbroken `segments`, each of which pays for its own start.
        """
        whole_number("rows", rows, 1)
        error = self._memory * (2 * segments / rows + self._deviations / math.sqrt(rows))  # ε
        spread = self._cells * error
        return -4 * spread * math.log(error) if spread <= 0.5 else math.inf

    def rows(self, half_width: float) -> int:
        """The fewest rows that give this δ."""
        check_positive("half_width", half_width)
        error, scaled = 0.5 / self._cells, half_width / (4 * self._cells)
        if scaled < -error * math.log(error):
            error = math.exp(lambertw(-scaled, -1).real)
        slack = error / self._memory  # = 2/n + deviations/√n, a quadratic in √n
        return _square((self._deviations + math.sqrt(self._deviations**2 + 8 * slack)) / slack / 2)

    @property
    def _cells(self) -> float:
        return float(self.symbols) ** (2 * self.order + 1)

    @property
    def _memory(self) -> float:
        return self.mixing_steps / self.minorization

    @property
    def _deviations(self) -> float:
        events = 8 * self.signals * (self.signals - 1) * self._cells
        return math.sqrt(2 * math.log(events / (1 - self.confidence)))


@dataclass(frozen=True, kw_only=True)
class AsymptoticBound:
    """Theorem 3: parametric estimates, for many rows. The confidence is erf(δ √(n / 2σ))^R.

    `variance` (σ) bounds n times the variance of each of the R pairs' estimates.

    >>> AsymptoticBound(signals=6, variance=0.2).rows(0.01)
    19679
    """

    signals: int
    variance: float
    confidence: float = 0.95

    def __post_init__(self) -> None:
        whole_number("signals", self.signals, 2)
        check_share("confidence", self.confidence)
        check_positive("variance", self.variance)

    def half_width(self, rows: int) -> float:
        """δ in nats."""
        whole_number("rows", rows, 1)
        pairs = self.signals * (self.signals - 1)
        return simultaneous_quantile(pairs, self.confidence) * math.sqrt(self.variance / rows)

    def rows(self, half_width: float) -> int:
        """The fewest rows that give this δ."""
        check_positive("half_width", half_width)
        return _square(self.half_width(1) / half_width)


def simultaneous_quantile(pairs: int, confidence: float) -> float:
    """The z with erf(z / √2)^R = confidence. By Šidák's inequality it suits any correlation."""
    miss = -math.expm1(math.log(confidence) / pairs)
    return float(-ndtri(miss / 2))


def _square(root_of_rows: float) -> int:
    if not root_of_rows < 1e150:
        raise ValueError("that half-width needs more than 1e300 rows")
    return max(1, math.ceil(root_of_rows**2))
