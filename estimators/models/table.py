"""The table of models, and the choice of one from the data."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from estimators.data.recording import FEW_SYMBOLS, Recording
from estimators.data.sample import Floats, Sample, no_signal
from estimators.models.discrete import alphabet_of, discrete_evidence, discrete_scores, symbol_codes
from estimators.models.evidence import Evidence
from estimators.models.gaussian import gaussian_evidence, gaussian_scores, standardized
from estimators.models.parametric.bilinear import BILINEAR
from estimators.models.parametric.garch import GARCH
from estimators.models.parametric.regression import THRESHOLD
from estimators.models.poisson import poisson_evidence
from estimators.models.ranks import normal_scores, quantile_codes

DEFAULT_BINS = 3


@dataclass(frozen=True)
class Model:
    """How to measure information. Pass one as `model=`, or name it in `MODELS`."""

    name: str
    evidence: Callable[[Sample], Evidence]
    prepare: Callable[[Floats], NDArray] = standardized  # makes `Sample.values`
    order_scores: Callable[[Sample], Floats] = gaussian_scores
    takes: Literal["numbers", "counts", "symbols"] = "numbers"
    independent_rows: bool = False  # whether it also gives mutual information


def _quantile_model(bins: int) -> Model:
    return replace(_DISCRETE, name="quantile", prepare=partial(quantile_codes, bins=bins))


_GAUSSIAN = Model("gaussian", gaussian_evidence, independent_rows=True)
_DISCRETE = Model("discrete", discrete_evidence, symbol_codes, discrete_scores, "symbols", True)

MODELS: dict[str, Model] = {
    "gaussian": _GAUSSIAN,
    "discrete": _DISCRETE,
    "copula": replace(_GAUSSIAN, name="copula", prepare=normal_scores),
    "quantile": _quantile_model(DEFAULT_BINS),
    "poisson": Model("poisson", poisson_evidence, np.asarray, takes="counts"),
    "var": Model("var", gaussian_evidence),
    "threshold": Model("threshold", THRESHOLD),
    "bilinear": Model("bilinear", BILINEAR),
    "garch": Model("garch", GARCH),
}


def named_model(model: str | Model | None, bins: int | None) -> Model | None:
    """The model that the options ask for, if they do."""
    if bins is not None:
        if model not in (None, "quantile", "discrete"):
            raise ValueError(f"bins belongs to the model 'quantile', not to {model!r}")
        return _quantile_model(bins)
    if model is None or isinstance(model, Model):
        return model
    if not isinstance(model, str) or model not in MODELS:
        raise ValueError(f"unknown model {model!r}; choose from {', '.join(MODELS)}")
    return MODELS[model]


def choose_model(recording: Recording) -> tuple[Model, str]:
    """Symbols if every column holds words or a few values, with a notice that says so."""
    columns = zip(recording.labels, recording.values, strict=True)
    if all(label in recording.words or _is_symbolic(signal) for label, signal in columns):
        return _DISCRETE, "Chose the discrete model, since every column holds a few symbols."
    return _GAUSSIAN, "Chose the gaussian model, since the data are measurements or counts."


def check_fit(recording: Recording, model: Model) -> None:
    """Refuse a column that the model cannot read."""
    for label, signal in zip(recording.labels, recording.values, strict=True):
        if label in recording.words and model.takes != "symbols":
            place = recording.words[label]
            raise no_signal(label, f"has {place}, but the {model.name} model needs numbers")
        if model.takes == "counts":
            _check_counts(label, signal)
        if model is _DISCRETE or label in recording.words:
            _check_repeats(label, signal, label in recording.words)


def _check_counts(label: Hashable, signal: Floats) -> None:
    if (wrong := (signal < 0) | (signal % 1 > 0)).any():
        row = wrong.argmax()
        raise ValueError(f"column {label!r} has {signal[row]:g} in row {row + 1}, not a count")


def _check_repeats(label: Hashable, signal: Floats, words: bool) -> None:
    if len(np.unique(signal[:64])) <= FEW_SYMBOLS:
        return
    distinct = len(np.unique(signal))
    if distinct > max(len(signal) / 2, FEW_SYMBOLS):
        reason = f"has {distinct:,} distinct values in {len(signal):,} rows, too many for symbols"
        if words:
            raise no_signal(label, reason)
        raise ValueError(f"column {label!r} {reason}; use the model 'quantile' or 'gaussian'")


def _is_symbolic(signal: Floats) -> bool:
    distinct, counts = alphabet_of(signal)
    distinct, counts = distinct[~np.isnan(distinct)], counts[~np.isnan(distinct)]
    if len(distinct) > min(FEW_SYMBOLS, max(counts.sum() // 3, 2)):
        return False
    # Small counts take few values too, but they run 0, 1, 2, ... and thin out toward the top.
    from_zero = len(distinct) > 4 and distinct[0] == 0 and not (distinct % 1).any()
    return not (from_zero and distinct[-1] < 2 * len(distinct) and counts[-1] < counts.max() / 10)
