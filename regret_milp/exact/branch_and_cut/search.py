"""Branch and bound over any relaxation: dives from the most promising node, on several threads."""

import copy
import heapq
import itertools
import math
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from .bounding import Bounder
from .branching import Branch, PseudoCosts
from .cuts.rival import Rival
from .lp.program import Fixings
from .rounds import NODE_EFFORT

_SECONDS_ALONE = 0.3  # a shorter search gains less from threads than they cost
_MOST_THREADS = 8  # more would only wait for Python's lock
_DIVE = 20  # nodes before a dive may give way to a better node
_POLISH_EVERY = 5
_WAITING_BYTES = 200e6  # beyond this, dives finish their subtrees, and so add no waiting nodes


class _Node(NamedTuple):
    value: float  # its parent's LP value, which is a better guide than the proven bound
    serial: int
    bound: float
    fixings: Fixings
    branch: Branch | None


class Search:
    def __init__(self, bounder: Bounder, rival: Rival, bound: float) -> None:
        self.bounder, self.run, self.rival = bounder, bounder.incumbent.run, rival
        self.costs = PseudoCosts(rival.program)
        self.serial = itertools.count()
        self.waiting = [_Node(bound, next(self.serial), bound, rival.program.fixings, None)]
        self.diving: dict[int, float] = {}  # the bound of each thread's dive
        self.changed = threading.Condition()
        self.abandoned = False
        self.nodes = 0

    def finish(self) -> None:
        """Search until all is settled. Each thread has its own copy of the relaxation."""
        others = min(self.run.threads, _MOST_THREADS) - 1
        self._work(self.rival, self.run.seconds + _SECONDS_ALONE if others else math.inf)
        if self.waiting:
            program = self.rival.program
            fixed = self.run, program.incumbent, program.ways, program.open_arcs
            shared = {id(whole): whole for whole in fixed}
            with ThreadPoolExecutor(others) as pool:
                rivals = [copy.deepcopy(self.rival, dict(shared)) for _ in range(others)]
                workers = [pool.submit(self._work, rival, math.inf) for rival in rivals]
                self._work(self.rival, math.inf)
                for worker in workers:
                    worker.result()

    def _work(self, rival: Rival, until: float) -> None:
        try:
            while self._may_go_on(until) and (node := self._take()):
                self._dive(rival, node, until)
        except BaseException:
            self.abandoned = True
            raise

    def _may_go_on(self, until: float) -> bool:
        self.run.check()
        return not self.abandoned and self.run.seconds < until

    def _take(self) -> _Node | None:
        with self.changed:
            while not self.waiting and self.diving and self._may_go_on(math.inf):
                self.changed.wait(0.05)
            if not self.waiting:
                return None
            node = heapq.heappop(self.waiting)
            self.diving[threading.get_ident()] = node.bound
            return node

    def _dive(self, rival: Rival, node: _Node, until: float) -> None:
        """Depth first, since the LP's rows, columns and basis suit the nodes next to the last."""
        stack, done = [node], 0
        while stack and self._may_go_on(until):
            children = self._children(rival, stack.pop())
            stack += children
            done += 1
            with self.changed:
                if len(stack) > 1 and not self.waiting:
                    self.waiting.append(stack.pop(0))
                    self.changed.notify_all()
                if done % (1 + len(self.waiting) // 100) == 0:
                    self.diving[threading.get_ident()] = _least_bound(stack)
                    self._prove()
            crowded = (
                len(self.waiting) * (sum(part.nbytes for part in node.fixings) + 400)
                > _WAITING_BYTES
            )
            if not children and done >= _DIVE + len(self.waiting) // 100 and not crowded:
                break
        with self.changed:
            del self.diving[threading.get_ident()]
            for node in stack:
                heapq.heappush(self.waiting, node)
            self._prove()
            self.changed.notify_all()

    def _prove(self) -> None:
        self.bounder.prove(min([_least_bound(self.waiting), *self.diving.values()]))

    def _children(self, rival: Rival, node: _Node) -> list[_Node]:
        """The child to be tried first comes last."""
        bounder, program = self.bounder, rival.program
        if node.bound >= bounder.cutoff:
            bounder.discard(node.bound)
            return []
        self.nodes += 1
        self.run.nodes += 1
        program.fix(node.fixings)
        bound = bounder.tighten(rival, node.bound, NODE_EFFORT)
        value = program.value if bound.proved < math.inf else math.inf
        if node.branch and bounder.cutoff < math.inf:
            self.costs.learn(node.branch, min(value, bounder.cutoff) - node.value)
        if bound.proved < bounder.cutoff:
            bounder.round(rival, polish=self.nodes % _POLISH_EVERY == 0)
        if bound.proved >= bounder.cutoff:
            bounder.discard(bound.proved)
            return []
        state = bounder.fixed_by_reduced_cost(node.fixings.state, bound)
        fixings = Fixings(state, bounder.narrowed(program.whole, bound))
        chosen = self.costs.choose(program, bounder.cutoff)
        if chosen is None:
            return []
        choice, usage = chosen
        children = []
        for side in (0, 1) if usage > 0.5 else (1, 0):
            child = program.split(fixings, choice, side)
            branch = Branch(choice, side, abs(side - usage))
            children.append(_Node(value, next(self.serial), bound.proved, child, branch))
        return children


def _least_bound(nodes: list[_Node]) -> float:
    return min((node.bound for node in nodes), default=math.inf)
