"""The one step that finds a table's keys."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from estimators.checks import DataError
from estimators.data import clocks, labels
from estimators.data.clocks import Clock
from estimators.data.columns import Column, Table
from estimators.data.keys import Keys
from estimators.data.layout import Layout
from estimators.data.ordering import Ordering, may_be_clock
from estimators.data.ticks import is_even
from estimators.data.trials import in_file_order, marked


def find_keys(table: Table, layout: Layout, kept: Sequence[Column], *, in_time: bool) -> Keys:
    """`kept` are columns that must not be taken for keys."""
    names = labels.named(layout.trial, table.labels, "trial column")
    names += labels.named(layout.long, table.labels)[:1]
    given = [table[name] for name in names]
    free = [column for column in table.columns if column not in (*given, *kept)]
    keys = marked(table, given, free, in_time=in_time, long=layout.long is not None)
    free = [column for column in free if column not in keys.marks]
    if layout.time is False or not free:
        return in_file_order(keys)
    search = Ordering(table, free, in_time, insist=layout.time is not None)
    if layout.time is not None:
        named = [table[name] for name in labels.named(layout.time, table.labels, "clock column")]
        return search.order_by(clocks.given_clock(named, free), keys) or in_file_order(keys)
    try:
        for clock in clocks.possible_clocks(free, keys.trials):
            if ordered := search.order_by(clock, keys):
                return ordered if clock.named else search.either_way(ordered, keys)
        if in_time:
            _refuse_other_order(free, keys)
    except DataError as error:  # which is no fault where the order or that column does not matter
        if in_time and error.column not in labels.spelt_out(layout.drop, table.labels):
            raise
        return find_keys(table, layout, [*kept, table[error.column]], in_time=in_time)
    return _by_row_numbers(free, in_file_order(keys))


def _refuse_other_order(columns: Sequence[Column], keys: Keys) -> None:
    """With no clock, a column that numbers the rows in another order may be one, or may not."""
    found = [c for c in columns if not c.in_index and numbers_in_disorder(c)]
    if len(found) >= max(2, len(columns) / 2):
        return  # they are ranks
    for column in found:
        falling = (keys.steps(column.values) < 0).all()
        identifies = labels.ENTITY.fullmatch(column.name) and not falling
        if not (identifies or labels.COUNTDOWN.fullmatch(column.name)):
            raise may_be_clock(column, "numbers the rows in another order")


def numbers_in_disorder(column: Column) -> bool:
    """Whether its values are all different and, if they were sorted, would step evenly."""
    rows, (least, most) = len(column.values), column.span
    repeats = len(column.probe) < min(rows, 128)
    if column.kind != "numbers" or rows < 20 or repeats or not 0 < most - least < np.inf:
        return False
    some = column.probe[1:5].tolist()  # which rule out nearly every signal
    dense = rows - 1 <= most - least <= 3 * rows and all(value.is_integer() for value in some)
    places = [(value - least) / (most - least) * (rows - 1) for value in some]
    if not (dense or all(abs(place - round(place)) < 0.01 for place in places)):
        return False
    distinct = column.distinct
    return (
        len(distinct) == rows
        and is_even(np.diff(distinct))
        and bool((np.diff(column.values) < 0).any())
    )


def _by_row_numbers(columns: Sequence[Column], keys: Keys) -> Keys:
    """Rising row numbers show where rows were taken out, and where tables were joined."""
    for column in columns:
        if labels.ROW_NUMBER.fullmatch(column.name) and column.whole and column.kind == "numbers":
            steps = keys.steps(column.values)
            if len(steps) and np.mean(steps > 0) > 0.75 and is_even(steps):
                keys = keys.split(~(np.diff(column.values[keys.rows]) > 0))
                return replace(keys, clock=Clock((column,), np.nan_to_num(column.values), "row"))
    return keys
