"""The plug-in mutual informations alone, which are all that a Chow-Liu tree needs."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from estimators.data.sample import Floats, Sample
from estimators.models.counting import cell_sums
from estimators.models.counting.bitsets import Words, add_shared_rows
from estimators.models.discrete import symbol_codes, table_sums

MOST_SHARED_SYMBOLS = 16
MOST_COUNTS = 50_000_000
ROWS_AT_ONCE = 512  # a multiple of 64 that stays in the cache


def plugin_mutual_information(symbols: ArrayLike) -> Floats:
    """The (m, m) informations in nats of an (n, m) array of symbols, with 0 on the diagonal.

    It gives no intervals, and looks for no dates, copies or constant columns.

    >>> plugin_mutual_information([[0, 5], [1, 7], [0, 5], [1, 7]]).round(4).tolist()
    [[0.0, 0.6931], [0.6931, 0.0]]
    """
    table = np.asarray(symbols)
    if table.ndim != 2 or table.size == 0:
        raise ValueError(f"the symbols must be a table of rows and columns, not {table.shape}")
    information = _by_bits(table) if table.dtype.kind in "biuf" else None
    if information is None:
        codes = _codes(table)
        information = _by_bits(codes.T, np.arange(int(codes.max()) + 1, dtype=codes.dtype))
    if information is None:
        sample = Sample(codes, tuple(range(len(codes))), np.arange(len(table)), 0)
        information = table_sums(sample, codes.astype(np.uint32))[0][cell_sums.TOTAL] / len(table)
    information = np.maximum(information + information.T, 0) / 2
    np.fill_diagonal(information, 0)
    return information


def _codes(table: NDArray) -> NDArray:
    if (missing := table != table).any():
        row, column = np.argwhere(missing)[0]
        raise ValueError(f"column {column} has a missing value in row {row + 1}")
    columns = np.ascontiguousarray(table.T, dtype=str if table.dtype == object else None)
    return symbol_codes(columns)


def _by_bits(table: NDArray, alphabet: NDArray | None = None) -> Floats | None:
    """None unless all columns share a small alphabet: by default, that of some spread-out rows."""
    rows, columns = table.shape
    if alphabet is None:
        alphabet = np.unique(table[:: max(rows // 64, 1)])
    if len(alphabet) > MOST_SHARED_SYMBOLS or (len(alphabet) * columns) ** 2 > MOST_COUNTS:
        return None
    bits = _packed(table, alphabet)
    margins = np.bitwise_count(bits).sum(axis=0, dtype=np.int64)  # [symbol, column]
    if margins.sum() != table.size:
        return None

    # The margins give the first symbol's cells, so only the others are counted.
    others = np.ascontiguousarray(bits[:, 1:]).reshape(len(bits), -1)
    counted = np.zeros((1, others.shape[1], others.shape[1]), np.uint64)
    add_shared_rows(others, others, np.array([0, len(bits)]), counted)
    counts = np.empty(margins.shape * 2)
    counts[1:, :, 1:] = counted.reshape(counts[1:, :, 1:].shape)
    counts[0, :, 1:] = margins[1:] - counts[1:, :, 1:].sum(axis=0)
    counts[:, :, 0] = margins[:, :, None] - counts[:, :, 1:].sum(axis=2)

    joint = (counts * np.log(np.maximum(counts, 1) / rows)).sum(axis=(0, 2))
    single = (margins * np.log(np.maximum(margins, 1) / rows)).sum(axis=0)
    return (joint - single - single[:, None]) / rows


def _packed(table: NDArray, alphabet: NDArray) -> Words:
    """Which rows hold each symbol, as bits [word, symbol, column], in one pass over the table."""
    rows, columns = table.shape
    octets = np.zeros((len(alphabet), columns, -(-rows // ROWS_AT_ONCE) * ROWS_AT_ONCE // 8), "u1")
    if table.flags.f_contiguous:
        for column, values in enumerate(table.T):
            octets[:, column, : -(-rows // 8)] = np.packbits(values == alphabet[:, None], axis=1)
    else:
        # The order of rows is free, so eight slabs of 0/1 bytes are shifted into one, 8 at a time.
        found = np.zeros((len(alphabet), ROWS_AT_ONCE, columns), bool)
        slabs = found.reshape(len(alphabet), 8, -1).view(np.uint64)
        shifts = np.uint64(1) << np.arange(8, dtype=np.uint64)
        for start in range(0, rows, ROWS_AT_ONCE):
            part = table[start : start + ROWS_AT_ONCE]
            found[:, len(part) :] = False
            for symbol, out in zip(alphabet, found, strict=True):
                np.equal(part, symbol, out=out[: len(part)])
            merged = np.einsum("k,skw->sw", shifts, slabs).view(np.uint8)
            merged = merged.reshape(len(alphabet), -1, columns).transpose(0, 2, 1)
            octets[:, :, start // 8 : (start + ROWS_AT_ONCE) // 8] = merged
    return np.ascontiguousarray(octets.view(np.uint64).transpose(2, 0, 1))
