"""Counting by bits: one AND and one population count tally 64 rows of a table's cell."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from numba import njit
from numba.extending import intrinsic
from numpy.typing import NDArray

from estimators.data.sample import Integers

Words = NDArray[np.uint64]


def indicator_bits(codes: Integers, symbols: int, edges: Integers) -> tuple[Words, Integers]:
    """Which rows hold each code, as bits [signal, word, code], and the batches' edges in words.

    `codes` is indexed [signal, row]. Each batch starts a new word.
    """
    word_edges = np.concatenate([[0], np.cumsum((np.diff(edges) + 63) // 64)])
    octets = np.zeros((len(codes), symbols, 8 * word_edges[-1]), np.uint8)
    alphabet = np.arange(symbols, dtype=codes.dtype)[:, None]
    for word, (start, stop) in zip(word_edges, pairwise(edges), strict=False):
        packed = np.packbits(codes[:, None, start:stop] == alphabet, axis=2)
        octets[:, :, 8 * word : 8 * word + packed.shape[2]] = packed
    return np.ascontiguousarray(octets.view(np.uint64).transpose(0, 2, 1)), word_edges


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
