"""Instances and recordings, from and to files."""

from .instances import read_instance, write_instance

__all__ = ["read_instance", "write_instance"]
