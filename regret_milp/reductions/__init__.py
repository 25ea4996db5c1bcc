"""Steps from an instance to smaller, better-scaled problems, each of which can be undone."""
