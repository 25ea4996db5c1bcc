"""Arrays, DataFrames, xarrays and lists of them, as one table for each trial."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from estimators.arrays import Floats
from estimators.data import labels

AXES = ("trial", "time", "signal")
Axes = str | Sequence[str] | None


def as_tables(data: Any, axes: Axes = None) -> list[Any]:
    """Arrays or DataFrames, with a row for each time."""
    order = _axis_names(axes)
    if hasattr(data, "dims"):
        return _from_xarray(data, order)
    if isinstance(data, list | tuple) and len(data) > 0 and _has_rows(data[0]):
        if len(order) == 3 and np.ndim(data[0]) == 2:
            if order[0] != "trial":
                raise ValueError("the first axis of a list of tables is the trial")
            order = order[1:]
        return [table for part in data for table in as_tables(part, order or None)]
    table = _as_table(data)
    if order and len(order) != table.ndim:
        raise ValueError(f"{len(order)} axes are named, but the data have the shape {table.shape}")
    if table.ndim == 3:
        if order:
            return list(table.transpose([order.index(axis) for axis in AXES]))
        _check_axes(table)
        return list(table)
    if table.ndim != 2:
        raise ValueError(
            f"the data must be a table with a column for each signal, not of shape {table.shape}"
        )
    return [_turned(table) if order == ["signal", "time"] else table]


def _has_rows(part: Any) -> bool:
    return hasattr(part, "dims") or np.ndim(part) > 1


def _axis_names(axes: Axes) -> list[str]:
    if axes is None:
        return []
    typed = axes.split(",") if isinstance(axes, str) else axes
    names = [str(name).strip().lower().removesuffix("s") for name in typed]
    if sorted(names) not in (sorted(AXES), sorted(AXES[1:])):
        raise ValueError(
            f"axes must name time, signal and for three axes trial, each once; not {axes!r}"
        )
    return names


def _as_table(data: Any) -> Any:
    if hasattr(data, "iloc") and data.ndim == 2:
        return data
    if isinstance(data, Mapping) or hasattr(data, "columns") or np.asarray(data).dtype.names:
        import pandas as pd

        if hasattr(data, "column_names"):  # Arrow's columns are no labels
            return data.to_pandas()
        if hasattr(data, "columns"):
            data = {label: np.asarray(data[label]) for label in data.columns}
        return pd.DataFrame(data)
    if np.ma.isMaskedArray(data):
        return np.ma.filled(data.astype(float), np.nan)
    return np.asarray(data)


def _turned(table: Any) -> Any:
    """Where each row is a signal, a first column of text names them."""
    if hasattr(table, "iloc") and table.dtypes.iloc[0].kind == "O":
        table = table.set_index(table.columns[0])
    return table.T


def _from_xarray(data: Any, order: list[str]) -> list[Any]:
    import pandas as pd

    if hasattr(data, "data_vars"):
        if len(data.data_vars) > 1:
            return [data.reset_coords(drop=True).to_dataframe()]
        [data] = data.data_vars.values()
    order = order or _dimension_roles(data)
    tables = as_tables(data.to_numpy(), order or None)
    dimension = dict(zip(order or AXES[-data.ndim :], data.dims, strict=True))
    index, columns = (data.get_index(dimension[axis]) for axis in AXES[1:])
    return [pd.DataFrame(table, index, columns, copy=False) for table in tables]


def _dimension_roles(data: Any) -> list[str]:
    """From the names and the coordinates, or none where those do not tell."""
    roles = []
    for dimension in data.dims:
        name, kind = labels.plain_name(dimension), data[dimension].dtype.kind
        if labels.TRIAL.fullmatch(name.removesuffix("s")):
            roles.append("trial")
        elif kind in "mM" or labels.TIME.fullmatch(name):
            roles.append("time")
        else:
            roles.append("signal" if labels.SIGNAL.fullmatch(name.removesuffix("s")) else "")
    if "time" not in roles:
        return []
    free = iter(axis for axis in AXES[-data.ndim :] if axis not in roles)
    if roles.count("") > 1:
        _check_axes(np.moveaxis(data.to_numpy(), roles.index("time"), 1))
    return [role or next(free, "") for role in roles]


def _check_axes(array: np.ndarray) -> None:
    """EEGLAB keeps (signal, time, trial), and MNE (trial, signal, time). Only the values tell."""
    trials, times, signals = array.shape
    if array.dtype.kind not in "biuf" or min(trials, signals) < 2 or not times:
        return
    corner = np.nan_to_num(array[:200, :2000, :200].astype(float), posinf=0, neginf=0)
    likeliest = None
    if times < max(signals, 5):
        likeliest = "trial,signal,time" if signals > trials else "time,signal,trial"
    elif times < max(trials, 5 * signals) and (axis := _smoothest_axis(corner)) != 1:
        likeliest = "trial,signal,time" if axis else "time,signal,trial"
    elif _kinship(corner.T) > max(1.0, _kinship(corner)):
        likeliest = "signal,time,trial"
    if likeliest:
        raise ValueError(
            f"the axes must be trial, time and signal, and the array of shape {array.shape} looks "
            f"transposed; name their order, as in --axes {likeliest}"
        )


def _smoothest_axis(array: Floats) -> int:
    """Only in time are neighbours more alike than others. The middle axis wins a close case."""
    likeness = np.array([0, 0.1 + 4 / np.sqrt(array.size), 0])
    for axis, length in enumerate(array.shape):
        apart = np.moveaxis(array - array.mean(axis=axis, keepdims=True), axis, 0)
        likeness[axis] += np.vdot(apart[1:], apart[:-1]) / (np.vdot(apart, apart) or 1) + 1 / length
    return int(likeness.argmax())


def _kinship(array: Floats) -> float:
    """How far one pair on the last axis stands out by its link, where chance stays below 1.

    Trials are all related alike, if at all. Signals each have relations of their own.
    """
    series = array[:48, :, :24] - array[:48, :, :24].mean(axis=1, keepdims=True)
    memory = np.vdot(series[:, 1:], series[:, :-1]) / (np.vdot(series, series) or 1)
    news = series[:, 1:] - memory * series[:, :-1]
    news /= np.maximum(news.std(axis=1, keepdims=True), 1e-300)
    count, times, width = news.shape
    apart, strongest = ~np.eye(width, dtype=bool), 0.0
    for lag in range(min(8, times // 2)):
        links = np.tensordot(news[:, : times - lag], news[:, lag:], ([0, 1], [0, 1]))[apart]
        strongest = max(strongest, np.abs(links - np.median(links)).max())
    return strongest / np.sqrt(count * times) / (1.5 + np.sqrt(2 * np.log(8 * apart.sum())))
