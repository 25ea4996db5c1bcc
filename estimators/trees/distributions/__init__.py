"""Distributions that factorize on a tree: fit, sample, score and compare them."""
