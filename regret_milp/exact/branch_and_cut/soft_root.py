"""The root of a digraph's search by the set LP: how many rounds, on which regions."""

import math

import numpy as np

from regret_milp.arrays import Mask
from regret_milp.trees.graph import ROOT
from regret_milp.trees.worst_case import cheapest_tree_at_any_cost

from .bounding import Bounder
from .cuts.sets.ascent import Ascent
from .cuts.sets.block import MEMBERS
from .cuts.sets.block_search import LARGEST_GROWN
from .cuts.sets.regions import dependencies, region_levels
from .cuts.sets.soft_program import SoftProgram

# The largest block of each of the first rounds, in which the rival shows where borders should lie.
_FREE_BLOCKS = (1, 2, 4)
_SMALL_ROUNDS = 5  # before blocks of full size
# On so few nodes the simplex method is quick, but for ties and the dense rows of large blocks.
_FEW_NODES, _BLOCKS_OF_FEW = 320, (1, 2, 2, 2, 4, 4, 4, 4)
_MOST_UNDIVIDED, _FIRST_REGION = 900, 350  # nodes
_MOST_NODES_ROUNDED = 2000  # on more, a local search takes longer than a round
_ROUNDS_A_TREE = 2
_SETTLED_ROUND = 8  # after which a first good bound is due
_ROUGH_STEPS = 4  # the most that it gets on a whole graph
_PATIENCE, _LAST_PATIENCE = 3, 16  # rounds, before regions grow, and before the simplex takes over
_ROUNDS_A_SETTLING = 4  # about what one costs in regions
_RESERVE = 0.45  # of the time, for the first one on a whole graph, which may take that long
# Shares of the gap:
_ALLOWANCE, _ROUGH_ALLOWANCE = 0.03, 0.4  # what light sets may cost a last bound, and a first
_WORTHWHILE = 0.05  # what the last third of the rounds must have gained
_MISSED = 0.2  # what settling may cost the rounds' estimate
_TOO_HARD = 5.0  # regions are too large if an audit's second try is still this unsure


class SoftRoot:
    def __init__(self, bounder: Bounder, is_open: Mask) -> None:
        """`is_open` must hold a tree."""
        incumbent, graph = bounder.incumbent, bounder.incumbent.graph
        assert incumbent.tree is not None
        order = np.argsort(np.argsort(graph.upper)) / graph.arcs - graph.mask(incumbent.tree)
        self.tree = cheapest_tree_at_any_cost(graph, np.where(is_open, order, np.inf))
        self.bounder, self.graph, self.rounds = bounder, graph, 0
        self.ascent, self.settling_took = Ascent(incumbent, is_open, self.tree), 0.0

    def climb(self) -> tuple[SoftProgram, tuple[int, ...]]:
        """Until rounds stop paying. Returns the program, and the blocks to go on with."""
        graph, ascent, undivided = self.graph, self.ascent, np.zeros(self.graph.nodes, np.int64)
        if few := graph.nodes <= _FEW_NODES and not self.bounder.is_tied:
            ascent.divide(undivided)
        for largest in _BLOCKS_OF_FEW if few else _FREE_BLOCKS:
            ascent.converge()
            self._add_rows(largest)
        ascent.converge()
        if few:
            return ascent.program, (_BLOCKS_OF_FEW[-1], LARGEST_GROWN)
        # A region must not rest on a free root's arcs, of which a tree has only one.
        ways = graph.subgraph((graph.tail != ROOT) | (not graph.free_root) | graph.mask(self.tree))
        links = dependencies(ways, ascent.program.rows.blocks, ascent.program.weight)
        size = graph.nodes if graph.nodes <= _MOST_UNDIVIDED else _FIRST_REGION
        while not self.bounder.incumbent.closed:
            ascent.divide(region_levels(ways, links, size) if size < graph.nodes else undivided)
            if not self._rounds():
                size = size * 5 // 8
            elif size < graph.nodes:  # two or three regions would lose as much as many
                size = 2 * size if 4 * size <= graph.nodes else graph.nodes
            else:
                break
        return ascent.program, (LARGEST_GROWN, MEMBERS)

    def _rounds(self) -> bool:
        """Until they stall. Returns False as soon as the regions are too hard for a first bound."""
        ascent, run, estimates, lasted = self.ascent, self.ascent.run, [], 0.0
        reserved = _RESERVE * run.seconds_left if ascent.is_whole else 0.0
        while True:
            began = run.seconds
            ascent.converge()
            estimates.append(ascent.estimate)
            back = max(len(estimates) // 3, _LAST_PATIENCE if ascent.is_whole else _PATIENCE)
            gain = max(estimates[-2:]) - max(estimates[:-back][-2:], default=-math.inf)
            stalled = self.rounds > _SMALL_ROUNDS and gain <= _WORTHWHILE * ascent.gap
            needed = max(_ROUNDS_A_SETTLING * lasted, self.settling_took, reserved)
            converged = run.seconds
            if stalled or run.seconds_left < needed:
                if self._settles_for_good() and stalled:
                    return True
                estimates, reserved = [], 0.0
            elif self.rounds == _SETTLED_ROUND and not self._settle(_ROUGH_ALLOWANCE):
                self.rounds += 1
                return False
            began += run.seconds - converged
            self._add_rows(LARGEST_GROWN if self.rounds >= _SMALL_ROUNDS else _FREE_BLOCKS[-1])
            lasted = run.seconds - began

    def _settles_for_good(self) -> bool:
        """Not if it met sets that the rounds had missed, which further rounds can now pay for."""
        incumbent, estimate = self.bounder.incumbent, self.ascent.estimate
        before, began = incumbent.bound, incumbent.run.seconds
        self._settle(_ALLOWANCE)
        self.settling_took, gap = incumbent.run.seconds - began, incumbent.regret - incumbent.bound
        missed, gain = estimate - incumbent.bound, incumbent.bound - before
        return missed <= _MISSED * gap or gain <= _WORTHWHILE * gap

    def _settle(self, share: float) -> bool:
        """Whether the regions are small enough."""
        gap = self.ascent.gap
        for step, (bound, audit) in enumerate(self.ascent.settling(share)):
            self.bounder.prove(bound)
            if share == _ALLOWANCE:
                self._try_tree()
            elif step == 1 and audit.unsure > _TOO_HARD * gap:
                return False
            elif step >= _ROUGH_STEPS and self.ascent.is_whole:
                break
        return True

    def _try_tree(self) -> None:
        if self.graph.nodes <= _MOST_NODES_ROUNDED:
            self.bounder.try_tree(self.ascent.program, polish=True)

    def _add_rows(self, largest: int) -> None:
        self.rounds += 1
        if self.rounds >= len(_FREE_BLOCKS) and self.rounds % _ROUNDS_A_TREE == 0:
            self._try_tree()
        self.bounder.prove(self.ascent.add_rows(largest))
