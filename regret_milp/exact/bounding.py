"""The bound of one node of the search, and the trees found on the way."""

import math
import threading

import numpy as np

from ..heuristics.local_search import improve_tree
from ..record import Record
from .relaxations.program import FREE, OFF
from .relaxations.rival import Rival

P = dict(root_window=3, root_stall=0.05, node_stall=0.05, allowance=0.1, viol=0.01, nviol=0.05, trace=0, ls=5, slow=0.25, drop=0.2)


class Bounder:
    """`step` divides every regret, or is 0. `floor` is the least bound of all that was discarded."""

    def __init__(self, record: Record, step: float) -> None:
        self.record, self.step = record, step
        self.floor = math.inf
        self.tried: set[int] = set()
        self._lock = threading.Lock()

    @property
    def cutoff(self) -> float:
        """A node with this bound holds nothing worth finding."""
        regret = self.record.regret
        return min(regret * (1 - 0.9 * self.record.run.gap), regret - self.step * (1 - 2e-5))

    def rounded_up(self, bound: float) -> float:
        if not self.step or math.isinf(bound):
            return bound
        return max(bound, self.step * math.ceil(bound / self.step - 1e-5))

    def discard(self, bound: float) -> None:
        with self._lock:
            self.floor = min(self.floor, self.rounded_up(bound))

    def prove(self, bound: float) -> None:
        """`bound` holds for all that has not been discarded."""
        self.record.prove(min(self.rounded_up(bound), self.floor))

    def tighten(self, rival: Rival, bound: float, *, root: bool) -> float:
        """Add rows and columns until the node is settled, or they stop paying."""
        program, values, before, settling = rival.program, [], math.inf, False
        while program.solve():
            value = program.lp.value
            gap = min(self.cutoff, 2 * abs(value) + 1) - value
            allowance = P["allowance"] * gap if gap > 0 else -gap
            if gap > 0 and before - value < P["drop"] * gap and not settling and len(program.fractional):
                allowance = math.inf
            loss, priced = rival.price(allowance, insist=gap <= 0)
            before = value if priced else math.inf
            dual = program.dual_bound()
            rival.bound = dual - loss
            bound = max(bound, dual - loss)
            if P["trace"] and (root or P["trace"] > 1):
                print(f"{self.record.run.seconds:.2f} v={value:.4f} dual={dual:.4f} loss={loss:.4f} ub={self.record.regret:.4f} cols+{priced} arcs+{len(program.wanted)} rows={len(program.row_kind)} sub={len(program.subtours)} cols={len(program.arc_of)} own={len(program.rival_columns)} nz={program.lp.highs.getNumNz()} it={program.lp.pivots} frac={len(program.fractional)} live={program.choices.arcs}")
            if root:
                self.prove(bound)
            if bound >= self.cutoff:
                return bound
            arcs = program.add_arcs(program.wanted)
            if priced or (arcs and gap <= 0):
                continue
            if settling:
                return bound
            subtours = program.separate_subtours()
            whole = not len(program.fractional)
            if not subtours and (whole or root):
                self.round(rival, polish=False)
            if not subtours and value - dual <= P["allowance"] * gap:
                values.append(value)
                if not whole and _stalled(values, gap, rival.node_rounds, root):
                    if not root and loss == math.inf:
                        rival.bound = dual - rival.price(1e99, False)[0]
                        bound = max(bound, rival.bound)
                    if not root or loss <= P["allowance"] * gap:
                        return bound
                    settling = True
                    continue
            share = 0.0 if whole and not subtours else P["viol"] if root else P["nviol"]
            if not rival.separate(max(share * gap, 1e-8)) + subtours + arcs:
                return bound
            rival.purge()
        return math.inf

    def round(self, rival: Rival, *, polish: bool) -> None:
        """Offer the tree nearest to the LP's solution; improve it if it is good, or if asked."""
        program, record = rival.program, self.record
        tree = program.rounded()
        key = hash((np.sort(tree).tobytes(), polish))
        if not len(tree) or key in self.tried:
            return
        if len(self.tried) > 100_000:
            self.tried.clear()
        self.tried.add(key)
        if (record.offer(tree) or polish) and not len(record.rules.rows.lower):
            near = record.graph.mask(program.used if record.tree is None else np.append(program.used, record.tree))
            near &= record.rules.allowed
            record.offer(improve_tree(record.graph, tree, near, record.rules.required, record.run))

    def fixed_by_reduced_cost(self, rival: Rival) -> np.ndarray:
        """The program's state, less every choice whose cost alone would reach the cutoff."""
        program = rival.program
        state, cost = program.state.copy(), program.reduced_cost
        dear = (state == FREE) & (rival.bound + cost >= self.cutoff)
        if dear.any():
            self.discard(rival.bound + cost[dear].min())
            state[dear] = OFF
        return state


def _stalled(values: list[float], gap: float, rounds: int, root: bool) -> bool:
    if root:
        window = P["root_window"]
        return len(values) > window and values[-1] - values[-1 - window] < P["root_stall"] * gap
    share = P["node_stall"] if len(values) <= rounds else P["slow"]
    return len(values) > 1 and values[-1] - values[-2] < share * gap
