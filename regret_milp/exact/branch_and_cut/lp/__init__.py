"""The linear program over the chosen tree, whose rows and columns come and go."""
