"""Results as JSON that holds its instance, and back again."""

import json
import math
from collections.abc import Callable
from dataclasses import fields
from typing import Any

import numpy as np

from ..analysis.claims import claimed_solution
from ..bridge import import_estimators
from ..files.disk import FilePath, naming, read_text
from ..files.node_link import from_node_link, json_label, parse_json, to_node_link
from ..fitted import Fit
from ..instance import Instance
from ..solution import Progress, Solution

FORMAT, VERSION = "regret-milp result", 1
_IN_THE_INSTANCE = ("lower", "upper", "labels")
_MATRICES = ("estimate", "plugin")


def as_json(solution: Solution, fit: Fit | None) -> str:
    data = {"format": FORMAT, "version": VERSION} | _run_data(solution)
    if fit:
        names = (field.name for field in fields(fit.intervals))
        kept = {
            name: getattr(fit.intervals, name) for name in names if name not in _IN_THE_INSTANCE
        }
        data["fit"] = {"point_solution": _run_data(fit.point_solution), "intervals": kept}
    data["instance"] = to_node_link(solution.instance)
    return json.dumps(data, allow_nan=False, default=lambda array: array.tolist()) + "\n"


def load_result(path: FilePath) -> Solution | Fit:
    """The solution or fit that `save` wrote as JSON. Its regret is recomputed, and must match."""
    with naming(path):
        return result_from(parse_json(read_text(path)))


def result_from(data: Any) -> Solution | Fit:
    if not (isinstance(data, dict) and data.get("format") == FORMAT):
        raise ValueError("not a saved result, which `save` and --output write with its instance")
    if data.get("version") != VERSION:
        raise ValueError(
            f"the result has format version {data.get('version')!r}, "
            f"but this release of regret-milp reads version {VERSION}"
        )
    instance = _part(data, "instance", from_node_link)
    solution = _solution(instance, data)
    return _part(data, "fit", lambda part: _fit(solution, part)) if "fit" in data else solution


def _run_data(solution: Solution) -> dict[str, Any]:
    trace = [[None if math.isinf(value) else value for value in step] for step in solution.trace]
    labels = {"root": json_label(solution.root), "edges": json_label(tuple(solution.edges))}
    return solution.to_dict() | labels | {"nodes": solution.nodes, "trace": trace}


def _solution(instance: Instance, data: dict[str, Any]) -> Solution:
    def steps(rows: Any) -> tuple[Progress, ...]:
        return tuple(Progress(*(math.inf if v is None else v for v in row)) for row in rows)  # type: ignore[arg-type]

    history = {"nodes": _part(data, "nodes", int), "trace": _part(data, "trace", steps)}
    return claimed_solution(instance, data, **history)


def _fit(solution: Solution, data: dict[str, Any]) -> Fit:
    instance, nodes = solution.instance, len(solution.instance.labels)
    values = {k: tuple(v) if isinstance(v, list) else v for k, v in dict(data["intervals"]).items()}
    values |= {name: np.array(values[name], float).reshape(nodes, nodes) for name in _MATRICES}
    for name in ("lower", "upper"):
        matrix = values[name] = np.zeros((nodes, nodes))
        matrix[instance.source, instance.target] = getattr(instance, name)
        if not instance.directed:
            matrix[instance.target, instance.source] = getattr(instance, name)
    intervals = import_estimators().Intervals(labels=instance.labels, **values)
    return Fit(intervals, solution, _part(data, "point_solution", lambda p: _solution(instance, p)))


def _part(data: dict[str, Any], key: str, read: Callable[[Any], Any]) -> Any:
    if key not in data:
        raise ValueError(f'the result has no "{key}"')
    try:
        return read(data[key])
    except (KeyError, TypeError, OverflowError) as error:
        raise ValueError(f'"{key}" is damaged: {error}') from None
    except ValueError as error:
        raise type(error)(f'in "{key}": {error}') from None
