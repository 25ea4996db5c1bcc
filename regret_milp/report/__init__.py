"""Reading an answer: summaries, the certainty of arcs, plots and saved results."""
