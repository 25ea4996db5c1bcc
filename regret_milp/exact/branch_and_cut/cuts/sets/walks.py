"""Long blocks, from random walks along the arcs that x leaves open.

Where x hedges on the direction of a road, no short stretch of it shows the rival's gain from going
the other way, so a block that grows a node at a time would never get there.
"""

import numpy as np

from regret_milp.arrays import Floats, FloatTable, Ints, IntTable, Mask
from regret_milp.kernels import kernel
from regret_milp.trees.graph import ROOT

from .block import MEMBERS, WIDTH
from .point import Point
from .ragged import Ragged, grouped

_OPEN = 0.005  # the least distance of an arc's x from 0 and from 1
_TWO_WAY = 7.0  # so much more likely is a step along an edge that x uses both ways
_WALKS_A_NODE = 2


def walked_blocks(point: Point, start: Mask, shortest: int) -> IntTable:
    """Each is a walk from one of `start`, with its two ends as tails."""
    nodes = len(point.x)
    head, slot = (np.abs(point.x - 0.5) < 0.5 - _OPEN).nonzero()
    tail = point.tail[head, slot]
    steps, ways = np.unique(np.append(head * nodes + tail, tail * nodes + head), return_counts=True)
    neighbours = grouped(*np.divmod(steps, nodes), nodes)
    first = np.flatnonzero(start & (neighbours.sizes > 0)).repeat(_WALKS_A_NODE)
    random = np.random.default_rng(int(point.x[head, slot] @ head * 1e6))  # new for each new x
    sizes = (shortest * ((MEMBERS + 1) / shortest) ** random.random(len(first))).astype(np.int64)
    blocks, odds = np.zeros((len(first), WIDTH), np.int64), np.where(ways > 1, _TWO_WAY, 1.0)
    _walk(neighbours, odds, first, sizes, random.random((len(first), MEMBERS + 1)), blocks)
    return blocks[blocks[:, shortest - 1] != ROOT]


@kernel
def _walk(
    neighbours: Ragged, odds: Floats, first: Ints, sizes: Ints, luck: FloatTable, into: IntTable
) -> None:
    start, item = neighbours
    met_by = np.full(len(start), -1)
    for walk, node in enumerate(first):
        block, met_by[node] = into[walk], walk
        block[MEMBERS] = node
        for size in range(sizes[walk] + 1):
            total, following = 0.0, -1
            for step in range(start[node], start[node + 1]):
                total += odds[step] * (met_by[item[step]] != walk)
            total *= luck[walk, size]
            for step in range(start[node], start[node + 1]):
                if met_by[item[step]] != walk and total >= 0:
                    following, total = item[step], total - odds[step]
            if following < 0 or (size and node == ROOT):
                break
            if size:
                block[size - 1] = node
            node = block[MEMBERS + 1] = following
            met_by[node] = walk
