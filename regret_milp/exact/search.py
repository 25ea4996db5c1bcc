"""Branch and bound over any relaxation: dives from the most promising node, on several threads."""

import copy
import heapq
import itertools
import math
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from .bounding import Bounder
from .highs import Stopped
from .relaxations.program import FREE, OFF, ON
from .relaxations.rival import Rival

P = dict(probes=6, pivots=40, reliable=1, dive=20, polish=5, mode=0, base=0.5, trace=0)
_SECONDS_ALONE = 0.3  # a shorter search gains less from threads than they cost
_WAITING_BYTES = 200e6  # beyond this, dives finish their subtrees and so add no waiting nodes


class _Branch(NamedTuple):
    edge: int
    side: int  # 0 or 1
    distance: float


class _Node(NamedTuple):
    value: float  # its parent's LP value, which is a better guide than the proven bound
    serial: int
    bound: float
    state: np.ndarray
    branch: _Branch | None


class Search:
    def __init__(self, bounder: Bounder, rival: Rival, bound: float) -> None:
        self.bounder, self.run, self.rival = bounder, bounder.record.run, rival
        self.serial = itertools.count()
        self.waiting = [_Node(bound, next(self.serial), bound, rival.program.state, None)]
        self.diving: dict[int, float] = {}  # the bound of each thread's dive
        self.changed = threading.Condition()
        self.abandoned = False
        graph = bounder.record.graph
        self.gains, self.trials = np.zeros((2, 2, graph.arcs))
        self.all_gains, self.all_trials = 1e-6, 1
        self.widths = graph.upper - graph.lower

    def finish(self, most_nodes: float = math.inf) -> bool:
        """Search until all is settled, which returns True, or until `most_nodes` are done."""
        self.last_node = self.run.nodes + most_nodes
        alone = self.run.seconds + _SECONDS_ALONE
        threaded = self.run.threads > 1 and math.isinf(most_nodes)
        self._work(self.bounder, self.rival, alone if threaded else math.inf)
        if threaded and self.waiting:
            shared = (self.bounder.record, self.bounder.record.graph, self.rival.program.graph, self.rival.program.choices, self.run)
            with ThreadPoolExecutor(self.run.threads - 1) as pool:
                others = [
                    pool.submit(self._work, self.bounder, copy.deepcopy(self.rival, {id(part): part for part in shared}), math.inf)
                    for _ in range(self.run.threads - 1)
                ]
                self._work(self.bounder, self.rival, math.inf)
                for other in others:
                    other.result()
        return not self.waiting

    def _work(self, bounder: Bounder, rival: Rival, until: float) -> None:
        try:
            while self._may_go_on(until) and (node := self._take()):
                self._give_back(self._dive(rival, node, until))
        except BaseException:
            with self.changed:
                self.abandoned = True
                self.changed.notify_all()
            raise

    def _may_go_on(self, until: float) -> bool:
        if self.run.must_stop():
            raise Stopped
        return not self.abandoned and self.run.seconds < until and self.run.nodes < self.last_node

    def _take(self) -> _Node | None:
        with self.changed:
            while not self.waiting and self.diving and self._may_go_on(math.inf):
                self.changed.wait(0.05)
            if not self.waiting:
                return None
            node = heapq.heappop(self.waiting)
            self.diving[threading.get_ident()] = node.bound
            return node

    def _give_back(self, nodes: list[_Node]) -> None:
        with self.changed:
            del self.diving[threading.get_ident()]
            for node in nodes:
                heapq.heappush(self.waiting, node)
            bounds = (node.bound for node in self.waiting)
            self.bounder.prove(min([*bounds, *self.diving.values()], default=math.inf))
            self.changed.notify_all()

    def _dive(self, rival: Rival, node: _Node, until: float) -> list[_Node]:
        """Depth first, since the LP's rows, columns and basis suit the nodes next to the last."""
        stack, done = [node], 0
        while stack and self._may_go_on(until):
            node = stack.pop()
            if node.bound >= self.bounder.cutoff:
                self.bounder.discard(node.bound)
                continue
            children = self._children(rival, node)
            stack += children
            done += 1
            with self.changed:
                if len(stack) > 1 and not self.waiting and self.run.threads > 1:
                    self.waiting.append(stack.pop(0))
                    self.changed.notify_all()
            crowded = len(self.waiting) * (node.state.nbytes + 300) > _WAITING_BYTES
            if not children and done >= P["dive"] + len(self.waiting) // 100 and not crowded:
                break
        return stack

    def _children(self, rival: Rival, node: _Node) -> list[_Node]:
        """The child to be tried first comes last."""
        bounder, program = self.bounder, rival.program
        self.run.nodes += 1
        program.set_state(node.state)
        bound = bounder.tighten(rival, node.bound, root=False)
        value = program.lp.value if bound < math.inf else bound
        if node.branch and bounder.cutoff < math.inf:
            self._learn(node.branch, min(value, bounder.cutoff) - node.value)
        if bound < bounder.cutoff:
            bounder.round(rival, polish=self.run.nodes % P["polish"] == 0)
        if P["trace"] and self.run.nodes % P["trace"] == 0:
            print(f"{self.run.seconds:.2f} node {self.run.nodes} wait={len(self.waiting)} lb={bounder.record.bound:.4f} from={node.value:.4f} v={value:.4f} b={bound:.4f} ub={bounder.record.regret:.4f} rows={len(program.row_kind)} cols={len(program.arc_of)} nz={program.lp.highs.getNumNz()} frac={len(program.fractional)} free={(program.state==0).sum()}")
        if bound >= bounder.cutoff:
            bounder.discard(bound)
            return []
        state = bounder.fixed_by_reduced_cost(rival)
        edge = self._choose(rival, value)
        if edge < 0:
            return []
        usage, children = program.usage[edge], []
        for side in (0, 1) if usage > 0.5 else (1, 0):
            branch = _Branch(edge, side, max(abs(side - usage), 1e-3))
            fixed = program.with_edge(state, edge, ON if side else OFF)
            children.append(_Node(value, next(self.serial), bound, fixed, branch))
        return children

    def _learn(self, branch: _Branch, gain: float) -> None:
        rate = max(gain, 0.0) / branch.distance
        self.gains[branch.side, branch.edge] += rate
        self.trials[branch.side, branch.edge] += 1
        self.all_gains += rate
        self.all_trials += 1

    def _choose(self, rival: Rival, value: float) -> int:
        """The edge to branch on, or -1 if the state leaves only the tree already offered."""
        program = rival.program
        edges = program.fractional
        if not len(edges):
            # Only rounding errors keep a whole tree's node open; fixing its edges settles it.
            arcs = program.support[program.x[program.support] > 0.5]
            free = arcs[program.state[program.choice_of[arcs]] == FREE]
            return int(program.graph.origin[free[0]]) if len(free) else -1
        distance = np.array([program.usage[edges], 1 - program.usage[edges]])
        best = np.argsort(-self._scores(edges, distance), kind="stable")[: P["probes"]]
        untried = best[self.trials[:, edges[best]].min(axis=0) < P["reliable"]]
        if len(untried) and len(edges) > 1 and self.bounder.cutoff < math.inf:
            values = program.probe(edges[untried], P["pivots"])
            gains = np.minimum(values, self.bounder.cutoff) - value
            for index, sides in zip(untried, gains, strict=True):
                for side, gain in enumerate(sides):
                    self._learn(_Branch(edges[index], side, distance[side, index]), gain)
        return int(edges[best[self._scores(edges[best], distance[:, best]).argmax()]])

    def _scores(self, edges: np.ndarray, distance: np.ndarray) -> np.ndarray:
        """The product of the two children's expected gains; wide arcs are expected to gain more."""
        trials, widths = self.trials[:, edges], self.widths[edges]
        if P["mode"] == 1:
            return widths * distance.prod(axis=0)
        usual = self.all_gains / self.all_trials
        guess = usual * (P["base"] + widths / (widths.mean() + 1e-12))
        rate = np.where(trials > 0, self.gains[:, edges] / np.maximum(trials, 1), guess)
        return np.maximum(rate * distance, 1e-6).prod(axis=0)
