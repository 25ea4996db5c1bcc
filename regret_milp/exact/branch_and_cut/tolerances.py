"""When two numbers count as equal. Costs are scaled so that a good tree's regret is 100."""

from regret_milp.highs.lp import DUAL_TOLERANCE

ZERO = DUAL_TOLERANCE / 10  # an LP's value or dual, or a difference of costs, that is only rounding
LEAST_GAIN = 10 * DUAL_TOLERANCE  # HiGHS would not act on a row or column that is worth less
WHOLE = 100 * DUAL_TOLERANCE  # an x this close to 0 or 1 counts as such
