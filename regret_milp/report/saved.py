"""Results as JSON that holds its instance, and back again.

A fit and its intervals are saved field by field, so a new field needs nothing here: it has a
default for older files, and `metadata={"saved": False}` leaves it out.
"""

import json
import math
from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any

import numpy as np

from ..analysis.claims import TOLERANCE, MismatchError, claimed_solution
from ..bridge import import_estimators
from ..files.disk import FilePath, naming, read_text
from ..files.node_link import from_node_link, json_label, label_from_json, parse_json, to_node_link
from ..fitted import Fit
from ..instance import Instance
from ..solution import Progress, Solution
from ..tally import Presolve, Statistics

FORMAT, VERSION = "regret-milp result", 2
_TERMS = ("constraints", "other_constraints", "tolerance")  # version 1 did not record them
_SAVED_APART = ("lower", "upper", "labels", "intervals", "solution", "point_solution")


def as_json(solution: Solution, fit: Fit | None) -> str:
    data = {"format": FORMAT, "version": VERSION} | _run_data(solution)
    if fit:
        parts = {"point_solution": _run_data(fit.point_solution)}
        data["fit"] = parts | {"intervals": _saved_fields(fit.intervals)} | _saved_fields(fit)
    data["instance"] = to_node_link(solution.instance)
    return json.dumps(data, allow_nan=False, default=lambda array: array.tolist()) + "\n"


def load_result(path: FilePath) -> Solution | Fit:
    """The solution or fit that `save` wrote as JSON. Its regret is recomputed, and must match."""
    with naming(path):
        return result_from(parse_json(read_text(path)))


def result_from(data: Any, instance: Instance | None = None) -> Solution | Fit:
    """`instance` stands in for the one that the result holds."""
    if not (isinstance(data, dict) and data.get("format") == FORMAT):
        raise ValueError("not a saved result, which `save` and --output write with its instance")
    version = data.get("version")
    if type(version) is not int or not 1 <= version <= VERSION:
        raise ValueError(
            f"the result has format version {version!r}, "
            f"but this release of regret-milp reads versions 1 to {VERSION}"
        )
    unrecorded = dict.fromkeys(_TERMS) if version == 1 else {}
    if instance is not None and "fit" in data:  # the matrices follow the order of its own labels
        result_from(data)
        data = {key: value for key, value in data.items() if key != "fit"}
    own = instance or _part(data, "instance", from_node_link)

    def solution(part: dict[str, Any]) -> Solution:
        return _solution(own, part | unrecorded)

    robust = solution(data)
    if "fit" not in data:
        return robust
    point = _part(data, "fit", lambda part: _part(part, "point_solution", solution))
    return _part(data, "fit", lambda part: _fit(robust, point, part))


def _run_data(solution: Solution) -> dict[str, Any]:
    trace = [[None if math.isinf(value) else value for value in step] for step in solution.trace]
    labels = {"root": json_label(solution.root), "edges": json_label(tuple(solution.edges))}
    return solution.to_dict() | labels | {"nodes": solution.nodes, "trace": trace}


def _saved_fields(record: Any) -> dict[str, Any]:
    names = (field.name for field in fields(record) if field.metadata.get("saved", True))
    return {name: getattr(record, name) for name in names if name not in _SAVED_APART}


def _loaded_fields(data: dict[str, Any]) -> dict[str, Any]:
    """Tables of numbers are arrays again, and other lists tuples."""

    def loaded(value: Any) -> Any:
        is_table = isinstance(value, list) and value and all(type(row) is list for row in value)
        if is_table and (table := np.array(value, object)).ndim > 1:
            numbers = np.array(table.tolist())
            if numbers.dtype.kind in "bif" and numbers.shape[-1] == numbers.shape[-2]:
                return numbers
        return label_from_json(value) if isinstance(value, list) else value

    return {name: loaded(value) for name, value in data.items() if name not in _SAVED_APART}


def _solution(instance: Instance, data: dict[str, Any]) -> Solution:
    def steps(rows: Any) -> tuple[Progress, ...]:
        return tuple(Progress(*(math.inf if v is None else v for v in row)) for row in rows)  # type: ignore[arg-type]

    for key in _TERMS:
        _part(data, key, bool)
    history = {"nodes": _part(data, "nodes", int), "trace": _part(data, "trace", steps)}
    if data.get("statistics") is not None:
        history["statistics"] = _part(data, "statistics", _statistics)
    return claimed_solution(instance, data, **history)


def _statistics(data: dict[str, Any]) -> Statistics:
    statistics = Statistics(**data)
    return replace(statistics, presolve=data["presolve"] and Presolve(**data["presolve"]))


def _fit(robust: Solution, point: Solution, data: dict[str, Any]) -> Fit:
    instance, nodes = robust.instance, len(robust.instance.labels)
    values = _loaded_fields(dict(data["intervals"]))
    for name in ("estimate", "plugin"):
        values[name] = np.array(values[name], float).reshape(nodes, nodes)
    for name in ("lower", "upper"):
        matrix = values[name] = np.zeros((nodes, nodes))
        matrix[instance.source, instance.target] = getattr(instance, name)
        if not instance.directed:
            matrix[instance.target, instance.source] = getattr(instance, name)
    intervals = import_estimators().Intervals(labels=instance.labels, **values)
    fit = Fit(intervals, robust, point, **_loaded_fields(data))
    _check_fit(fit)
    return fit


def _check_fit(fit: Fit) -> None:
    intervals = fit.intervals
    if not 0 < intervals.confidence < 1:
        raise MismatchError(f"the confidence is {intervals.confidence!r}, not between 0 and 1")
    if intervals.rows < 1 or intervals.order < 0:
        raise MismatchError(f"no fit has {intervals.rows!r} rows and order {intervals.order!r}")
    for bound, tree in ((fit.loss_bound, fit.solution), (fit.point_loss_bound, fit.point_solution)):
        if bound is not None and not 0 <= bound <= tree.regret * (1 + TOLERANCE):
            raise MismatchError(f"the loss bound {bound!r} is not between 0 and the regret")
    for name, shares in (("support", fit.support), ("p_value", intervals.p_value)):
        square = getattr(shares, "shape", None) == intervals.lower.shape
        if shares is not None and not (square and ((shares >= 0) & (shares <= 1)).all()):
            raise MismatchError(f'"{name}" must hold a share from 0 to 1 for each pair')
    estimate, slack = intervals.estimate, TOLERANCE * np.abs(intervals.upper)
    inside = (intervals.lower - slack <= estimate) & (estimate <= intervals.upper + slack)
    for source, target in np.argwhere(~inside)[:1]:
        pair = intervals.labels[source], intervals.labels[target]
        raise MismatchError(f"the estimate for {pair!r} lies outside its interval")


def _part(data: dict[str, Any], key: str, read: Callable[[Any], Any]) -> Any:
    if key not in data:
        raise ValueError(f'the result has no "{key}"')
    try:
        return read(data[key])
    except (KeyError, TypeError, OverflowError) as error:
        raise ValueError(f'"{key}" is damaged: {error}') from None
    except ValueError as error:
        raise type(error)(f'in "{key}": {error}') from None
