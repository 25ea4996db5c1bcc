"""Branch and bound: dives from the most promising node, on several threads."""

import heapq
import itertools
import math
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from .bounding import Bounder
from .cuts.rival import Rival
from .nodes import Child, Nodes

_SECONDS_ALONE = 0.3  # a shorter search gains less from threads than they cost
_MOST_THREADS = 8  # more would only wait for Python's lock
_DIVE = 20  # nodes before a dive may give way to a better node
_WAITING_BYTES = 200e6  # beyond this, dives finish their subtrees, and so add no waiting nodes


class _Node(NamedTuple):
    rank: float  # the LP's value is the better guide, but only the proven bound counts at a stop
    value: float  # its parent's
    serial: int
    bound: float
    child: Child


class Search:
    def __init__(self, bounder: Bounder, rival: Rival, bound: float) -> None:
        self.bounder, self.run, self.nodes = bounder, bounder.incumbent.run, Nodes(bounder, rival)
        self.serial = itertools.count()
        self.waiting = [_Node(bound, bound, next(self.serial), bound, Child(rival.program.fixings))]
        self.diving: dict[int, float] = {}  # the bound of each thread's dive
        self.changed = threading.Condition()
        self.abandoned, self._until = False, math.inf  # until when one thread works alone

    def finish(self, *, alone: bool = False) -> None:
        """Search until all is settled."""
        self._until = math.inf if alone else self.run.seconds + _SECONDS_ALONE
        self._work(self.nodes)
        if self.waiting:
            self._until = math.inf
            others = max(min(self.run.threads, _MOST_THREADS) - 1, 1)
            with ThreadPoolExecutor(others) as pool:
                copies = [self.nodes.for_one_thread() for _ in range(others)]
                workers = [pool.submit(self._work, nodes) for nodes in copies]
                self._work(self.nodes)
                for worker in workers:
                    worker.result()

    def _work(self, nodes: Nodes) -> None:
        try:
            with self.run.tally.phase("search"):
                while self._may_go_on() and (node := self._take()):
                    self._dive(nodes, node)
        except BaseException:
            self.abandoned = True
            raise

    @property
    def _is_late(self) -> bool:
        """Dives are quicker, but leave the least bound where it is. Under rules they find trees."""
        return self.run.seconds > self.run.seconds_left and not self.bounder.incumbent.rules.coupled

    def _may_go_on(self) -> bool:
        self.run.check()
        joined = self.run.threads > 1 and self.run.seconds >= self._until  # cores may come free
        return not (self.abandoned or joined)

    def _take(self) -> _Node | None:
        with self.changed:
            while not self.waiting and self.diving and self._may_go_on():
                self.changed.wait(0.05)
            if not self.waiting:
                return None
            node = heapq.heappop(self.waiting)
            self.diving[threading.get_ident()] = node.bound
            return node

    def _dive(self, nodes: Nodes, node: _Node) -> None:
        """Depth first, since the LP's rows, columns and basis suit the nodes next to the last."""
        stack, done = [node], 0
        while stack and self._may_go_on():
            children = self._children(nodes, stack.pop())
            stack += children
            done += 1
            with self.changed:
                if len(stack) > 1 and not self.waiting:
                    self.waiting.append(stack.pop(0))
                    self.changed.notify_all()
                if done % (1 + len(self.waiting) // 100) == 0:
                    self.diving[threading.get_ident()] = _least_bound(stack)
                    self._prove()
            crowded = len(self.waiting) * (node.child.size + 400) > _WAITING_BYTES
            is_done = not children and done >= _DIVE + len(self.waiting) // 100
            if (is_done or self._is_late) and not crowded:
                break
        with self.changed:
            del self.diving[threading.get_ident()]
            for node in stack:
                heapq.heappush(self.waiting, node)
            self._prove()
            self.changed.notify_all()

    def _prove(self) -> None:
        self.bounder.prove(min([_least_bound(self.waiting), *self.diving.values()]))

    def _children(self, nodes: Nodes, node: _Node) -> list[_Node]:
        bounder, (fixings, branch) = self.bounder, node.child
        if node.bound >= bounder.cutoff:
            bounder.discard(node.bound)
            return []
        self.run.nodes += 1
        value, bound, children = nodes.expand(fixings, node.bound)
        if branch and bounder.cutoff < math.inf:
            nodes.costs.learn(branch, min(value, bounder.cutoff) - node.value)
        if not children:
            bounder.discard(bound)
        return [
            _Node((value + bound) / 2, value, next(self.serial), bound, child) for child in children
        ]


def _least_bound(nodes: list[_Node]) -> float:
    return min((node.bound for node in nodes), default=math.inf)
