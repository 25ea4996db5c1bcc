"""Fair comparisons of methods, and the paper's simulation."""
