"""The set LP with its rows as penalties, solved by a first-order method.

A sweep over the whole program costs about as much as one pivot of the simplex method, and its duals
lie in the middle of their face, so few rounds of pricing are needed. They are never exact, but
`bound` holds for any duals.
"""

import numpy as np

from regret_milp.arrays import Floats, Ints, Mask, MaskTable
from regret_milp.linear import Entries, joined
from regret_milp.trees.graph import ROOT, CostGraph
from regret_milp.trees.worst_case import cheapest_tree, cheapest_tree_at_any_cost, worst_case

from ...lp.min_cuts import narrow_subtours
from ...tolerances import ZERO
from .block import MEMBERS
from .family import Family, first_seen, paid_sets, single_nodes
from .growth import grown_sets
from .hypergraph import arcs_as_blocks, block_keys, covering, hypergraph
from .node_rows import NO_ROWS, Rows, node_rows
from .ragged import Ragged, grouped, of_sizes
from .sweeps import SetColumns, Springs, TreeColumns, sweep

_FIRST_ARCS, _FIRST_ROWS = 5, 3  # for each node
_FAINT = 1e-4  # a row of less weight is left out of the search for sets
_IN_USE = 1e-3  # a row of less weight counts as idle
_PATIENCE = 3  # purges that an idle row or subtour survives
_STIFFNESS = 0.7  # of a row, in units of its nodes' costs
_LIGHT_SUBTOUR = 0.95
_SCATTER = 4.0  # a rounded tree may take an arc over one with so many times its x
_KEPT = np.iinfo(np.int64).min  # in place of an age


class _Valued:
    """Sets, each with a value and with the number of purges for which that has been 0."""

    def __init__(self, nodes: int) -> None:
        self.family, self.value, self.age = Family(nodes), np.zeros(0), np.zeros(0, np.int64)

    def add(self, sets: Ragged, value: Floats | float = 0.0, age: int = 0) -> int:
        """Values may be given only for sets that are all new."""
        count = self.family.add(sets).lists
        self.value = np.append(self.value, value * np.ones(count))
        self.age = np.append(self.age, np.full(count, age))
        return count

    def table(self) -> MaskTable:
        """A row over the nodes for each set in use."""
        sets = self.family.sets.where(self.age <= 0)
        table = np.zeros((sets.lists, len(self.family.node_keys)), np.bool_)
        table[sets.owner, sets.item] = True
        return table

    def purge(self, least: float, patience: int) -> None:
        self.age = _older(self.age, self.value > least)
        keep = self.age <= patience
        self.family.keep_only(keep)
        self.value, self.age = self.value[keep], self.age[keep]


def _older(age: Ints, in_use: Mask) -> Ints:
    return np.where(in_use, np.minimum(age, 0), age + 1)


