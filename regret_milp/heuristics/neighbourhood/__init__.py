"""The trees next to a given one, and how to score them quickly."""
