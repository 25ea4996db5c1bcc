"""Counting by bits: one AND and one population count tally 64 rows of a table's cell."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from estimators.arrays import Integers
from estimators.compiling import UNCOMPILED, compiled

Words = NDArray[np.uint64]


def indicator_bits(table: NDArray, alphabet: NDArray, edges: Integers) -> tuple[Words, Integers]:
    """Which rows of `table` hold each symbol, as bits [word, symbol, column].

    Each batch of rows between `edges` starts a new word; the batches' edges in words come second.
    """
    words = (np.diff(edges) + 63) // 64
    word_edges = np.append(0, words.cumsum())
    first_rows = 64 * np.arange(word_edges[-1] + 1)
    first_rows += np.append(np.repeat(edges[:-1] - 64 * word_edges[:-1], words), 0)
    first_rows[-1] = edges[-1]
    bits = np.zeros((word_edges[-1], len(alphabet), table.shape[1]), np.uint64)
    if table.strides[0] < table.strides[1]:
        _pack_by_columns(np.ascontiguousarray(table.T), alphabet, first_rows, bits)
    else:
        _pack_by_rows(table, alphabet, first_rows, bits)
    return bits, word_edges


@compiled()
def _pack_by_rows(table: NDArray, alphabet: NDArray, first_rows: Integers, bits: Words) -> None:
    for index in range(len(bits)):
        for row in range(first_rows[index], first_rows[index + 1]):
            values, bit = table[row], np.uint64(1) << np.uint64(row - first_rows[index])
            for code, symbol in enumerate(alphabet):
                words = bits[index, code]
                for column in range(len(values)):
                    words[column] |= bit if values[column] == symbol else np.uint64(0)


@compiled()
def _pack_by_columns(
    columns: NDArray, alphabet: NDArray, first_rows: Integers, bits: Words
) -> None:
    for column in range(len(columns)):
        for index in range(len(bits)):
            values = columns[column, first_rows[index] : first_rows[index + 1]]
            for code, symbol in enumerate(alphabet):
                word = np.uint64(0)
                for row in range(len(values)):
                    word |= np.uint64(values[row] == symbol) << np.uint64(row)
                bits[index, code, column] = word


@intrinsic
def _ctpop(_context: Any, word: Any) -> tuple[Any, Callable[..., Any]]:
    return word(word), lambda _context, builder, _signature, args: builder.ctpop(args[0])


_popcount: Any = np.bitwise_count if UNCOMPILED else _ctpop


@compiled()
def add_shared_rows(left: Words, right: Words, word_edges: Integers, counts: Words) -> None:
    """Add to counts[batch, a, b] the bits set in both left[:, a] and right[:, b]."""
    for batch in range(len(word_edges) - 1):
        for word in range(word_edges[batch], word_edges[batch + 1]):
            others = right[word]
            for a in range(left.shape[1]):
                mask, out = left[word, a], counts[batch, a]
                if mask:
                    for b in range(len(others)):
                        out[b] += _popcount(mask & others[b])
