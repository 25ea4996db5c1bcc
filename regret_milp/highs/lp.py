"""The one place that calls HiGHS: checked calls, arrays in and out, and solves that can stop."""

from collections.abc import Callable
from typing import Any

import highspy
import numpy as np

from ..arrays import Floats, Ints, Mask
from ..linear import Entries
from ..run import Run
from .scheduler import open_pool

DUAL_TOLERANCE = 1e-8  # a tenth of HiGHS's own, since a bound loses it once for each column
_Status = highspy.HighsModelStatus
_DUAL_SIMPLEX, _PRIMAL_SIMPLEX = 1, 4
_STATE_KNOWN = (_Status.kOptimal, _Status.kInfeasible)
_PERTURBATION = "dual_simplex_cost_perturbation_multiplier"
_FIRST_PIVOTS, _MOST_PIVOTS = 2000, 10**9
_SECONDS_AT_A_TIME = 1.0  # Ctrl-C is seen only between calls
_PRIMAL_TOLERANCE, _LEAST_ROW_SCALE = 1e-7, 1 / 128  # the first is HiGHS's own
_WORK_A_SOLVE, _WORK_A_PIVOT = 40_000, 1000


def checked(status: highspy.HighsStatus) -> None:
    """HiGHS reports a bad option or model by its return value alone."""
    if status == highspy.HighsStatus.kError:
        raise RuntimeError("HiGHS refused a call")


def new_highs(**options: Any) -> highspy.Highs:
    highs = highspy.Highs()
    for name, value in {"output_flag": False, **options}.items():
        checked(highs.setOptionValue(name, value))
    return highs


