"""Questions about a solved instance: which arcs are sure, what drives the regret, what is next."""
