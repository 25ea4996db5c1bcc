"""Samples in, simultaneous confidence intervals on information out."""

from estimators.information import directed_information, mutual_information
from estimators.intervals import INTERVALS
from estimators.models import MODELS, Model
from estimators.plugin import plugin_mutual_information
from estimators.result import Intervals

__all__ = [
    "INTERVALS",
    "MODELS",
    "Intervals",
    "Model",
    "directed_information",
    "mutual_information",
    "plugin_mutual_information",
]
