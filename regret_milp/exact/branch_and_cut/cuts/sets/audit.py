"""What the set LP's bound could lose through sets that its duals cover with less than 1.

Each node in turn is a seed: the sets that hold it, and no earlier seed, are shown to fall short by
at most δ. All of them are entered by any arc to the seed from an earlier one, so their y sum to at
most its cost, and the bound loses at most δ times that.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, Ints, IntTable, Mask
from regret_milp.cores import in_threads
from regret_milp.kernels import kernel, leaf
from regret_milp.reductions.presolve import distances_from_root
from regret_milp.run import Run
from regret_milp.trees.graph import ROOT, CostGraph
from regret_milp.trees.structures import linked_lists

from ...tolerances import ZERO
from .block import MEMBERS
from .hypergraph import Hypergraph, hypergraph
from .least_cover import Cut, decide, least_cover, new_cut
from .polishing import polished
from .ragged import NO_LISTS, Ragged

_CONCESSIONS = (0.0, 0.03, 0.2)  # shortfalls to settle for, while a long search does not end
_ROUNDING = ZERO / 10  # a shortfall that counts as none
_LONG_SEARCH = 500  # steps
_WORK_AT_A_TIME = 30_000_000  # steps times nodes
_ITEMS_A_NODE = 200
_FEWEST_SHARED = 300  # nodes, for threads to pay


class Audit(NamedTuple):
    loss: float = 0.0
    unsure: float = 0.0  # the part of it that comes from searches cut short
    sets: Ragged = NO_LISTS  # some that are light

    def then(self, more: "Audit") -> "Audit":
        return Audit(self.loss + more.loss, self.unsure + more.unsure, self.sets.then(more.sets))


class _Task(NamedTuple):
    graph: CostGraph
    rows: Hypergraph
    longest_path: float
    share: float
    steps: int
    lane: int  # all lanes take the seeds in the same order, and each searches from its own
    lanes: int


class _Found(NamedTuple):
    sets: Ragged
    total: Ints  # one number, in an array so that kernels can change it


class Auditor:
    """For the rows into some nodes, whose other tails are all attached before any of them."""

    def __init__(self, graph: CostGraph, run: Run, nodes: Ints, arcs: Mask) -> None:
        """`nodes` must rise. `arcs` are those into them that come from no later node."""
        self.run, self.nodes, self.number = run, np.append(ROOT, nodes), np.full(graph.nodes, ROOT)
        self.number[nodes] = np.arange(1, len(self.nodes))
        part = graph.subgraph(arcs)
        tail, head = self.number[part.tail], self.number[part.head]
        first = head.searchsorted(np.arange(len(self.nodes) + 1))
        self.graph = part._replace(nodes=len(self.nodes), tail=tail, head=head, first=first)
        self.longest_path = _longest_path(self.graph)

    def audit(
        self, blocks: IntTable, weight: Floats, share: float, steps: int, threads: int = 1
    ) -> Audit:
        """Each seed may lose `share` without a search, and its search take so many `steps`."""
        graph, own = self.graph, self.number[blocks[:, 0]] != ROOT
        blocks, weight, nodes = self.number[blocks[own]], weight[own], graph.nodes
        rows = hypergraph(blocks[weight > 0], weight[weight > 0], nodes)
        price, from_root = np.full(nodes, np.inf), graph.tail == ROOT
        np.minimum.at(price, graph.head[from_root], graph.upper[from_root])
        # The set of all nodes is on no path.
        short = 1 - rows.weight[rows.blocks[:, MEMBERS] == ROOT].sum()
        first = Audit(short * price.min() if short > 2 * _ROUNDING else 0.0)
        lanes = threads if nodes >= _FEWEST_SHARED else 1

        def search(lane: int) -> Audit:
            task = _Task(graph, rows, self.longest_path, share, steps, lane, lanes)
            return self._take_seeds(task, price.copy())

        audit = reduce(Audit.then, in_threads(search, range(lanes), lanes), first)
        if not audit.sets.lists:
            return audit
        sets = polished(hypergraph(blocks, weight, nodes), audit.sets)
        return audit._replace(sets=sets._replace(item=self.nodes[sets.item]))

    def _take_seeds(self, task: _Task, price: Floats) -> Audit:
        cut, nodes, losses = new_cut(task.rows), len(price), np.zeros(2)
        start, item = np.zeros(nodes, np.int64), np.empty(_ITEMS_A_NODE * nodes, np.int64)
        found = _Found(Ragged(start, item), np.zeros(1, np.int64))
        while cut.entry.max() >= 0:
            self.run.check()
            losses += _take_seeds(task, cut, price, found)
        count = found.total[0]
        return Audit(losses[0], losses[1], Ragged(start[: count + 1], item[: start[count]]))


def _longest_path(graph: CostGraph) -> float:
    """A bound on the distance between any two nodes but the root, by way of node 1.

    Edmonds' sets are nested, so those that hold a node, and not all, miss one and the same other.
    """
    inner = graph.subgraph(graph.tail != ROOT)
    length, total = np.append(inner.upper, 0.0), 0.0
    for tail, head in (inner.tail, inner.head), (inner.head, inner.tail):
        way = graph._replace(tail=np.append(tail, ROOT), head=np.append(head, 1))
        total += distances_from_root(way, length).max()
    return total


@leaf
def _note(found: _Found, members: Mask) -> None:
    (start, item), count = found.sets, found.total[0]
    if start[count] + len(members) <= len(item):
        start[count + 1] = start[count]
        for node in range(len(members)):
            if members[node]:
                item[start[count + 1]] = node
                start[count + 1] += 1
        found.total[0] += 1


@kernel
def _take_seeds(task: _Task, cut: Cut, price: Floats, found: _Found) -> tuple[float, float]:
    """Returns their loss, and its unsure part. `price` is each node's cheapest arc from outside."""
    graph, rows, loss, unsure, work = task.graph, task.rows, 0.0, 0.0, 0
    lightest = np.full(graph.nodes, False)
    first_out, following = linked_lists(graph.tail, graph.nodes)
    while work < _WORK_AT_A_TIME:
        seed, bound = ROOT, -1.0
        for node in range(graph.nodes):
            if cut.entry[node] > bound and price[node] < np.inf:
                seed, bound = node, cut.entry[node]
        if seed == ROOT:
            break
        rate, ended = min(price[seed], task.longest_path), True
        if seed % task.lanes != task.lane:
            bound = 1.0  # another lane answers for it
        for concession in _CONCESSIONS:
            target = 1 - max(task.share / (rate + ZERO), concession, _ROUNDING)
            if target <= bound:
                break
            least, met, left = least_cover(rows, cut, seed, target, task.steps, lightest)
            bound, work = max(bound, least), work + (task.steps - left) * graph.nodes
            if met and not concession:
                _note(found, lightest)
            if left or task.steps < _LONG_SEARCH:
                ended &= left > 0
                break
            ended = False
        if 1 - bound > 2 * _ROUNDING:
            loss += (1 - bound) * rate
            unsure += 0.0 if ended else (1 - bound) * rate
        decide(rows, cut, seed, 1)
        arc, work = first_out[seed], work + graph.nodes
        while arc >= 0:
            price[graph.head[arc]] = min(price[graph.head[arc]], graph.upper[arc])
            arc = following[arc]
    return loss, unsure
