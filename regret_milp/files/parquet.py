"""Parquet files."""

import pandas as pd

from .disk import FilePath
from .table import ReadOptions, Table


def read_parquet(path: FilePath, _: ReadOptions) -> list[Table]:
    # Opened here, because pandas would take a path such as s3://... for an address to fetch.
    with open(path, "rb") as file:
        frame = pd.read_parquet(file)
    # An index that only labels the rows is of no use, but one that repeats may mark trials.
    index = frame.index
    levels = [name for name in index.names if name and not index.get_level_values(name).is_unique]
    return [Table(frame.reset_index(levels) if levels else frame)]
