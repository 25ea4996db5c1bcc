"""Trees that are cheapest in one scenario."""

from ..record import Record
from ..trees.worst_case import midpoint_tree


def midpoint(record: Record) -> None:
    record.offer(midpoint_tree(record.graph))
