"""Regret against a rival that obeys the same rules as the chosen tree."""
