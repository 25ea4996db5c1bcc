"""The columns, or for spikes the units, that the user asks for."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..wording import listed
from .labels import find_label

Names = Iterable[Hashable] | Hashable | None
"""One label or several. Text may hold several, with commas between."""

_FILE = "file number"


def select(data: Any, columns: Names, drop: Names, trial: Hashable | None) -> tuple[Any, Hashable]:
    """The data with the chosen columns, and the trial column's own label."""
    if columns is None and drop is None and trial is None:
        return data, None
    frames = _frames(data)
    trial = find_label(frames[0].columns.tolist(), trial)
    frames = [_chosen_columns(frame, columns, drop, trial) for frame in frames]
    return frames if frames[1:] else frames[0], trial


def select_spikes(
    data: Any, columns: Names, drop: Names, trial: Hashable | None
) -> tuple[Any, Hashable]:
    """Names stand for units, and for columns only while the table has more than it needs."""
    is_trials = isinstance(data, list | tuple) and all(np.ndim(part) == 2 for part in data)
    if not (is_trials and data) and columns is None and drop is None and trial is None:
        return data, None
    if isinstance(data, Mapping | list | tuple) and not is_trials:
        trains = data if isinstance(data, Mapping) else dict(enumerate(data))
        return {unit: trains[unit] for unit in _chosen(list(trains), columns, drop, "unit")}, trial

    frames = _frames(data)
    table = pd.concat(frames, ignore_index=True)
    labels = table.columns.tolist()
    trial = find_label(labels, trial)
    if frames[1:]:
        files = pd.Series(np.repeat(np.arange(len(frames)), [len(frame) for frame in frames]))
        trials = files.groupby([files, table[trial]]).ngroup() if trial in labels else files
        trial = _FILE if trial is None else trial
        table[trial] = trials
    spare = len([label for label in labels if label != trial]) > 2
    of_columns, of_units = zip(
        *(_partition(names, labels if spare else []) for names in (columns, drop)), strict=True
    )
    table = _chosen_columns(table, of_columns[0], of_columns[1], trial)
    if of_units != (None, None):
        unit = min((name for name in table if name != trial), key=lambda k: table[k].nunique())
        units = table[unit].dropna().unique().tolist()
        units = [int(u) if isinstance(u, float) and u.is_integer() else u for u in units]
        table = table[table[unit].isin(_chosen(units, of_units[0], of_units[1], "unit"))]
    return table, trial


def _frames(data: Any) -> list[pd.DataFrame]:
    several = isinstance(data, list | tuple) and len(data) > 0 and np.ndim(data[0]) == 2
    trials = data if several or getattr(data, "ndim", 0) == 3 else [data]
    return [pd.DataFrame(trial) for trial in trials]


def _chosen_columns(frame: pd.DataFrame, columns: Names, drop: Names, trial: Any) -> pd.DataFrame:
    chosen = _chosen(frame.columns.tolist(), columns, drop, "column")
    if trial in frame.columns and trial not in chosen:
        chosen.append(trial)
    return frame[chosen]


def _chosen(labels: list[Hashable], wanted: Names, unwanted: Names, kind: str) -> list[Hashable]:
    kept = labels if wanted is None else _spelt_out(wanted, labels)
    dropped = [] if unwanted is None else _spelt_out(unwanted, labels)
    if absent := [name for name in (*kept, *dropped) if name not in labels]:
        raise ValueError(f"there is no {kind} {listed(absent)}; the {kind}s are {listed(labels)}")
    return [label for label in dict.fromkeys(kept) if label not in dropped]


def _spelt_out(names: Any, labels: Sequence[Hashable]) -> list[Hashable]:
    found = []
    for name in [names] if isinstance(names, str) or not np.iterable(names) else names:
        if (label := find_label(labels, name)) in labels or not isinstance(name, str):
            found.append(label)
        else:
            found += [find_label(labels, part.strip()) for part in name.split(",") if part.strip()]
    return found


def _partition(names: Names, labels: Sequence[Hashable]) -> tuple[Names, Names]:
    """The names that are among the labels, and the others."""
    found = [] if names is None else _spelt_out(names, labels)
    among = [name for name in found if name in labels]
    return among or None, [name for name in found if name not in labels] or None
