"""Trees of independent rows: Chow-Liu, distributions on a tree, and error exponents."""
