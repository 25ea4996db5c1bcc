"""The table of models. A new one is a file with its evidence, and a row here."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from estimators.arrays import Floats
from estimators.checks import whole_number
from estimators.data.sample import Sample
from estimators.models.discrete import discrete_evidence, discrete_scores, symbol_codes
from estimators.models.evidence import Evidence
from estimators.models.gaussian import gaussian_evidence, gaussian_scores, standardized
from estimators.models.parametric.bilinear import BILINEAR
from estimators.models.parametric.garch import GARCH
from estimators.models.parametric.pairs import PairLikelihood
from estimators.models.parametric.regression import LINEAR, THRESHOLD
from estimators.models.poisson import poisson_evidence
from estimators.models.ranks import normal_scores, quantile_codes

DEFAULT_BINS = 3
_IN_PLACE = partial(standardized, overwrite=True)


@dataclass(frozen=True)
class Model:
    """How to measure information. Pass one as `model=`, or name it in `MODELS`."""

    name: str
    evidence: Callable[[Sample], Evidence]
    # Makes `Sample.values` from a recording's own values, which it may overwrite.
    prepare: Callable[[Floats], NDArray] = _IN_PLACE
    order_scores: Callable[[Sample], Floats] = gaussian_scores
    takes: Literal["numbers", "counts", "symbols", "anything"] = "numbers"
    independent_rows: bool = False  # whether it also gives mutual information
    pair_rows: bool = False  # whether each pair can use rows of its own
    conditional: bool = False  # whether it takes conditions, and the source's present
    likelihood: PairLikelihood | None = None  # for the intervals that draw its parameters
    linear: bool = False  # whether a VAR has the same information
    whole_network: bool = False  # whether the delta method fits one VAR to all signals


_LINEAR = partial(
    Model,
    evidence=gaussian_evidence,
    pair_rows=True,
    conditional=True,
    likelihood=LINEAR,
    linear=True,
)
_COUNTED = partial(
    Model,
    evidence=discrete_evidence,
    order_scores=discrete_scores,
    independent_rows=True,
    pair_rows=True,
    conditional=True,
)


def _quantile_model(bins: int) -> Model:
    return _COUNTED("quantile", prepare=partial(quantile_codes, bins=bins), takes="anything")


MODELS: dict[str, Model] = {
    model.name: model
    for model in (
        _LINEAR("gaussian", independent_rows=True),
        _COUNTED("discrete", prepare=symbol_codes, takes="symbols"),
        _LINEAR("copula", prepare=normal_scores, independent_rows=True),
        _quantile_model(DEFAULT_BINS),
        Model("poisson", poisson_evidence, np.asarray, takes="counts", conditional=True),
        _LINEAR("var", whole_network=True),
        Model("threshold", THRESHOLD, likelihood=THRESHOLD),
        Model("bilinear", BILINEAR, likelihood=BILINEAR),
        Model("garch", GARCH, likelihood=GARCH),
    )
}


def named_model(model: str | Model | None, bins: int | None) -> Model | None:
    """The model that the options ask for, if they do."""
    if bins is not None:
        if model not in (None, "quantile", "discrete"):
            raise ValueError(f"bins belongs to the model 'quantile', not to {model!r}")
        return _quantile_model(whole_number("bins", bins, 2))
    if model is None or isinstance(model, Model):
        return model
    if not isinstance(model, str) or model not in MODELS:
        raise ValueError(f"unknown model {model!r}; choose from {', '.join(MODELS)}")
    return MODELS[model]
