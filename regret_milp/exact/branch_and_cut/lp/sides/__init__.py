"""Rows and columns that hold the chosen tree to its side constraints."""
