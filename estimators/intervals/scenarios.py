"""Weights that the data leave possible: the estimates, plus draws of their joint errors."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from estimators.arrays import Flags, Floats, Integers
from estimators.intervals.method import Bounds
from estimators.models.evidence import Evidence

# Let f(s) be the mean weight of the best tree under the truth plus s times the noise; it is convex.
# The point tree's mean loss is f(0) - f(1) + f'(1), at most f'(1). Scenarios with κ times the noise
# have the mean regret f(√(1 + κ²)) - f(1), which for κ = √3 is at least f'(1).
AMPLIFIED = np.sqrt(3)
DEVIATIONS = 4  # of the amplified error, beyond which no draw goes


@dataclass(frozen=True, eq=False)
class Scenarios:
    """Of `pairs`, among which (source, target) is source * signals + target."""

    signals: int
    symmetric: bool
    pairs: Integers
    estimate: Floats
    errors: Floats  # [pair, batch]
    scale: Floats  # of the errors
    unseen: Floats
    blind: Flags  # a table with too few rows: its batches say nothing, so it takes either end
    lowest: Floats
    highest: Floats

    @classmethod
    def of(cls, bounds: Bounds, evidence: Evidence, order: int) -> "Scenarios":
        signals, batches = len(evidence.errors), evidence.batches
        others = ~np.eye(signals, dtype=bool)
        scale = AMPLIFIED * np.sqrt(batches / (batches - 1))
        unseen, blind = bounds.unseen * (others & ~evidence.sparse), evidence.sparse & others
        reach = DEVIATIONS * scale * np.sqrt(np.vecdot(evidence.errors, evidence.errors))
        # An estimate near 0 shows too small an error. So that its rivals can lose to it by what it
        # may really hold, they can fall that far below 0.
        floor = -2 * np.sqrt(max(order, 1)) / evidence.size
        lowest = np.where(blind, bounds.lower, np.maximum(bounds.estimate - reach, floor)) * others
        highest = np.where(blind, bounds.upper, bounds.estimate + reach + unseen) * others
        arrays = bounds.estimate, evidence.errors, scale, unseen, blind, lowest, highest
        flat: list[Any] = [each.reshape(signals**2, *each.shape[2:]) for each in arrays]
        return cls(signals, not order, np.arange(signals**2), *flat)

    def among(self, places: Integers) -> "Scenarios":
        """Of some of the pairs."""
        arrays = (item for item in vars(self).items() if isinstance(item[1], np.ndarray))
        return replace(self, **{name: array[places] for name, array in arrays})

    def draw(self, count: int, random: np.random.Generator) -> Floats:
        """[scenario, pair]. One weight a batch serves all pairs, so that they move together."""
        weights = random.standard_normal((count, self.errors.shape[1]), np.float32)
        drawn = weights @ self.errors.T * self.scale
        drawn += self.estimate
        if self.blind.any():
            drawn[:, self.blind] = random.choice([-np.inf, np.inf], (count, self.blind.sum()))
        np.maximum(drawn, self.lowest, out=drawn)
        return np.minimum(drawn, self.highest - self.unseen, out=drawn)

    def draw_unseen(self, count: int, random: np.random.Generator) -> Floats | None:
        """What the record may hide from all batches alike, such as a drift, to add to a draw."""
        if not self.unseen.any():
            return None
        # It grows as the square of a source's normal offset, and 1 scenario in 20 has all of it.
        shares = np.minimum(random.chisquare(1, (count, self.signals)) / 3.84, 1)
        sources, targets = np.divmod(self.pairs, self.signals)
        return np.maximum(shares[:, sources], shares[:, targets] * self.symmetric) * self.unseen
