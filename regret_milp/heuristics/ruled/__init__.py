"""Good trees under rules that tie arcs to each other: annealing, with a penalty for breaches."""
