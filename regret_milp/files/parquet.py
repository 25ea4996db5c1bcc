"""Parquet files."""

import pandas as pd

from .disk import FilePath
from .table import ReadOptions, Table


def read_parquet(path: FilePath, options: ReadOptions) -> list[Table]:
    # Opened here, because pandas would take a path such as s3://... for an address to fetch.
    with open(path, "rb") as file:
        frame = pd.read_parquet(file)
    # An index that repeats may mark trials, and that of a table of edges holds their ends.
    levels = [name for name in frame.index.names if name and name not in frame.columns]
    if not options.known:
        levels = [name for name in levels if not frame.index.get_level_values(name).is_unique]
    return [Table(frame.reset_index(levels) if levels else frame)]
