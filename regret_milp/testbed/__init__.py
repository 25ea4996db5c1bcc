"""Instances to test on: seeded families, and the catalogue of their optima."""
