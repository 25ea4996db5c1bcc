"""Recordings in numpy's and MATLAB's own files."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .disk import FilePath
from .table import ReadOptions, Table, choose_part


def read_numpy(path: FilePath, options: ReadOptions) -> list[Table]:
    with open(path, "rb") as file:
        try:
            loaded = np.load(file, allow_pickle=False)
            variables = (
                {Path(path).stem: loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
            )
        except (ValueError, EOFError, zipfile.BadZipFile):
            raise ValueError(
                "not a whole numpy file of numbers or words; arrays of Python objects are not "
                "read, since loading them can run code"
            ) from None
    return _tables(variables, options.sheet, options.spikes)


def read_matlab(path: FilePath, options: ReadOptions) -> list[Table]:
    from scipy.io import loadmat
    from scipy.io.matlab import MatReadError

    with open(path, "rb") as file:
        try:
            loaded = loadmat(file, simplify_cells=True)
        except NotImplementedError:
            raise ValueError("MATLAB's format 7.3 is not read; save the file with -v7") from None
        except (MatReadError, ValueError, TypeError, IndexError, OSError) as error:
            raise ValueError(f"not a MATLAB file that can be read ({error})") from None
    return _tables(dict(_flattened(loaded)), options.sheet, options.spikes)


def _tables(variables: dict[str, Any], variable: str | None, spikes: bool) -> list[Table]:
    usable = [name for name, value in variables.items() if _is_table(value)]
    if variable is None and not usable and (columns := _equally_long_vectors(variables)):
        return [Table(pd.DataFrame(columns))]
    if len(variables) == 1 and variable is None:
        usable = list(variables)
    name = choose_part(usable, list(variables), variable, "variable")
    value = variables[name]
    if spikes and _is_cell_array(value) and all(np.ndim(train) < 2 for train in value.flat):
        return [Table(_spike_table(value))]
    if _is_cell_array(value):
        if any(np.ndim(cell) != 2 for cell in value.flat):
            raise ValueError("the cells are not tables; for spike times, give --bin-width")
        return [Table(pd.DataFrame(cell, copy=False)) for cell in value.ravel("F")]
    if _is_vector(value):
        return [Table(pd.DataFrame({name: value.ravel()}))]
    if not _is_table(np.squeeze(value)) or value.ndim > 3:
        raise ValueError(f"a column for each signal is needed, not the shape {np.shape(value)}")
    return [Table(value if value.ndim == 3 else pd.DataFrame(value, copy=False))]


def _flattened(struct: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in struct.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        elif not name.startswith("__"):
            yield prefix + name, value.toarray() if hasattr(value, "toarray") else value


def _is_cell_array(value: Any) -> bool:
    if not (isinstance(value, np.ndarray) and value.dtype == object):
        return False
    return all(np.asarray(cell).dtype.kind in "biuf" for cell in value.flat)


def _is_table(value: Any) -> bool:
    if not isinstance(value, np.ndarray) or value.dtype == object:
        return _is_cell_array(value)
    return bool(value.dtype.names) or (value.ndim > 1 and min(value.shape) > 1)


def _is_vector(value: Any) -> bool:
    numbers = isinstance(value, np.ndarray) and value.dtype.kind in "biuf"
    return numbers and 1 < value.size == max(value.shape)


def _equally_long_vectors(variables: dict[str, Any]) -> dict[str, Any]:
    """`save data.mat x y z` makes each signal a variable."""
    vectors = {name: value.ravel() for name, value in variables.items() if _is_vector(value)}
    return vectors if len(vectors) > 1 and len({v.size for v in vectors.values()}) == 1 else {}


def _spike_table(trains: np.ndarray) -> pd.DataFrame:
    """Units are numbered as MATLAB numbers the cells."""
    times = [np.ravel(train) for train in trains.ravel("F")]  # down the columns
    units = np.repeat(np.arange(len(times)) + 1, list(map(len, times)))
    return pd.DataFrame({"unit": units, "time": np.concatenate(times)})
