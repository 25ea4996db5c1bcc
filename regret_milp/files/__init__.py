"""Instances and recordings, from and to files."""
