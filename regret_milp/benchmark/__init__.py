"""Instances to test on, and fair comparisons of methods on them."""
