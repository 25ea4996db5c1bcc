"""The parametric estimator of Quinn et al.: models given by their log-likelihood."""
