"""Searching a large graph through windows of nearby nodes.

Scoring a move takes a cheapest tree, so a search of the whole graph is quadratic. In a window, the
tree and its rival both keep the arcs that they have outside. That can only understate the regret,
so the window's best tree is scored once more on the whole graph.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from ..arrays import Ints, Mask
from ..kernels import kernel
from ..trees.graph import ROOT, CostGraph, cost_graph
from ..trees.rooted import Rooted, rooted
from ..trees.worst_case import WorstCase, worst_case
from .neighbourhood.scoring import NOISE
from .task import Step, Strategy, Task

# Shares of a window's nodes, from its middle outwards:
_COVERED = 0.3  # these start no further window in the same pass
_MOVABLE = 0.7  # the others keep their arcs, since there the rival lacks most of its replies
_MOST_WINDOWS = 150  # with more, scoring would take all the time, so they go inside larger ones
_ATTEMPTS = 3
_WORK_A_WINDOW, _WORK_A_NODE = 30_000, 40


def needs_windows(graph: CostGraph) -> bool:
    """In a dense graph nothing is near, so windows pay only at a far greater size."""
    return graph.nodes > (400 if graph.arcs <= 12 * graph.nodes else 2000)


def through_windows(
    strategy: Strategy, size: int, task: Task, rng: np.random.Generator
) -> Iterator[Step]:
    """One pass over the graph, in windows of about `size` nodes. `strategy` must end."""
    graph = task.graph
    if graph.nodes > _MOST_WINDOWS * size:
        strategy, size = partial(through_windows, strategy, size), _MOST_WINDOWS * size // 8
    links, covered = _links(graph, task.allowed), np.zeros(graph.nodes, np.bool_)
    now, middles = _scene(graph, task.tree), rng.permutation(graph.nodes - 1) + 1
    yield Step(now.worst.regret, now.tree, _WORK_A_NODE * graph.nodes)
    while len(middles := middles[~covered[middles]]):
        nodes = _nearest(links, middles, size)
        covered[nodes[: 1 + int(_COVERED * len(nodes))]] = True
        movable = 1 + int(_MOVABLE * len(nodes))
        for _ in range(_ATTEMPTS):
            window = _window(task, now, nodes, movable)
            best = Step(worst_case(window.graph, window.tree).regret, window.tree, 0)
            for step in strategy(window, rng):
                best = step if step.regret < best.regret * (1 - NOISE) else best
                yield Step(now.worst.regret, now.tree, step.work)
            changed = window.graph.origin[np.setxor1d(window.tree, best.tree)]
            work, trial = _WORK_A_WINDOW + graph.arcs, now
            if len(changed):
                trial = _scene(graph, np.flatnonzero(graph.mask(now.tree) ^ graph.mask(changed)))
                work += _WORK_A_NODE * graph.nodes
            now = min(trial, now, key=lambda scene: scene.worst.regret)
            yield Step(now.worst.regret, now.tree, work)
            # If the rival had a reply that the window hid, show it that reply too.
            replies = np.flatnonzero(now.rival.arc != trial.rival.arc)
            hidden = np.setdiff1d([replies, trial.rival.parent[replies]], np.append(nodes, ROOT))
            if not 0 < len(hidden) <= 2 * size:
                break
            nodes = np.append(nodes, hidden)


class _Scene(NamedTuple):
    tree: Ints
    worst: WorstCase
    own: Rooted
    rival: Rooted


def _scene(graph: CostGraph, tree: Ints) -> _Scene:
    worst = worst_case(graph, tree)
    return _Scene(tree, worst, rooted(graph, tree), rooted(graph, worst.rival))


def _window(task: Task, now: _Scene, nodes: Ints, count: int) -> Task:
    """The arcs among `nodes`, and a stand-in for each path by which either tree comes to one.

    The tree's stand-ins are required, and too dear for the rival. The rival's are not allowed.
    Only the first `count` nodes may change their arcs.
    """
    graph, own, rival = task.graph, now.own, now.rival
    number = np.full(graph.nodes, -1)
    number[ROOT], number[nodes] = ROOT, np.arange(1, len(nodes) + 1)
    inside = (number[graph.tail] >= graph.free_root) & (number[graph.head] >= 0)
    arcs = np.flatnonzero(inside)
    fixed, rivals = nodes[~inside[own.arc[nodes]]], nodes[~inside[rival.arc[nodes]]]
    tail = (graph.tail[arcs], _above(own, fixed, nodes), _above(rival, rivals, nodes))
    head = (graph.head[arcs], fixed, rivals)
    stand_in = now.worst.scenario[rival.arc[rivals]]
    costs = np.concatenate([graph.lower[arcs], graph.upper[arcs], stand_in])
    dear = np.full(len(fixed), costs.max() + len(nodes) * np.ptp(costs))
    small = cost_graph(
        len(nodes) + 1,
        number[np.concatenate(tail)],
        number[np.concatenate(head)],
        np.concatenate([graph.lower[arcs], dear, stand_in]),
        np.concatenate([graph.upper[arcs], dear, stand_in]),
        np.arange(len(arcs) + len(fixed) + len(rivals)),
        directed=graph.directed,
    )
    is_real = small.origin < len(arcs)
    is_fixed = ~is_real & (small.origin < len(arcs) + len(fixed))
    origin = np.concatenate([arcs, own.arc[fixed], rival.arc[rivals]])[small.origin]
    chosen = is_fixed | (is_real & graph.mask(now.tree)[origin])
    movable = is_real & (small.head <= count)
    if not graph.directed:
        movable &= small.tail <= count
    allowed = chosen | (movable & task.allowed[origin])
    required = chosen & (~movable | task.required[origin])
    return Task(small._replace(origin=origin), np.flatnonzero(chosen), allowed, required, task.unit)


def _above(tree: Rooted, lower: Ints, nodes: Ints) -> Ints:
    """For each of `lower`, its nearest ancestor among `nodes` and `ROOT`."""
    nodes = np.append(ROOT, nodes)
    offset = tree.place[lower, None] - tree.place[nodes]
    return nodes[np.where((offset > 0) & (offset < tree.size[nodes]), -offset, -np.inf).argmax(1)]


def _links(graph: CostGraph, allowed: Mask) -> CostGraph:
    """The allowed arcs, both ways, but none at `ROOT`, which may be next to every node."""
    arcs = np.flatnonzero(allowed & (graph.tail != ROOT) & (graph.head != ROOT))
    ends, arcs = np.append(graph.tail[arcs], graph.head[arcs]), np.tile(arcs, 2)
    columns = (ends, np.roll(ends, len(arcs) // 2), graph.lower[arcs], graph.upper[arcs], arcs)
    return cost_graph(graph.nodes, *columns, directed=True)


@kernel
def _nearest(links: CostGraph, middles: Ints, size: int) -> Ints:
    """Breadth first from the first of `middles`, and from further ones if that finds too few."""
    found, seen = np.full(size, -1), np.full(links.nodes, False)
    count = done = 0
    for middle in middles:
        if count < size and not seen[middle]:
            found[count], seen[middle], count = middle, True, count + 1
        while done < count < size:
            for arc in range(links.first[found[done]], links.first[found[done] + 1]):
                if count < size and not seen[links.tail[arc]]:
                    found[count], seen[links.tail[arc]], count = links.tail[arc], True, count + 1
            done += 1
    return found[:count]
