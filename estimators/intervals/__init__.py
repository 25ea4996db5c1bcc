"""From a model's evidence to intervals that hold at once: one row a method in `table`."""