class SoftProgram:
    """`duals` are those that the last sweeps called for. `subtours` are sets that x must enter."""

    def __init__(self, graph: CostGraph, is_open: Mask, tree: Ints) -> None:
        """`tree` is any tree of open arcs, the better the better."""
        self.graph, self.is_open, self.random = graph, is_open, np.random.default_rng(0)
        self.x, width = graph.mask(tree).astype(float), graph.upper - graph.lower
        rank = np.cumsum(is_open) - np.append(0, np.cumsum(is_open))[graph.first[graph.head]]
        self.in_play = is_open & ((rank <= _FIRST_ARCS) | (self.x > 0))
        self.unit = max(width[tree].mean(), width.mean() / 100, ZERO)
        own = np.bincount(graph.head[tree], width[tree], graph.nodes)
        self.scale = np.sqrt(np.maximum(own, self.unit / 4) * self.unit)  # of the costs at a node

        self.sets, self.subtours = _Valued(graph.nodes), _Valued(graph.nodes)
        self.rows, self.weight, self.age = NO_ROWS, np.zeros(0), np.zeros(0, np.int64)
        _, scenario, rival = worst_case(graph, tree)
        self.add_rows(node_rows(graph, rival, rival))
        self.weight[:], self.age[:] = 1.0, _KEPT
        cheap = np.flatnonzero(np.arange(graph.arcs) - graph.first[graph.head] < _FIRST_ROWS)
        self.add_rows(node_rows(graph, cheap, cheap))
        self.duals = self.weight.copy()
        least = np.minimum.reduceat(scenario, graph.first[1:-1]).clip(0)
        self.sets.add(single_nodes(graph.nodes), least, _KEPT)
        self.sets.add(*paid_sets(graph, scenario))
        self.subtours.add(*paid_sets(graph, self.tree_costs()))

    def rounded(self) -> Ints:
        """A tree that follows x, and where that is in doubt, another one each time."""
        pull = self.x * self.random.uniform(1, _SCATTER, len(self.x))
        cost = np.where(self.is_open, ZERO * self.graph.upper - pull, np.inf)
        return cheapest_tree_at_any_cost(self.graph, cost)

    @property
    def used(self) -> Ints:
        return np.flatnonzero(self.x)

    @property
    def kept_rows(self) -> Mask:
        """Edmonds' rows for one tree. They cover every set, so the program is bounded."""
        return self.age < 0

    def add_rows(self, rows: Rows) -> int:
        keys = np.append(self._keys(self.rows), self._keys(rows))
        rows = rows.where(first_seen(keys)[len(self.weight) :])
        self.rows, count = self.rows.then(rows), len(rows.constant)
        self.weight = self.duals = np.append(self.weight, np.zeros(count))
        self.age = np.append(self.age, np.zeros(count, np.int64))
        return count

    def purge_rows(self) -> None:
        self.age = _older(self.age, self.weight > _IN_USE)
        self._keep_rows(self.age <= _PATIENCE)

    def _keep_rows(self, keep: Mask) -> None:
        self.rows, self.age = self.rows.where(keep), self.age[keep]
        self.weight, self.duals = self.weight[keep], self.duals[keep]

    def descend(self, sweeps: int, drift: float) -> None:
        """With no `drift` the weights stand still, and the duals come to cover all known sets."""
        graph, rows, subtours = self.graph, self.rows, self.subtours.family.sets
        own, count = graph.subgraph(self.in_play), len(self.weight)
        entered = covering(arcs_as_blocks(own), subtours, graph.nodes)
        slopes = rows.slopes.where(self.in_play[rows.slopes.across])
        row, arc, value = joined(
            slopes._replace(across=np.cumsum(self.in_play)[slopes.across] - 1),
            Entries(count + entered.owner, entered.item, np.ones(len(entered.item))),
        )
        start, order = grouped(arc, np.arange(len(arc)), own.arcs)
        x, y = self.x[own.origin], self.sets.value
        tree = TreeColumns(own.first, own.upper, Ragged(start, row[order]), -value[order], x)
        covered = covering(rows.blocks, self.sets.family.sets, graph.nodes)

        members = rows.blocks[:, :MEMBERS]
        scales = np.where(members, self.scale[members], 0.0).sum(axis=1)
        of_rows = _STIFFNESS * np.sqrt(np.count_nonzero(members, axis=1)) / scales
        weight, pressure, _ = springs = Springs(
            weight=np.append(self.weight, self.subtours.value),
            pressure=np.append(-rows.constant, np.ones(subtours.lists)),
            stiffness=np.append(of_rows, subtours.sums(self.scale) / subtours.sizes),
        )
        sweep(tree, SetColumns(covered, self.random.permutation(len(y)), y), springs, sweeps, drift)
        self.weight, self.subtours.value = weight[:count], weight[count:]
        self.x[own.origin], self.duals = x, pressure[:count].clip(0)

    def grow_sets(self, light: float, patience: int) -> None:
        """Replace idle sets and subtours by those that a quick search finds violated."""
        graph, keys, used = self.graph, self.sets.family.node_keys, self.x > _FAINT
        self.sets.purge(0.0, patience)
        self.subtours.purge(_IN_USE * self.unit, _PATIENCE)
        arcs = hypergraph(arcs_as_blocks(graph.subgraph(used)), self.x[used], graph.nodes)
        heavy = self.duals > _FAINT
        rows = hypergraph(self.rows.blocks[heavy], self.duals[heavy], graph.nodes)
        seeds = 1 + self.random.permutation(graph.nodes - 1)
        self.sets.add(grown_sets(rows, seeds, keys, light))
        self.subtours.add(grown_sets(arcs, seeds, keys, _LIGHT_SUBTOUR))

    def cut_subtours(self) -> None:
        """The large ones, which growth misses."""
        own = self.graph.subgraph(self.in_play)
        sets = narrow_subtours(own, self.x[own.origin], _LIGHT_SUBTOUR, self.random)
        self.subtours.add(of_sizes(sets.sum(axis=1), sets.nonzero()[1].copy()))

    def restrict_rival(self, level: Ints) -> None:
        """Drop the rows that run against these levels. The root must reach all nodes without."""
        graph, blocks = self.graph, self.rows.blocks
        own = level[blocks[:, :1]]
        members = (level[blocks[:, :MEMBERS]] == own) | (blocks[:, :MEMBERS] == ROOT)
        self.age[self.kept_rows] = 0
        self._keep_rows(members.all(axis=1) & (level[blocks] <= own).all(axis=1))
        scenario = graph.lower + self.x * (graph.upper - graph.lower)
        tree = cheapest_tree(
            graph, np.where(level[graph.tail] <= level[graph.head], scenario, np.inf)
        )
        rows = node_rows(graph, tree, tree)
        self.add_rows(rows)
        self.age[np.isin(self._keys(self.rows), self._keys(rows))] = _KEPT

    def tree_costs(self) -> Floats:
        """What each arc adds to the bound of the duals."""
        line, arc, value = self.rows.slopes
        raised = np.bincount(arc, self.duals[line] * value, self.graph.arcs)
        return np.where(self.is_open, self.graph.upper - raised, np.inf)

    def bound(self) -> float:
        """Before the loss through light sets. The arcs that set it come into play."""
        cost = self.tree_costs()
        tree = cheapest_tree_at_any_cost(self.graph, cost)
        self.in_play[tree] = True
        return float(cost[tree].sum() - self.duals @ self.rows.constant)

    def _keys(self, rows: Rows) -> Ints:
        """Only for telling repeats, so rows that differ in the sixth digit count as one."""
        keys = block_keys(rows.blocks, self.sets.family.node_keys)
        line, arc, value = rows.slopes
        figure = rows.constant + np.bincount(line, value * np.sin(arc), len(keys))
        return keys + (figure * 1e6).astype(np.int64)
