"""Raising the set LP's bound at the root: rounds of sweeps, sets and rows on a `SoftProgram`."""

import math
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from typing import TypeVar

import numpy as np

from regret_milp.arrays import Ints, Mask
from regret_milp.incumbent import Incumbent
from regret_milp.trees.graph import ROOT
from regret_milp.trees.rooted import rooted

from .audit import Audit, Auditor
from .block import MEMBERS
from .block_rows import violated_block_rows
from .block_search import promising_blocks
from .node_rows import Rows, violated_node_rows
from .point import point_of
from .regions import dependencies, region_levels
from .soft_program import SoftProgram

_SWEEPS, _PRICINGS, _DRIFT = 60, 3, 0.3  # in a round
_LARGEST = (1, 2, 4, 4, 4, MEMBERS)  # block, in the first rounds
# Up to so many nodes the simplex method is quick, so it takes over early, and with small blocks.
_FEW_NODES, _LARGEST_OF_FEW = 250, (1, 2, 2, 4, 4, 4, 4, 4)
_LIGHT, _SETTLED_LIGHT = 0.98, 1 - 1e-4  # the covers below which a set is wanted
_NOISE = 0.01  # an x or a weight below this is the method's own unrest
_STRETCH = 300  # nodes whose blocks are sought together
_MOST_UNDIVIDED, _FIRST_REGION = 900, 350  # nodes
_FREE_ROUNDS = 3  # in which the rival shows where the regions' borders should lie
_FIRST_STEPS, _MOST_STEPS = 60, 15_000
_SETTLED_ROUND = 8  # after which a first good bound is due
_MOST_SETTLING = 20
_NARROW = 0.003  # of the regret: such a gap is left to the simplex method
_ROUNDS_A_SETTLING = 5  # about what one costs
# Shares of the gap:
_ALLOWANCE = 0.03  # what light sets may cost a settled bound
_WORTHWHILE = 0.06  # what the last third of the rounds must have gained
_VIOLATION = 0.7  # for each node: the least that a row is added for
_ROUGH = 0.5  # the same, for a bound on the way
_HARD = 5.0  # regions are too large if searches cut short cost this much

Task = TypeVar("Task")
Result = TypeVar("Result")