class LinearProgram:
    """A minimisation that changes a little between solves, each of which starts from the last.

    HiGHS gets each row at about unit length. Devex starts afresh after every edit, and would else
    take a long row's violation for a large one, which doubles the pivots.
    """

    def __init__(self, run: Run) -> None:
        open_pool()
        self.run = run
        self.highs = new_highs(
            presolve="off",
            solver="simplex",
            simplex_dual_edge_weight_strategy=1,  # Devex needs no weights recomputed after an edit
            simplex_scale_strategy=0,
            dual_feasibility_tolerance=DUAL_TOLERANCE,
            primal_feasibility_tolerance=_PRIMAL_TOLERANCE * _LEAST_ROW_SCALE,
        )
        self.primal_feasible = False
        self.value = -np.inf
        self.columns = self.row_duals = self.column_duals = self.row_scale = np.zeros(0)

    def add_rows(self, lower: Floats, upper: Floats, entries: Entries) -> None:
        length = np.sqrt(np.bincount(entries.line, entries.value**2.0, len(lower)))
        scale = 0.5 ** np.log2(length.clip(1, 1 / _LEAST_ROW_SCALE)).round()
        matrix = compressed(len(lower), entries._replace(value=entries.value * scale[entries.line]))
        checked(self.highs.addRows(len(lower), lower * scale, upper * scale, *matrix))
        self.row_scale = np.append(self.row_scale, scale)
        self.primal_feasible = False

    def add_columns(self, cost: Floats, lower: Floats, upper: Floats, entries: Entries) -> None:
        entries = entries._replace(value=entries.value * self.row_scale[entries.across])
        checked(self.highs.addCols(len(cost), cost, lower, upper, *compressed(len(cost), entries)))

    def delete(self, rows: Ints, columns: Ints) -> None:
        checked(self.highs.deleteRows(len(rows), rows.astype(np.int32)))
        checked(self.highs.deleteCols(len(columns), columns.astype(np.int32)))
        self.row_scale = np.delete(self.row_scale, rows)

    def set_bounds(self, columns: Ints, lower: Floats, upper: Floats) -> None:
        columns = columns.astype(np.int32)
        checked(self.highs.changeColsBounds(len(columns), columns, lower, upper))
        self.primal_feasible = False

    def set_row_floors(self, rows: Ints, lower: Floats) -> None:
        for row, floor in zip(rows.tolist(), (lower * self.row_scale[rows]).tolist(), strict=True):
            checked(self.highs.changeRowBounds(row, floor, np.inf))
            self.primal_feasible = False

    def basic(self) -> tuple[Mask, Mask]:
        """The basic columns and rows. Deleting a basic row or a nonbasic column keeps the basis."""
        status, variables = self.highs.getBasicVariables()  # type: ignore[attr-defined]
        checked(status)
        basic = np.zeros(self.highs.getNumCol() + len(variables), np.bool_)
        basic[variables] = True  # row r is given as -1 - r
        return basic[: -len(variables)], basic[: -len(variables) - 1 : -1]

    def __deepcopy__(self, memo: dict[int, Any]) -> "LinearProgram":
        twin = LinearProgram(self.run)
        twin.row_scale = self.row_scale
        checked(twin.highs.passModel(self.highs.getLp()))
        checked(twin.highs.setBasis(self.highs.getBasis()))
        return twin

    def solve(self) -> bool:
        """Whether the program is feasible."""
        if not self.highs.getNumCol():
            return False  # every program here has a row that must sum to 1
        status = self._finish(_PRIMAL_SIMPLEX if self.primal_feasible else _DUAL_SIMPLEX)
        if status not in _STATE_KNOWN:  # start afresh, and from now on as HiGHS would
            self.highs.clearSolver()
            self.highs.setOptionValue("simplex_scale_strategy", 2)
            self.highs.setOptionValue("primal_feasibility_tolerance", _PRIMAL_TOLERANCE)
            status = self._finish(_DUAL_SIMPLEX)
        if status not in _STATE_KNOWN:
            raise RuntimeError(f"HiGHS failed on a linear program: {status.name}")
        self.primal_feasible = status == _Status.kOptimal
        if self.primal_feasible:
            solution = self.highs.getSolution()
            self.value = self.highs.getObjectiveValue()
            self.columns = np.array(solution.col_value)
            self.row_duals = np.array(solution.row_dual) * self.row_scale
            self.column_duals = np.array(solution.col_dual)
        return self.primal_feasible

    def estimator(self, pivots: int) -> Callable[[], float]:
        """A function that estimates the value in a few pivots from the present basis."""
        highs, basis = self.highs, self.highs.getBasis()

        def estimate() -> float:
            infeasible = self._simplex(_DUAL_SIMPLEX, pivots, perturb=False) == _Status.kInfeasible
            value = np.inf if infeasible else highs.getObjectiveValue()
            highs.setBasis(basis)
            return value

        return estimate

    def _finish(self, strategy: int) -> highspy.HighsModelStatus:
        # Perturbed costs slow a short solve down, but a long one may be stalling for want of them.
        status = self._simplex(strategy, _FIRST_PIVOTS, perturb=False)
        while status in (_Status.kIterationLimit, _Status.kTimeLimit):
            # Each call perturbs afresh and so loses ground. Short ones might never end.
            status = self._simplex(strategy, _MOST_PIVOTS, perturb=True)
        return status

    def _simplex(self, strategy: int, pivots: int, *, perturb: bool) -> highspy.HighsModelStatus:
        highs = self.highs
        highs.setOptionValue("simplex_strategy", strategy)
        highs.setOptionValue("simplex_iteration_limit", pivots)
        highs.setOptionValue(_PERTURBATION, float(perturb))
        seconds = min(self.run.seconds_left, _SECONDS_AT_A_TIME)
        # An LP's limit counts the time of all earlier solves too.
        highs.setOptionValue("time_limit", highs.getRunTime() + seconds)
        self.run.check()
        highs.run()
        done = int(highs.getInfoValue("simplex_iteration_count")[1])
        self.run.lp_work += _WORK_A_SOLVE + done * (_WORK_A_PIVOT + highs.getNumNz() // 16)
        return highs.getModelStatus()


def compressed(lines: int, entries: Entries) -> tuple[int, np.ndarray, np.ndarray, Floats]:
    order = np.argsort(entries.line, kind="stable")
    starts = np.searchsorted(entries.line[order], np.arange(lines)).astype(np.int32)
    return len(order), starts, entries.across[order].astype(np.int32), entries.value[order]
