"""From what the user hands over to the checked rows that a model is fitted to."""
