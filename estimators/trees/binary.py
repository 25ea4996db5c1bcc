"""Plug-in informations of a table of two symbols, at the speed of reading it once."""

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.special import entr

from estimators.data.sample import Floats
from estimators.models.counting.bitsets import Words, add_shared_rows


def binary_information(table: NDArray, alphabet: NDArray) -> Floats | None:
    """The (m, m) informations, or None if the table holds anything but these two symbols."""
    rows, columns = table.shape
    bits = np.zeros((-(-rows // 64), columns), np.uint64)
    pack = _pack_by_columns if table.flags.f_contiguous else _pack_by_rows
    if not pack(table, alphabet[0], alphabet[1], bits):
        return None
    counts = np.zeros((1, columns, columns), np.uint64)
    add_shared_rows(bits, bits, np.array([0, len(bits)]), counts)
    both = counts[0].astype(float)
    each = both.diagonal()
    only = entr((each - both) / rows)
    joint = entr(both / rows) + (only + only.T) + entr((rows - each - each[:, None] + both) / rows)
    information = np.maximum(np.add.outer(joint.diagonal(), joint.diagonal()) - joint, 0)
    np.fill_diagonal(information, 0)
    return information


@njit(cache=True)
def _pack_by_rows(table: NDArray, low: float, high: float, bits: Words) -> bool:
    stray = 0
    for row in range(len(table)):
        values, words, bit = table[row], bits[row >> 6], np.uint64(1) << np.uint64(row & 63)
        for column in range(len(values)):
            words[column] |= bit if values[column] == high else np.uint64(0)
            stray |= (values[column] != high) & (values[column] != low)
    return not stray


@njit(cache=True)
def _pack_by_columns(table: NDArray, low: float, high: float, bits: Words) -> bool:
    stray = 0
    for column in range(table.shape[1]):
        for index in range(len(bits)):
            values, word = table[64 * index : 64 * index + 64, column], np.uint64(0)
            for row in range(len(values)):
                word |= np.uint64(values[row] == high) << np.uint64(row)
                stray |= (values[row] != high) & (values[row] != low)
            bits[index, column] = word
    return not stray
