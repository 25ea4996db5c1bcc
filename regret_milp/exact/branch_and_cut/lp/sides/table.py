"""The sides that a problem's rules call for."""

from regret_milp.incumbent import Incumbent

from ..ledger import Ledger
from ..open_arcs import Orientation
from ..whole_columns import WholeColumns
from .capacity import CapacityCuts
from .depth import LayeredCuts
from .loads import LoadCuts
from .side import Side
from .user_rows import UserRows

# Smaller problems are proved sooner without the loads' LP, and for larger ones it is too slow.
_NODES_WITH_LOADS, _LOADS = range(50, 300), range(2, 31)


def sides_of(
    incumbent: Incumbent, ledger: Ledger, ways: Orientation, whole: WholeColumns
) -> list[Side]:
    rules, nodes = incumbent.rules, incumbent.graph.nodes
    sides: list[Side] = []
    if rules.shape and rules.shape.depth < nodes - 1:
        sides.append(LayeredCuts(ledger, ways, rules.shape.depth))
    if rules.shape and rules.shape.subtree < nodes - 1:
        sides.append(CapacityCuts(ledger, ways, rules.shape.subtree))
        pays = nodes in _NODES_WITH_LOADS and rules.shape.subtree in _LOADS
        if pays and not ways.graph.free_root:
            sides.append(LoadCuts(ledger, ways, rules.shape.subtree))
    if len(rules.rows.lower) or rules.extension:
        sides.append(UserRows(ledger, ways, rules, whole))
    return sides
