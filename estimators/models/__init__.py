"""How information is measured: one file a model, and a row for it in `table`."""
