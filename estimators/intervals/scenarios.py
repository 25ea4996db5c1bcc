"""Weights that the data leave possible: the estimates, plus draws of their joint errors."""

import numpy as np

from estimators.arrays import Floats, Integers
from estimators.intervals.method import Bounds
from estimators.models.evidence import Evidence

# Let f(s) be the mean weight of the best tree under the truth plus s times the noise; it is convex.
# The point tree's mean loss is f(0) - f(1) + f'(1), at most f'(1). Scenarios with κ times the noise
# have the mean regret f(√(1 + κ²)) - f(1), which for κ = √3 is at least f'(1).
AMPLIFIED = np.sqrt(3)
DEVIATIONS = 4  # of the amplified error, beyond which no draw goes
PAIRS_AT_ONCE = 2048  # so that their draws stay in the cache


class Scenarios:
    """All arrays are flat, with the pair (source, target) at source * signals + target."""

    def __init__(self, bounds: Bounds, evidence: Evidence, order: int) -> None:
        errors = evidence.errors
        self._signals, self._symmetric = len(errors), not order
        batches, others = evidence.batches, ~np.eye(len(errors), dtype=bool)
        self._errors = errors.reshape(-1, errors.shape[2])
        self._scale = (AMPLIFIED * np.sqrt(batches / (batches - 1))).ravel()
        self._estimate = bounds.estimate.ravel()
        self._unseen = (bounds.unseen * (others & ~evidence.sparse)).ravel()
        # The batches of a table with too few rows say nothing: it takes either end of its interval.
        self._blind = (evidence.sparse & others).ravel()
        reach = DEVIATIONS * self._scale * np.sqrt(np.vecdot(self._errors, self._errors))
        # An estimate near 0 shows too small an error. So that its rivals can lose to it by what it
        # may really hold, they can fall that far below 0.
        floor = -2 * np.sqrt(max(order, 1)) / evidence.size.ravel()
        lowest, highest = (
            np.maximum(self._estimate - reach, floor),
            self._estimate + reach + self._unseen,
        )
        self.lowest = np.where(self._blind, bounds.lower.ravel(), lowest) * others.ravel()
        self.highest = np.where(self._blind, bounds.upper.ravel(), highest) * others.ravel()

    def draw(self, count: int, random: np.random.Generator, pairs: Integers) -> Floats:
        """[scenario, pair]. One weight a batch serves all pairs, so that they move together."""
        weights = random.standard_normal((count, self._errors.shape[1]), np.float32)
        drawn = np.empty((count, len(pairs)))
        for start in range(0, len(pairs), PAIRS_AT_ONCE):
            some, out = pairs[start:][:PAIRS_AT_ONCE], drawn[:, start:][:, :PAIRS_AT_ONCE]
            moved = weights @ self._errors[some].T * self._scale[some] + self._estimate[some]
            if (blind := self._blind[some]).any():
                moved[:, blind] = random.choice([-np.inf, np.inf], moved[:, blind].shape)
            moved.clip(self.lowest[some], self.highest[some] - self._unseen[some], out=out)
        return drawn

    def draw_unseen(
        self, count: int, random: np.random.Generator, pairs: Integers
    ) -> Floats | None:
        """What the record may hide from all batches alike, such as a drift, to add to a draw."""
        if not self._unseen.any():
            return None
        # It grows as the square of a source's normal offset, and 1 scenario in 20 has all of it.
        shares = np.minimum(random.chisquare(1, (count, self._signals)) / 3.84, 1)
        sources, targets = np.divmod(pairs, self._signals)
        return (
            np.maximum(shares[:, sources], shares[:, targets] * self._symmetric)
            * self._unseen[pairs]
        )
