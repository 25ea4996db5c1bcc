"""The mixed-integer program in Pyomo: its blocks, the model that users extend, and its files."""
