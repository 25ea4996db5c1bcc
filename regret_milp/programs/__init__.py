"""Users' own rows and variables: tightened, scaled, and solved for a given tree."""
