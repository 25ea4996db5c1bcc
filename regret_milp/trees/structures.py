"""Disjoint sets, linked lists and a binary heap, on plain arrays."""

import numpy as np

from ..arrays import Floats, Ints
from ..kernels import leaf, subkernel


@subkernel
def singletons(count: int) -> Ints:
    group = np.empty(count, np.int64)
    for item in range(count):
        group[item] = item
    return group


@leaf
def find(group: Ints, item: int) -> int:
    while group[item] != item:
        group[item] = group[group[item]]
        item = group[item]
    return item


@leaf
def unite(group: Ints, one: int, other: int) -> bool:
    """Join two items' sets, and say whether they were apart."""
    one, other = find(group, one), find(group, other)
    group[max(one, other)] = min(one, other)
    return one != other


@subkernel
def linked_lists(owner: Ints, lists: int) -> tuple[Ints, Ints]:
    """The first item of each owner, and the one that follows each item; -1 ends a list."""
    first, following = np.full(lists, -1), np.full(len(owner), -1)
    for item in range(len(owner)):
        following[item], first[owner[item]] = first[owner[item]], item
    return first, following


@leaf
def heap_push(keys: Floats, items: Ints, size: int, key: float, item: int) -> int:
    """Returns the new size. The least key is at index 0."""
    slot = size
    while slot > 0 and keys[(slot - 1) // 2] > key:
        above = (slot - 1) // 2
        keys[slot], items[slot] = keys[above], items[above]
        slot = above
    keys[slot], items[slot] = key, item
    return size + 1


@leaf
def heap_pop(keys: Floats, items: Ints, size: int) -> int:
    """Removes index 0, and returns the new size."""
    size -= 1
    slot = 0
    while 2 * slot + 1 < size:
        below = 2 * slot + 1
        if below + 1 < size and keys[below + 1] < keys[below]:
            below += 1
        if keys[below] >= keys[size]:
            break
        keys[slot], items[slot] = keys[below], items[below]
        slot = below
    keys[slot], items[slot] = keys[size], items[size]
    return size
