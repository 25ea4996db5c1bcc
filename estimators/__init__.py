"""Samples in, simultaneous confidence intervals on information out."""

from estimators.chow_liu import chow_liu_tree
from estimators.distributions.discrete import DiscreteTree
from estimators.distributions.fitting import fit_tree
from estimators.distributions.gaussian import GaussianTree
from estimators.exponents.rates import crossover_rate, error_exponent
from estimators.information import directed_information, mutual_information
from estimators.intervals import INTERVALS
from estimators.models import MODELS, Model
from estimators.parametric.custom import likelihood_model
from estimators.parametric.likelihood import Likelihood
from estimators.pilot import pilot_bound, pilot_exponent
from estimators.planning import AsymptoticBound, FiniteSampleBound
from estimators.plugin import plugin_mutual_information
from estimators.result import Intervals
from estimators.simulate_markov import MarkovNetwork
from estimators.simulate_var import VarNetwork

__all__ = [
    "INTERVALS",
    "MODELS",
    "AsymptoticBound",
    "DiscreteTree",
    "FiniteSampleBound",
    "GaussianTree",
    "Intervals",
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