class Ascent:
    def __init__(self, incumbent: Incumbent, is_open: Mask, tree: Ints) -> None:
        """`tree` is any tree of open arcs."""
        self.incumbent, self.graph, self.run = incumbent, incumbent.graph, incumbent.run
        self.program, self.tree = SoftProgram(self.graph, is_open, tree), tree
        order = np.argsort(rooted(self.graph, tree).place)
        self.stretches = np.array_split(order, 1 + self.graph.nodes // _STRETCH)
        self.rival = self.graph.subgraph(np.ones(self.graph.arcs, np.bool_))
        self.regions: list[Auditor] = []
        self.rounds, self.largest, self.estimate = 0, 1, 0.0

    def bounds(self) -> Iterator[float]:
        """Valid bounds, at least one a round, until rounds stop paying."""
        graph, program, undivided = self.graph, self.program, np.zeros(self.graph.nodes, np.int64)
        if graph.nodes <= _FEW_NODES:
            self._divide(undivided)
            for largest in _LARGEST_OF_FEW:
                self._converge()
                yield self.estimate - self._add_rows(largest)
            self._converge()
            return
        for largest in _LARGEST[:_FREE_ROUNDS]:
            self._converge()
            yield self.estimate - self._add_rows(largest)
        self._converge()
        # A region must not rest on a free root's arcs, of which a tree has only one.
        ways = graph.subgraph((graph.tail != ROOT) | (not graph.free_root) | graph.mask(self.tree))
        links = dependencies(ways, program.rows.blocks, program.weight)
        size = graph.nodes if graph.nodes <= _MOST_UNDIVIDED else _FIRST_REGION
        too_hard = math.inf
        while size < too_hard and size < 2 * graph.nodes:
            self._divide(region_levels(ways, links, size) if size < graph.nodes else undivided)
            if (yield from self._rounds()):
                size *= 2
            else:
                size, too_hard = size * 5 // 8, size

    @property
    def _gap(self) -> float:
        return max(self.incumbent.regret - self.estimate, 0.0)

    def _rounds(self) -> Generator[float, None, bool]:
        """Until they stall. Returns False as soon as the regions prove too hard to audit."""
        run, estimates, stalled, lasted = self.run, [], False, 0.0
        while not stalled:
            began = run.seconds
            self._converge()
            estimates.append(self.estimate)
            back = max(len(estimates) // 3, 3)
            if len(estimates) >= back + 2:
                gain = max(estimates[-2:]) - max(estimates[-back - 2 : -back])
                stalled = gain <= _WORTHWHILE * self._gap or self._gap < _NARROW * self.estimate
            late = run.seconds_left < _ROUNDS_A_SETTLING * lasted
            if stalled or late or self.rounds == _SETTLED_ROUND:
                paused = run.seconds
                if not (yield from self._settled_bounds(thoroughly=stalled or late)):
                    return False
                began += run.seconds - paused
            if not stalled:
                yield self.estimate - self._add_rows(_LARGEST[min(self.rounds, len(_LARGEST) - 1)])
            lasted = run.seconds - began
        return True

    def _converge(self) -> None:
        for _ in range(_PRICINGS):
            self.run.check()
            self.program.descend(_SWEEPS, _DRIFT)
            self.program.grow_sets(_LIGHT)
        self.program.descend(_SWEEPS, _DRIFT)
        self.estimate = self.program.bound()

    def _settled_bounds(self, thoroughly: bool) -> Generator[float, None, bool]:
        """Hold the weights still, and add light sets until the duals cover nearly all of them."""
        program, steps = self.program, 4 * _FIRST_STEPS
        allowance = (_ALLOWANCE if thoroughly else _ROUGH) * self._gap
        for _ in range(_MOST_SETTLING):
            program.descend(3 * _SWEEPS, 0.0)
            audit = self._audit(_ALLOWANCE * self._gap / 2, steps)
            yield program.bound() - audit.loss
            if audit.unsure > audit.loss / 2 and steps < _MOST_STEPS:
                if (
                    not thoroughly
                    and steps > 10 * _FIRST_STEPS
                    and audit.unsure > _HARD * self._gap
                ):
                    return False
                steps *= 4
            elif audit.loss - audit.unsure <= allowance:
                break
            program.grow_sets(_SETTLED_LIGHT)
            program.sets.add(audit.sets)
            if audit.loss <= allowance:
                break
        return True

    def _add_rows(self, largest: int, moved: Mask | None = None) -> float:
        """And the sets that only an audit finds. Returns the loss of the duals before."""
        program, graph, own = self.program, self.graph, self.rival.origin
        x = np.where(program.x > _NOISE, program.x, 0.0)
        x /= np.bincount(graph.head, x)[graph.head]
        sets = program.sets.family.sets
        point = point_of(self.rival, x[own], program.is_open[own], sets, program.sets.value)
        point = point._replace(arc=np.where(point.arc < 0, -1, own[point.arc]))
        violation = np.clip(
            _VIOLATION * self._gap / graph.nodes, program.unit / 200, program.unit / 10
        )
        known = program.rows.blocks[program.weight > _NOISE]
        self.largest, self.rounds = largest, self.rounds + 1

        moved = np.ones(graph.nodes, np.bool_) if moved is None else moved

        def block_rows(stretch: Ints) -> Rows:
            self.run.check()
            here, chosen = point.for_one_thread(), np.zeros(graph.nodes, np.bool_)
            chosen[stretch] = moved[stretch]
            blocks = promising_blocks(here, chosen, known, self.largest, violation)
            return violated_block_rows(here, blocks, violation)

        rows = violated_node_rows(graph, point, violation / 3)
        rows = reduce(Rows.then, self._each(block_rows, self.stretches), rows)
        audit = self._audit(self._gap, _FIRST_STEPS)
        program.sets.add(audit.sets)
        program.purge_rows()
        program.add_rows(rows)
        return audit.loss if self.regions else np.inf

    def _divide(self, level: Ints) -> None:
        graph = self.graph
        if level.any():
            self.program.restrict_rival(level)
        forward, level = level[graph.tail] <= level[graph.head], np.append(-1, level[1:])
        self.rival = graph.subgraph(forward)
        regions = (level == own for own in np.unique(level[1:]))
        self.regions = [
            Auditor(graph, self.run, np.flatnonzero(nodes), forward & nodes[graph.head])
            for nodes in regions
        ]

    def _audit(self, allowance: float, steps: int) -> Audit:
        blocks, duals = self.program.rows.blocks, self.program.duals

        def audit(region: Auditor) -> Audit:
            return region.audit(blocks, duals, allowance / self.graph.nodes, steps)

        return reduce(Audit.then, self._each(audit, self.regions), Audit())

    def _each(self, work: Callable[[Task], Result], tasks: list[Task]) -> Iterable[Result]:
        """In order, so that the number of threads changes nothing."""
        if min(self.run.threads, len(tasks)) < 2:
            return map(work, tasks)
        with ThreadPoolExecutor(self.run.threads) as pool:
            return list(pool.map(work, tasks))
