"""Counting by bits: one AND and one population count tally 64 rows of a table's cell."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit
from numba.extending import intrinsic
from numpy.typing import NDArray

from estimators.sample import Integers

Words = NDArray[np.uint64]


def indicator_bits(codes: Integers, symbols: int, edges: Integers) -> tuple[Words, Integers]:
    """Which rows hold each code, as bits [signal, word, code], and the batches' edges in words.

    `codes` is indexed [signal, row]. Each batch starts a new word.
    """
    word_edges = np.concatenate([[0], np.cumsum((np.diff(edges) + 63) // 64)])
    bits = np.zeros((len(codes), word_edges[-1], symbols), np.uint64)
    _set_bits(codes, edges, word_edges, bits)
    return bits, word_edges


@njit(cache=True)
def _set_bits(codes: Integers, edges: Integers, word_edges: Integers, bits: Words) -> None:
    for signal in range(len(codes)):
        for batch in range(len(edges) - 1):
            rows = codes[signal, edges[batch] : edges[batch + 1]]
            words = bits[signal, word_edges[batch] :]
            for t in range(len(rows)):
                words[t >> 6, rows[t]] |= np.uint64(1) << np.uint64(t & 63)


@intrinsic
def _popcount(_context: Any, word: Any) -> tuple[Any, Callable[..., Any]]:
    return word(word), lambda _context, builder, _signature, args: builder.ctpop(args[0])


@njit(cache=True)
def add_shared_rows(left: Words, right: Words, word_edges: Integers, counts: Words) -> None:
    """Add to counts[batch, a, b] the bits set in both left[:, a] and right[:, b]."""
    for batch in range(len(word_edges) - 1):
        for word in range(word_edges[batch], word_edges[batch + 1]):
            others = right[word]
            for a in range(left.shape[1]):
                mask, out = left[word, a], counts[batch, a]
                if mask:
                    for b in range(len(others)):
                        out[b] += _popcount(mask & others[b])  # type: ignore[call-arg]
