"""The model for symbols: plug-in information from counts, with no form assumed."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from estimators.arrays import Floats, Integers
from estimators.data.sample import Sample
from estimators.models.counting.cell_sums import JACKKNIFE, NULL_MEAN, ROWS, SQUARES, TOTAL
from estimators.models.counting.tables import Tables
from estimators.models.evidence import Evidence

ROWS_PER_CELL = 5
FEW_COMPARISONS = 12  # a pass for each of so few symbols beats a sort


def alphabet_of(signal: NDArray) -> tuple[Floats, Integers]:
    """A signal's distinct values, ascending, and their counts."""
    glimpsed = np.unique(signal[:: len(signal) // 128 + 1])
    if len(glimpsed) <= FEW_COMPARISONS:
        counts = np.array([np.count_nonzero(signal == symbol) for symbol in glimpsed])
        if counts.sum() == len(signal):
            return glimpsed, counts
    return np.unique(signal, return_counts=True)


def symbol_codes(values: Floats) -> Integers:
    """Each signal's distinct values, numbered from 0."""
    codes = np.zeros(values.shape, np.uint8)
    for index, signal in enumerate(values):
        alphabet, _ = alphabet_of(signal)
        if len(alphabet) > FEW_COMPARISONS:
            kind = np.result_type(codes, np.min_scalar_type(len(alphabet)))
            codes = codes.astype(kind, copy=False)
            codes[index] = np.searchsorted(alphabet, signal)
        else:
            for symbol in alphabet[1:]:
                codes[index] += (signal >= symbol).view(np.uint8)
    return codes


def discrete_evidence(sample: Sample) -> Evidence:
    """The mean log ratio of the target's chances with and without each source."""
    evidence, tables = Evidence(sample), Tables(sample)
    alphabets = sample.values.max(axis=1).astype(float) + 1
    strata = 1 if sample.conditions is None else len(np.unique(sample.conditions[0, sample.rows]))
    for group in sample.groups(len(alphabets), by_target=True):
        sums, totals = tables.sums(group)
        size = sums[:, ROWS].astype(int)
        sample.require_rows(group, size, 2)
        plugin = sums[:, TOTAL] / size
        evidence.record(group.pairs, plugin, size, sums[:, SQUARES] - size * plugin**2, totals)
        evidence.bias_high[group.pairs] = sums[:, NULL_MEAN]
        evidence.bias_low[group.pairs] = np.minimum(sums[:, NULL_MEAN], sums[:, JACKKNIFE])
        evidence.delay[group.pairs] = tables.best_lags(group)
        # The longer of the two pasts in a table, and the target's present.
        symbols = (
            max(group.kept - (sample.conditions is not None), group.added * bool(sample.order)) + 1
        )
        log_cells = np.log(strata) + symbols * np.log(np.maximum(*alphabets[[*group.pairs]]))
        evidence.sparse[group.pairs] = np.log(size / ROWS_PER_CELL) + 1e-12 < log_cells
    present = 0 in sample.source_lags
    evidence.cap = np.log(np.minimum.outer(alphabets, alphabets) if present else alphabets)
    known = (
        sample.values
        if sample.missing is None
        else map(np.compress, ~sample.missing, sample.values)
    )
    rarest = np.array([alphabet_of(signal)[1].min() / len(signal) for signal in known])
    evidence.rarest_cell = evidence.size * np.outer(rarest, rarest)
    return evidence


def discrete_scores(sample: Sample) -> Floats:
    """Each pair's BIC at orders 1 to `sample.order`, indexed [order - 1, source, target].

    An order whose table the rows cannot fill scores infinity.
    """
    alphabets = sample.values.max(axis=1).astype(float) + 1
    strata = 1 if sample.conditions is None else int(sample.conditions.max()) + 1
    scores = np.full((sample.order, len(alphabets), len(alphabets)), np.inf)
    size = sample.size
    for order in range(1, sample.order + 1):
        if strata * alphabets.max() ** (2 * order + 1) * ROWS_PER_CELL > size:
            break
        tables = Tables(replace(sample, order=order))
        entropies, sizes = np.transpose(
            [tables.entropies(target) for target in range(len(alphabets))], (1, 2, 0)
        )
        size = np.median(sizes)
        parameters = strata * np.outer(alphabets, alphabets) ** order * (alphabets - 1)
        scores[order - 1] = 2 * entropies + parameters * np.log(np.maximum(sizes, 2))
        scores[order - 1] *= sample.size / np.maximum(sizes, 1)  # gaps leave each its own rows
    return scores
