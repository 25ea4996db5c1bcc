"""Delimited text, and all that guesses its layout."""
