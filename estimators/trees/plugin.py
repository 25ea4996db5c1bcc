"""The plug-in mutual informations alone, which are all that a Chow-Liu tree needs."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from estimators.arrays import Floats
from estimators.checks import DataError
from estimators.data.sample import Sample
from estimators.models.counting import cell_sums
from estimators.models.counting.bitsets import add_shared_rows, indicator_bits
from estimators.models.counting.tables import Tables
from estimators.models.discrete import symbol_codes

MOST_SHARED_SYMBOLS = 16
MOST_COUNTS = 50_000_000


def plugin_mutual_information(symbols: ArrayLike) -> Floats:
    """The (m, m) informations in nats of an (n, m) array of symbols, with 0 on the diagonal.

    It gives no intervals, and looks for no dates, copies or constant columns.

    >>> plugin_mutual_information([[0, 5], [1, 7], [0, 5], [1, 7]]).round(4).tolist()
    [[0.0, 0.6931], [0.6931, 0.0]]
    """
    table = np.asarray(symbols)
    if table.ndim != 2 or table.size == 0:
        raise ValueError(f"the symbols must be a table of rows and columns, not {table.shape}")
    compiled = table.dtype.kind in "biuf" and table.dtype.isnative and table.dtype.char not in "eg"
    information = _by_bits(table) if compiled else None
    if information is None:
        codes = _codes(table)
        information = _by_bits(codes.T, np.arange(int(codes.max()) + 1, dtype=codes.dtype))
    if information is None:
        sample = Sample(codes, tuple(range(len(codes))), np.arange(len(table)), 0)
        information = _by_rows(sample)
    information = np.maximum(information + information.T, 0) / 2
    np.fill_diagonal(information, 0)
    return information


def _by_rows(sample: Sample) -> Floats:
    totals, tables = np.zeros((len(sample.labels), len(sample.labels))), Tables(sample)
    for group in sample.groups(len(totals), by_target=True):
        totals[group.pairs] = tables.sums(group)[0][:, cell_sums.TOTAL]
    return totals / sample.size


def _codes(table: NDArray) -> NDArray:
    if (wrong := ~np.isfinite(table) if table.dtype.kind == "f" else table != table).any():
        row, column = np.argwhere(wrong)[0].tolist()
        missing = table[row, column] != table[row, column]
        raise DataError("has a missing value" if missing else "is infinite", column, row)
    columns = np.ascontiguousarray(table.T, dtype=str if table.dtype == object else None)
    return symbol_codes(columns)


def _by_bits(table: NDArray, alphabet: NDArray | None = None) -> Floats | None:
    """None unless all columns share a small alphabet: by default, that of some spread-out rows."""
    rows, columns = table.shape
    if alphabet is None:
        alphabet = np.unique(table[:: max(rows // 64, 1)])
    if len(alphabet) > MOST_SHARED_SYMBOLS or (len(alphabet) * columns) ** 2 > MOST_COUNTS:
        return None
    bits, word_edges = indicator_bits(table, alphabet, np.array([0, rows]))
    margins = np.bitwise_count(bits).sum(axis=0, dtype=np.int64)  # [symbol, column]
    if margins.sum() != table.size:
        return None

    # The margins give the first symbol's cells, so only the others are counted.
    others = np.ascontiguousarray(bits[:, 1:]).reshape(len(bits), -1)
    counted = np.zeros((1, others.shape[1], others.shape[1]), np.uint64)
    add_shared_rows(others, others, word_edges, counted)
    counts = np.empty(margins.shape * 2)
    counts[1:, :, 1:] = counted.reshape(counts[1:, :, 1:].shape)
    counts[0, :, 1:] = margins[1:] - counts[1:, :, 1:].sum(axis=0)
    counts[:, :, 0] = margins[:, :, None] - counts[:, :, 1:].sum(axis=2)

    joint = (counts * np.log(np.maximum(counts, 1) / rows)).sum(axis=(0, 2))
    single = (margins * np.log(np.maximum(margins, 1) / rows)).sum(axis=0)
    return (joint - single - single[:, None]) / rows
