"""Exchange one arc of the tree at a time, while that lowers the regret."""

from ..compiling import Floats, Ints, Mask, kernel
from ..record import Record, Run
from ..trees.graph import CostGraph
from .moves import Choices, choices, list_moves, moved, room_for_moves
from .position import position, scored

_WORK_AT_A_TIME = 500_000  # in nodes visited: some tens of milliseconds
_NOISE = 1e-10  # of the regret


def local_search(record: Record) -> None:
    assert record.tree is not None
    rules = record.rules
    record.offer(improve_tree(record.graph, record.tree, rules.allowed, rules.required, record.run))


def improve_tree(graph: CostGraph, tree: Ints, allowed: Mask, required: Mask, run: Run) -> Ints:
    """Descend to a tree that no move improves, adding only `allowed` arcs and keeping `required`."""
    choice, scenario = choices(graph, allowed, required), graph.lower.copy()
    cursor, untried = 0, len(choice.arcs)
    while untried and not run.must_stop():
        tree, cursor, untried = _descend(graph, choice, scenario, tree, cursor, untried)
    return tree


@kernel
def _descend(
    graph: CostGraph, choice: Choices, scenario: Floats, tree: Ints, cursor: int, untried: int
) -> tuple[Ints, int, int]:
    regret, rival = scored(graph, scenario, tree)
    at, moves = position(graph, choice.arcs, tree, rival), room_for_moves(graph, choice)
    work = 0
    while untried and work < _WORK_AT_A_TIME:
        arc = choice.arcs[cursor]
        cursor, untried, work = (cursor + 1) % len(choice.arcs), untried - 1, work + 4
        limit = -_NOISE * abs(regret)
        for move in range(list_moves(graph, choice, at, arc, limit, moves)):
            trial = moved(graph, at, arc, moves.cut[move], moves.shortcut[move])
            value, rival = scored(graph, scenario, trial)
            work += graph.nodes
            if value < regret + limit:
                tree, regret, untried = trial, value, len(choice.arcs)
                at = position(graph, choice.arcs, tree, rival)
                work += len(choice.arcs) // 4
                break
    return tree, cursor, untried
