"""Which model suits the data, and whether a given one can read them."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from estimators.arrays import Floats
from estimators.checks import DataError, as_typed, no_signal
from estimators.data.columns import FEW_SYMBOLS
from estimators.data.recording import Recording
from estimators.data.spikes import without_idle_units
from estimators.models.discrete import alphabet_of
from estimators.models.table import MODELS, Model


def choose_model(recording: Recording) -> tuple[Model, str]:
    """Symbols if every column holds words or a few values, with a notice that says so."""
    columns = zip(recording.labels, recording.values, strict=True)
    symbols = all(label in recording.words or _is_symbolic(signal) for label, signal in columns)
    why = "every column holds a few symbols" if symbols else "the data are measurements or counts"
    model = MODELS["discrete" if symbols else "gaussian"]
    return model, f"Chose the {model.name} model, since {why}."


def for_spike_model(recording: Recording, model: Model | None) -> tuple[Recording, Model]:
    """The discrete model reads spike or no spike, and is chosen where that loses little."""
    if model is None:
        single = np.count_nonzero(recording.values == 1) / np.count_nonzero(recording.values)
        sparse = single >= 0.8 and not recording.values.all(axis=1).any()
        model = MODELS["discrete" if sparse else "poisson"]
        reason = "few bins hold" if sparse else "many bins hold"
        recording = recording.noting(
            f"Chose the {model.name} model, since {reason} several spikes."
        )
    if model.takes == "symbols":
        recording = replace(recording, values=np.minimum(recording.values, 1))
    return without_idle_units(recording), model


def check_fit(recording: Recording, model: Model) -> None:
    """Refuse a column that the model cannot read."""
    for label, signal in zip(recording.labels, recording.values, strict=True):
        if label in recording.words and model.takes in ("numbers", "counts"):
            word, row = recording.words[label]
            advice = f", but the {model.name} model needs numbers; {_for_words(recording, label)}"
            raise DataError(f"has the text {word!r}", label, row, advice)
        if model.takes == "counts" and (wrong := (signal < 0) | (signal % 1 > 0)).any():
            row = wrong.argmax()
            raise recording.error(f"has {signal[row]:g}", label, row, ", not a count")
        if model.takes == "symbols" or label in recording.words:
            _check_repeats(label, signal, label in recording.words)


def _for_words(recording: Recording, label: Hashable) -> str:
    """Bins keep every word apart only if there are as many bins as words."""
    columns = zip(recording.labels, recording.values, strict=True)
    most = max(len(np.unique(signal)) for name, signal in columns if name in recording.words)
    drop = f"leave it out (--drop {as_typed(label)})"
    if most > FEW_SYMBOLS:
        return f"{drop}, or if it tells trials apart, name it with --trial"
    return f"for a table of both words and numbers, say --bins {max(most, 3)}, or {drop}"


def _check_repeats(label: Hashable, signal: Floats, words: bool) -> None:
    if len(np.unique(signal[:64])) <= FEW_SYMBOLS:
        return
    distinct = len(np.unique(signal))
    if distinct > max(len(signal) / 2, FEW_SYMBOLS):
        reason = f"has {distinct:,} distinct values in {len(signal):,} rows, too many for symbols"
        if words:
            raise no_signal(label, reason)
        raise DataError(
            reason, label, advice="; cut it into bins (--bins 3), or use --model gaussian"
        )


def _is_symbolic(signal: Floats) -> bool:
    distinct, counts = alphabet_of(signal)
    distinct, counts = distinct[~np.isnan(distinct)], counts[~np.isnan(distinct)]
    if len(distinct) > min(FEW_SYMBOLS, max(counts.sum() // 3, 2)):
        return False
    # Small counts take few values too, but they run 0, 1, 2, ... and thin out toward the top.
    from_zero = len(distinct) > 4 and distinct[0] == 0 and not (distinct % 1).any()
    return not (from_zero and distinct[-1] < 2 * len(distinct) and counts[-1] < counts.max() / 10)
