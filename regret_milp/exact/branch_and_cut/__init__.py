"""The default method: a search of our own over linear programs."""
