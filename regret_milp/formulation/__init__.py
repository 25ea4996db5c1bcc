"""The blocks of the mixed-integer program, in Pyomo and as arrays."""
