"""The plateau's components as columns from 0 to 1, beside greedy cuts for all other costs."""

import numpy as np

from regret_milp.arrays import Floats, Ints, IntTable, Mask, MaskTable
from regret_milp.linear import NO_ENTRIES, Entries, joined, ones_at
from regret_milp.trees.graph import ROOT

from ...lp.bits import distinct, memberships
from ...lp.ledger import Kind
from ...lp.program import TreeProgram
from ...tolerances import LEAST_GAIN, ZERO
from ..greedy import GreedyCuts
from ..sets.block import WIDTH
from ..sets.hypergraph import covering
from ..sets.ragged import of_sizes
from .conflicts import conflicts_of, grown_cliques
from .events import Components, blocks_of, link_chances, worst_squares, worst_stars, worst_triangles
from .packing import Packer
from .plateau import links_of, widest_plateau
from .pricing import Pricing

_STEPS = (100, 2000, 50_000)  # for each seed of a set; the last only to settle a node


class PlateauRival(GreedyCuts):
    """After the greedy terms comes a column for each single node, and then those of `sets`.

    Each of `events` belongs to the cut in `cut_of`. The search branches on the single nodes.
    """

    name = "plateau"
    row_patience = 10
    column_patience = 30

    def __init__(self, program: TreeProgram, tree: Ints) -> None:
        plateau = widest_plateau(program.problem, tree)
        super().__init__(program, tree, plateau.flattened(program.problem))
        self.height, self.links = plateau.height, links_of(program.ways, plateau)
        self.conflict = conflicts_of(self.links)
        nodes = self.nodes = program.problem.nodes
        self.events, self.cut_of = np.zeros((0, WIDTH), np.int64), np.zeros(0, np.int64)
        self.sets = np.zeros((0, nodes), np.bool_)
        ranges = np.array([np.zeros(nodes), self.links.may_be_alone])[:, 1:].copy()
        program.add_rival_columns(*ranges, worth=self.height, keep=True)
        program.whole.declare(program.ledger.rival_columns[self.columns :], ranges)
        self.packer = Packer(program.incumbent, self.links)

    def separate(self, violation: float) -> int:
        program, values = self.program, self.program.rival_values[self.columns :]
        alone, chance = np.append(0.0, values[: self.nodes - 1]), values[self.nodes - 1 :]
        self.packer.offer_trees(alone)
        used = chance > ZERO
        components = Components(alone, memberships(self.sets[used]), chance[used])
        least = max(violation / self.height / 5, LEAST_GAIN)
        usage, chances = program.usage[self.links.edge], link_chances(self.links, components)
        return (
            super().separate(violation)
            + self._add_node_rows(components, least)
            + self._add_edge_rows(chances - usage, least)
            + self._add_stars(components, chances, least)
            + self._add_triangles(components, chances, usage, least)
            + self._add_squares(components, least)
            + self._add_cliques(alone, least)
        )

    def price(self, allowance: float, *, insist: bool = False) -> tuple[float, int]:
        whole, weights = self.program.whole, self.program.cut_weights[self.cut_of] / self.height
        known = super().price(allowance)[0]
        known -= float(whole.reduced_costs @ np.where(whole.reduced_costs > 0, *whole.ranges))
        if allowance < np.inf and not len(self.events) and whole.values.any():
            return np.inf, 0  # before the first rows, every set would be wanted
        pricing = Pricing(self.links, self.events, weights)
        for steps in _STEPS if insist else _STEPS[:2]:
            self.program.run.check()
            sets = pricing.light_sets(steps)
            loss = self.height * float(pricing.shortfall.sum())
            if loss <= allowance:
                break
            if added := self._add_sets(sets, weights):
                return known + loss, added
        return known + loss, 0

    def keep_only(self, cuts: Mask, columns: Mask) -> None:
        stay = cuts[self.cut_of]
        self.events, self.cut_of = self.events[stay], np.cumsum(cuts)[self.cut_of[stay]] - 1
        self.sets = self.sets[columns[self.columns + self.nodes - 1 :]]

    def _add_sets(self, sets: MaskTable, weights: Floats) -> int:
        sets = distinct(sets, besides=self.sets)
        held = _events_of_sets(self.events, sets)
        light = np.bincount(held.line, weights[held.across], len(sets)) < 1 - LEAST_GAIN
        if count := int(light.sum()):
            line, event, _ = held.where(light[held.line])
            cuts = ones_at(np.cumsum(light)[line] - 1, self.cut_of[event])
            bounds = np.zeros(count), np.full(count, 2.0)  # the rows hold it to 1, with duals
            self.program.add_rival_columns(*bounds, cuts, worth=self.height)
            self.sets = np.concatenate([self.sets, sets[light]])
        return count

    def _add_rows(self, limit: float, arcs: Entries, *events: IntTable) -> int:
        """Row `k` is: the sum of row `k` of each of `events` is at most `limit` plus `arcs`.

        Each event is given as its node, and then its tails.
        """
        count, given = len(events[0]), np.concatenate(events)
        if count:
            possible = np.flatnonzero(given[:, 0] != ROOT)
            line, blocks = possible % count, blocks_of(given[possible])
            held, first = _events_of_sets(blocks, self.sets), self.columns - 1
            own = joined(
                ones_at(line, first + blocks[:, 0]),
                ones_at(line[held.across], first + self.nodes + held.line),
            )
            self.cut_of = np.append(self.cut_of, line + len(self.program.ledger.rows(Kind.CUT)))
            self.events = np.concatenate([self.events, blocks])
            self.program.add_cuts(np.full(count, limit), arcs.times(-1), own)
        return count

    def _on_edges(self, links: Ints) -> Entries:
        edges = ones_at(np.arange(len(links)), self.links.edge[links])
        return self.program.ways.on_arcs(edges)

    def _add_node_rows(self, components: Components, least: float) -> int:
        chance = self.program.rival_values[self.columns + self.nodes - 1 :]
        nodes = np.flatnonzero(components.alone + chance @ self.sets > 1 + least)
        return self._add_rows(1.0, NO_ENTRIES, nodes[:, None])

    def _add_edge_rows(self, excess: Floats, least: float) -> int:
        chosen = _best_of_each(self.links.node, excess, least, 3)
        events = np.c_[self.links.node[chosen], self.links.other[chosen]]
        return self._add_rows(0.0, self._on_edges(chosen), events)

    def _add_stars(self, components: Components, chances: Floats, least: float) -> int:
        links, excess = self.links, np.zeros(self.nodes)
        away = self.program.x[links.outwards] * (links.outwards >= 0)
        stars = worst_stars(links, components, chances - away, away, excess)
        stars = stars[excess > least]
        line, slot = (stars >= 0).nonzero()
        rays = np.bincount(line)[line]
        arcs = Entries(line, links.outwards[stars[line, slot]], 1 / (rays - 1))
        events = np.c_[links.node[stars[:, 0]], links.other[stars] * (stars >= 0)]
        return self._add_rows(0.0, arcs.where(arcs.across >= 0), events)

    def _add_triangles(
        self, components: Components, chances: Floats, usage: Floats, least: float
    ) -> int:
        links = self.links
        excess = np.bincount(links.edge, chances)[links.edge] - usage
        third = worst_triangles(links, components, excess)
        chosen = _best_of_each(links.node, excess, least, 2)
        node, other, third = links.node[chosen], links.other[chosen], third[chosen]
        events = np.c_[node, other, third], np.c_[other, node, third]
        return self._add_rows(0.0, self._on_edges(chosen), *events)

    def _add_squares(self, components: Components, least: float) -> int:
        if not len(components.chance):
            return 0
        excess = np.zeros(self.nodes)
        corners = worst_squares(self.links, components, excess)
        nodes = np.flatnonzero(excess > least)
        other, sides = corners[nodes, 0], corners[nodes, 1:]
        events = np.c_[nodes, other, sides], np.c_[other, nodes, sides]
        return self._add_rows(1.0, NO_ENTRIES, *events)

    def _add_cliques(self, alone: Floats, least: float) -> int:
        starts, order = np.flatnonzero(alone > least), np.argsort(-alone[1:], kind="stable") + 1
        cliques = grown_cliques(self.conflict, starts, order)
        cliques = distinct(cliques[cliques @ alone > 1 + least])
        if count := len(cliques):
            line, node = cliques.nonzero()
            singles = ones_at(line, self.columns - 1 + node)
            self.program.add_cuts(np.ones(count), NO_ENTRIES, singles)
        return count


def _events_of_sets(events: IntTable, sets: MaskTable) -> Entries:
    """The pairs (set, event) in which the set is a component of the kind that the event asks."""
    covers = covering(events, of_sizes(sets.sum(axis=1), sets.nonzero()[1].copy()), sets.shape[1])
    return ones_at(covers.owner, covers.item)


def _best_of_each(group: Ints, merit: Floats, least: float, count: int) -> Ints:
    """For each of the rising groups, up to `count` places of the greatest merit above `least`."""
    places = np.flatnonzero(merit > least)
    places = places[np.lexsort((-merit[places], group[places]))]
    return places[np.arange(len(places)) - group[places].searchsorted(group[places]) < count]
