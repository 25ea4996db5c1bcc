"""Samples in, simultaneous confidence intervals on information out."""
