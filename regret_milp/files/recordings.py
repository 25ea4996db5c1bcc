"""Recordings from files: one table, or several trials."""

import os
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ..bridge import import_estimators
from ..wording import listed
from .disk import FilePath, extension, naming
from .readers import reader_of
from .table import ReadOptions, Table

Names = Iterable[Hashable] | Hashable | None
"""One label or several. Text may hold several, with commas between."""

ROW_NAMES = "Unnamed: 0"  # what pandas and R write first, under no name


@dataclass(frozen=True, eq=False)
class Files:
    """The tables of some files, one for each trial, and the file that each came from."""

    sources: Sequence[tuple[str, Table]]

    @property
    def data(self) -> Any:
        frames = [table.frame for _, table in self.sources]
        return frames if frames[1:] else frames[0]

    @property
    def notices(self) -> list[str]:
        notices = (
            f"{path}: {notice}" if len(self._paths) > 1 else notice
            for path, table in self.sources
            for notice in table.notices
        )
        return list(dict.fromkeys(notices))

    @contextmanager
    def placing_errors(self, turned: bool = False) -> Iterator[None]:
        """The estimators count rows of data through all trials; people count a file's own.

        Where the axes are `turned`, a row of the data is no row of the file.
        """
        try:
            yield
        except ValueError as error:
            row = error.row if isinstance(error, import_estimators().DataError) else None
            for path, table in self.sources:
                if row is None or turned or table.frame.ndim > 2:
                    break
                if row < len(table.frame):
                    raise ValueError(f"{path}: {error.describe(table.row_number(row))}") from None  # type: ignore[attr-defined]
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
    axes: str | Sequence[str] | None = None,
) -> pd.DataFrame | list[pd.DataFrame]:
    """The table in a text file, workbook, Parquet, .npy, .npz or .mat file, with its rows unmoved.

    Gives a list where the file holds several trials. `header` says whether the first row names the
    columns, `sheet` picks a sheet or a variable, and `decimal` ("." or ",") settles numbers such
    as 1,234; the file usually shows all three. `axes` is as in `fit`.
    """
    files = read_files([path], ReadOptions(header=header, sheet=sheet, decimal=decimal))
    if isinstance(files.data, pd.DataFrame) and columns is None and drop is None and axes is None:
        return _without_row_names(files.data)
    import_estimators()
    from estimators.data.forms import as_tables
    from estimators.data.labels import chosen

    with files.placing_errors():
        frames = [_without_row_names(pd.DataFrame(part)) for part in as_tables(files.data, axes)]
        frames = [frame[chosen(frame.columns.tolist(), columns, drop)] for frame in frames]
    return frames if frames[1:] else frames[0]


def read_files(paths: Sequence[FilePath], options: ReadOptions) -> Files:
    sources = []
    seen: set[Path] = set()
    for path in paths:
        with naming(path):
            if Path(path).resolve() in seen:
                raise ValueError("given twice, which would make the intervals too narrow")
            seen.add(Path(path).resolve())
            if extension(path) == ".json":
                raise ValueError("a recording is a table; for an instance, use regret-milp solve")
            sources += [(os.fspath(path), table) for table in reader_of(path).read(path, options)]
    return Files(_side_by_side(sources))


def _side_by_side(sources: list[tuple[str, Table]]) -> list[tuple[str, Table]]:
    """Files of one named vector each, as Kilosort writes for times and units, make one table."""
    frames = [table.frame for _, table in sources]
    if any(frame.shape[1:] != (1,) for frame in frames):
        return sources
    names, paths = [frame.columns[0] for frame in frames], [path for path, _ in sources]
    if names == ["spike_times"]:
        raise ValueError(f"{paths[0]}: give spike_clusters.npy too, which has each spike's unit")
    if len(set(names)) < len(names) or len(frames) < 2:
        return sources
    if len(set(map(len, frames))) > 1:
        raise ValueError(f"{listed(paths, show=str)} hold a column each, but of different lengths")
    return [(listed(paths, show=str), Table(pd.concat(frames, axis=1)))]


def _without_row_names(frame: pd.DataFrame) -> pd.DataFrame:
    """Small whole numbers only count the rows. Any other labels become the index."""
    if frame.shape[1] < 3 or frame.columns[0] != ROW_NAMES or not frame[ROW_NAMES].is_unique:
        return frame
    counts = frame[ROW_NAMES].dtype.kind == "i" and frame[ROW_NAMES].min() < 1000
    return frame.iloc[:, 1:] if counts else frame.set_index(ROW_NAMES).rename_axis(None)
