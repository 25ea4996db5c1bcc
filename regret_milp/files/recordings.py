"""Recordings from files: one table, or several trials."""

import os
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from ..bridge import import_estimators
from ..wording import listed
from .disk import FilePath, extension, naming
from .readers import reader_of
from .selection import Names, select, select_spikes
from .table import ReadOptions, Table

ROW_NAMES = "Unnamed: 0"  # what pandas and R write first, under no name


@dataclass(frozen=True, eq=False)
class LoadedData:
    """Data as the estimators take it, and the files that it came from, if any."""

    data: Any
    trial: Hashable | None = None  # the column that marks trials
    sources: Sequence[tuple[str, Table]] = ()

    @property
    def notices(self) -> list[str]:
        notices = (
            f"{path}: {notice}" if len(self._paths) > 1 else notice
            for path, table in self.sources
            for notice in table.notices
        )
        return list(dict.fromkeys(notices))

    @contextmanager
    def placing_errors(self) -> Iterator[None]:
        """The estimators count rows of data through all trials; people count a file's own."""
        try:
            yield
        except ValueError as error:
            if not self.sources:
                raise
            if isinstance(error, import_estimators().DataError) and (row := error.row) is not None:
                for path, table in self.sources:
                    if row < len(table.frame):
                        message = error.describe(table.row_number(row))
                        raise ValueError(f"{path}: {message}") from None
                    row -= len(table.frame)
            raise ValueError(f"{listed(self._paths, 1, show=str)}: {error}") from None

    @property
    def _paths(self) -> list[str]:
        return list(dict.fromkeys(path for path, _ in self.sources))


def read_recording(
    path: FilePath,
    *,
    columns: Names = None,
    drop: Names = None,
    header: bool | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
) -> pd.DataFrame | list[pd.DataFrame]:
    """A text table, workbook, Parquet, .npy, .npz or .mat file, as `fit` reads it.

    Gives a list where the file holds several trials. `header` says whether the first row names the
    columns, `sheet` picks a sheet or a variable, and `decimal` ("." or ",") settles numbers such
    as 1,234; the file usually shows all three.
    """
    options: dict[str, Any] = {"header": header, "sheet": sheet, "decimal": decimal}
    return load_recording(os.fspath(path), columns=columns, drop=drop, **options).data


def load_recording(
    data: Any,
    *,
    columns: Names = None,
    drop: Names = None,
    trial: Hashable | None = None,
    spikes: bool = False,
    **reading: Any,
) -> LoadedData:
    """`data` is a path, a list of paths, or data in memory. `reading` makes `ReadOptions`."""
    paths = list(data) if isinstance(data, list | tuple) and data else [data]
    sources = []
    if all(isinstance(path, str | os.PathLike) for path in paths):
        sources = _read_files(paths, ReadOptions(spikes=spikes, **reading))
        data = [table.frame for _, table in sources] if sources[1:] else sources[0][1].frame
    with LoadedData(data, trial, sources).placing_errors():
        data, trial = (select_spikes if spikes else select)(data, columns, drop, trial)
    return LoadedData(data, trial, sources)


def _read_files(paths: list[FilePath], options: ReadOptions) -> list[tuple[str, Table]]:
    sources = []
    seen: set[Path] = set()
    for path in paths:
        with naming(path):
            if Path(path).resolve() in seen:
                raise ValueError("given twice, which would make the intervals too narrow")
            seen.add(Path(path).resolve())
            if extension(path) == ".json":
                raise ValueError("a recording is a table; for an instance, use regret-milp solve")
            tables = map(_without_row_names, reader_of(path).read(path, options))
        sources += [(os.fspath(path), table) for table in tables]
    return sources


def _without_row_names(table: Table) -> Table:
    frame = table.frame
    if frame.shape[1] < 3 or frame.columns[0] != ROW_NAMES or not frame.iloc[:, 0].is_unique:
        return table
    notice = "Left out the first column, which has no name and labels the rows."
    return replace(table, frame=frame.iloc[:, 1:], notices=(*table.notices, notice))
