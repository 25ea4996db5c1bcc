"""The table of file formats. It imports no reader until one is needed, so `--help` can list it."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from .disk import FilePath, extension

if TYPE_CHECKING:
    from .table import ReadOptions, Table


class Reader(NamedTuple):
    name: str
    endings: tuple[str, ...]
    function: str  # in this package; it gives a table for each trial

    def read(self, path: FilePath, options: "ReadOptions") -> "list[Table]":
        return resolve_name(f"{__package__}.{self.function}")(path, options)


TEXT = Reader("text", (".csv", ".tsv"), "text.delimited:read_delimited")  # and any other ending
READERS = (
    TEXT,
    Reader("workbook", (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "workbook:read_workbook"),
    Reader("Parquet", (".parquet", ".pq"), "parquet:read_parquet"),
    Reader("numpy", (".npy", ".npz"), "arrays:read_numpy"),
    Reader("MATLAB", (".mat",), "arrays:read_matlab"),
)


def reader_of(path: FilePath) -> Reader:
    return next((reader for reader in READERS if extension(path) in reader.endings), TEXT)
