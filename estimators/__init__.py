"""Samples in, simultaneous confidence intervals on information out."""

from estimators.checks import DataError
from estimators.data.layout import Layout
from estimators.information import directed_information, mutual_information
from estimators.intervals.result import Intervals
from estimators.intervals.table import INTERVALS
from estimators.models.custom import likelihood_model
from estimators.models.parametric.likelihood import Likelihood
from estimators.models.table import MODELS, Model
from estimators.pilot import pilot_bound, pilot_exponent
from estimators.planning import AsymptoticBound, FiniteSampleBound
from estimators.simulate.markov import MarkovNetwork
from estimators.simulate.var import VarNetwork
from estimators.trees.chow_liu import chow_liu_tree
from estimators.trees.distributions.discrete import DiscreteTree
from estimators.trees.distributions.fitting import fit_tree
from estimators.trees.distributions.gaussian import GaussianTree
from estimators.trees.exponents.rates import crossover_rate, error_exponent
from estimators.trees.plugin import plugin_mutual_information

__all__ = [
    "INTERVALS",
    "MODELS",
    "AsymptoticBound",
    "DataError",
    "DiscreteTree",
    "FiniteSampleBound",
    "GaussianTree",
    "Intervals",
    "Layout",
    "Likelihood",
    "MarkovNetwork",
    "Model",
    "VarNetwork",
    "chow_liu_tree",
    "crossover_rate",
    "directed_information",
    "error_exponent",
    "fit_tree",
    "likelihood_model",
    "mutual_information",
    "pilot_bound",
    "pilot_exponent",
    "plugin_mutual_information",
]
