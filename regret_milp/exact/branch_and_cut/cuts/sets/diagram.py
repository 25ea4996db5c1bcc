"""All acyclic choices of a block's options as paths, each as long as the rival's cost against it.

The rival's choices pass through the same states as the tree's. So a node of the diagram is the
tree's state, and the least that the rival has paid to reach each state, but for a constant. Nodes
that nearly agree are merged, in a way that can only lengthen paths.
"""

from typing import NamedTuple

import numpy as np

from regret_milp.arrays import Floats, FloatTable, Ints, Mask
from regret_milp.kernels import inlined, leaf, subkernel

from ...tolerances import WHOLE, ZERO
from .block import MEMBERS
from .options import CYCLE, MOST_STATES, Options
from .point import SLOTS

_WIDE = 48  # nodes in a turn, beyond which all are merged that can be
_MOST_NODES = _WIDE + MOST_STATES
_BLUR = 0.05  # of the mean width: what a merge may add to a choice that x does not make


class Diagram(NamedTuple):
    """Node 0 is the start. Arcs are in order of their turns, and the last leads to the end."""

    tail: Ints
    head: Ints
    coordinate: Ints  # 0 for a turn's first option; the other options are counted from 1
    length: Floats
    longest: Floats  # of the paths to each node
    by: Ints  # the last arc of that path


class Turns(NamedTuple):
    """Room to build one. The nodes before a turn are in one half, and those after in the other."""

    state: Ints
    in_use: Mask  # by x
    paid: FloatTable  # [node, state], with the least that the rest can cost from there
    least: FloatTable  # [turn, state], that least
    most: FloatTable  # and what it would be if all arcs were raised


@subkernel
def new_diagram() -> tuple[Diagram, Turns]:
    nodes = MEMBERS * _MOST_NODES + 1
    arcs, both = nodes * (SLOTS + 1), 2 * _MOST_NODES + 2
    tail, head = np.empty(arcs, np.int64), np.empty(arcs, np.int64)
    coordinate, length = np.empty(arcs, np.int64), np.empty(arcs)
    least, most = np.zeros((MEMBERS + 1, MOST_STATES)), np.zeros((MEMBERS + 1, MOST_STATES))
    return (
        Diagram(tail, head, coordinate, length, np.zeros(nodes), np.full(nodes, 0)),
        Turns(np.full(both, 0), np.full(both, False), np.zeros((both, MOST_STATES)), least, most),
    )


@leaf
def build(options: Options, size: int, turns: Turns, into: Diagram) -> int:
    """Returns the number of arcs, or 0 if the rival has no way to attach the block."""
    _look_ahead(options, size, turns)
    if turns.least[0, 0] == np.inf:
        return 0
    blur = _BLUR * (turns.most[0, 0] - turns.least[0, 0]) / size
    turns.state[0], turns.in_use[0], turns.paid[0, 0] = 0, True, turns.least[0, 0]
    first, nodes, arcs = 0, 1, 0
    for turn in range(size):
        before, after, count = _half(turn), _half(turn + 1), 0
        for in_use in (True, False):  # so that the choices which x makes get nodes of their own
            for node in range(nodes):
                for option in range(options.first[turn], options.first[turn + 1]):
                    old, new = before + node, after + count
                    turns.state[new] = options.following[option, turns.state[old]]
                    turns.in_use[new] = turns.in_use[old] and options.x[option] > WHOLE
                    if turns.state[new] == CYCLE or turns.in_use[new] != in_use:
                        continue
                    length = _answer(options, turns, turn, option, old, new)
                    head, rise = _merged(options, turns, turn + 1, count, blur)
                    into.tail[arcs], into.head[arcs] = first + node, first + nodes + head
                    into.coordinate[arcs] = (option - turn) * (option > options.first[turn])
                    into.length[arcs], arcs, count = length + rise, arcs + 1, max(count, head + 1)
        first, nodes = first + nodes, count
    return arcs


@inlined
def _half(turn: int) -> int:
    return turn % 2 * (_MOST_NODES + 1)


@leaf
def _look_ahead(options: Options, size: int, turns: Turns) -> None:
    turns.least[size, 0] = turns.most[size, 0] = 0.0
    for turn in range(size - 1, -1, -1):
        for state in range(options.states[turn]):
            least = most = np.inf
            for option in range(options.first[turn] + 1, options.first[turn + 1]):
                following, cost = options.following[option, state], options.lower[option]
                if following != CYCLE:
                    least = min(least, cost + turns.least[turn + 1, following])
                    most = min(most, cost + options.width[option] + turns.most[turn + 1, following])
            turns.least[turn, state], turns.most[turn, state] = least, most


@inlined
def _answer(options: Options, turns: Turns, turn: int, raised: int, node: int, new: int) -> float:
    """Fill in the `new` node's payments, less their least, which is returned."""
    paid, least, most = turns.paid, turns.least, turns.most
    for state in range(options.states[turn + 1]):
        paid[new, state] = np.inf
    for state in range(options.states[turn]):
        if least[turn, state] < np.inf:
            for option in range(options.first[turn] + 1, options.first[turn + 1]):
                following = options.following[option, state]
                if following != CYCLE:
                    cost = options.lower[option] + options.width[option] * (option == raised)
                    cost += paid[node, state] - least[turn, state] + least[turn + 1, following]
                    paid[new, following] = min(paid[new, following], cost)
    lowest = enough = np.inf  # a state that costs more can never be the best
    for state in range(options.states[turn + 1]):
        if paid[new, state] < np.inf:
            lowest = min(lowest, paid[new, state])
            enough = min(enough, paid[new, state] + most[turn + 1, state] - least[turn + 1, state])
    for state in range(options.states[turn + 1]):
        paid[new, state] = min(paid[new, state], enough) - lowest
    return lowest


@inlined
def _merged(
    options: Options, turns: Turns, turn: int, count: int, blur: float
) -> tuple[int, float]:
    """Which of a turn's nodes stands for the new one, which follows `count` others; and what that
    node's payments need to be nowhere less."""
    new, best, rise, loss = _half(turn) + count, count, 0.0, np.inf
    for number in range(count):
        node, low, high = _half(turn) + number, 0.0, 0.0
        if turns.state[node] == turns.state[new]:
            for state in range(options.states[turn]):
                if turns.least[turn, state] < np.inf:
                    difference = turns.paid[new, state] - turns.paid[node, state]
                    low, high = min(low, difference), max(high, difference)
            if high - low < loss:
                best, rise, loss = number, high, high - low
    allowed = ZERO if turns.in_use[new] and count < _WIDE // 2 else blur
    return (best, rise) if loss <= allowed or count >= _WIDE else (count, 0.0)


@leaf
def longest_path(diagram: Diagram, arcs: int, slopes: Floats, choice: Ints) -> float:
    """The greatest height of a path above the slopes. `choice` gets that path's coordinates."""
    tail, head, coordinate, length, longest, by = diagram
    node = end = head[arcs - 1]
    for index in range(1, end + 1):
        longest[index] = -np.inf
    for arc in range(arcs):
        to, slope = np.uint64(head[arc]), slopes[np.uint64(coordinate[arc])]
        height = longest[np.uint64(tail[arc])] + length[arc] - slope
        by[to] = arc if height > longest[to] else by[to]
        longest[to] = max(longest[to], height)
    for turn in range(len(choice) - 1, -1, -1):
        choice[turn], node = coordinate[by[node]], tail[by[node]]
    return longest[end]
