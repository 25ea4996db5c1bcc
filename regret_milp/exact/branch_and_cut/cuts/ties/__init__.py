"""Undirected graphs in which one band of costs, with no bound inside it, carries the regret."""
