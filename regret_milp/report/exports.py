"""A solution's arcs for other programs: as columns, GraphML and DOT."""

from typing import Any

import numpy as np

from ..arrays import Ints
from ..fitted import Fit
from ..instance import Instance
from ..solution import Solution
from ..wording import label_text
from .text import csv_text, interval_text

_DOT_STYLES = {"certain": "bold", "open": "dashed", "excluded": "dotted"}
_DOT_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"'})


def arc_columns(
    solution: Solution, fit: Fit | None, all_arcs: bool = False
) -> dict[str, list[Any]]:
    """Of the tree's arcs, or of all the instance's."""
    instance, worst = solution.instance, solution.worst_case
    arcs = np.arange(len(instance.lower)) if all_arcs else np.array(solution.arcs, np.int64)
    columns: dict[str, Any] = {
        **_ends(instance, arcs),
        "key": None if instance.keys is None else [instance.keys[arc] for arc in arcs.tolist()],
        "lower": instance.lower[arcs],
        "estimate": fit and fit.estimates[arcs],
        "upper": instance.upper[arcs],
        **(_figures_of(fit, arcs) if fit else {}),
        "certainty": solution.certainty.labels[arcs],
        "in_tree": np.isin(arcs, solution.arcs) if all_arcs else None,
        "in_point_tree": fit and np.isin(arcs, fit.point_solution.arcs),
        "in_rival": np.isin(arcs, worst.rival_arcs),
        "worst_weight": worst.weights[arcs],
    }
    return {
        name: values if isinstance(values, list) else values.tolist()
        for name, values in columns.items()
        if values is not None
    }


def link_columns(fit: Fit) -> dict[str, list[Any]]:
    """Of the pairs whose interval lies above 0, strongest first."""
    instance, arcs = fit.instance, np.flatnonzero(fit.linked)
    arcs = arcs[np.argsort(-fit.estimates[arcs], kind="stable")]
    columns = {
        "lower": instance.lower[arcs],
        "estimate": fit.estimates[arcs],
        "upper": instance.upper[arcs],
        **_figures_of(fit, arcs),
        "in_tree": np.isin(arcs, fit.solution.arcs),
    }
    return _ends(instance, arcs) | {
        name: [None] * len(arcs) if values is None else values.tolist()
        for name, values in columns.items()
    }


def _ends(instance: Instance, arcs: Ints) -> dict[str, list[Any]]:
    ends = {"source": instance.source[arcs], "target": instance.target[arcs]}
    return {end: [instance.labels[node] for node in nodes.tolist()] for end, nodes in ends.items()}


def _figures_of(fit: Fit, arcs: Ints) -> dict[str, Any]:
    """None for what an old file does not hold."""
    intervals = fit.intervals
    matrices: dict[str, Any] = {"support": fit.support, "p_value": intervals.p_value}
    if fit.instance.directed:
        matrices["delay"] = intervals.delay
        if intervals.tick and intervals.delay is not None:
            matrices["delay_time"] = intervals.tick[0] * intervals.delay
    if intervals.same_step:
        matrices["direction_settled"] = intervals.direction_settled
    return {k: None if v is None else fit.of_arcs(v)[arcs] for k, v in matrices.items()}


def as_csv(solution: Solution, fit: Fit | None) -> str:
    columns = arc_columns(solution, fit)
    return csv_text([columns, *zip(*columns.values(), strict=True)])


def as_graphml(solution: Solution, fit: Fit | None) -> str:
    import networkx as nx

    instance, names = solution.instance, _node_names(solution)
    tree = (nx.DiGraph if instance.directed else nx.Graph)(
        sense=instance.sense,
        status=str(solution.status),
        regret=float(solution.regret),
        lower_bound=float(solution.lower_bound),
    )
    if solution.root is not None:
        tree.graph["root"] = names[instance.node_number(solution.root)]
    tree.add_nodes_from(names)
    columns = arc_columns(solution, fit)
    del columns["source"], columns["target"]
    if "key" in columns:
        columns["key"] = [label_text(key) for key in columns["key"]]
    for arc, *values in zip(solution.arcs, *columns.values(), strict=True):
        ends = names[instance.source[arc]], names[instance.target[arc]]
        tree.add_edge(*ends, **dict(zip(columns, values, strict=True)))
    return "\n".join(nx.generate_graphml(tree, named_key_ids=True)) + "\n"


def as_dot(solution: Solution, _: Fit | None) -> str:
    instance = solution.instance
    names = [f'"{name.translate(_DOT_ESCAPES)}"' for name in _node_names(solution)]
    kind, link = ("digraph", "->") if instance.directed else ("graph", "--")
    # Graphviz reads "&lt;" in a label as "<".
    lines = ["rankdir=LR", *(f"{name} [label={name.replace('&', '&amp;')}]" for name in names)]
    for arc in solution.arcs:
        ends = f"{names[instance.source[arc]]} {link} {names[instance.target[arc]]}"
        style = _DOT_STYLES[solution.certainty.labels[arc]]
        lines.append(f'{ends} [label="{interval_text(instance, arc)}", style={style}]')
    return f"{kind} tree {{\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def _node_names(solution: Solution) -> list[str]:
    """Both formats name nodes by text, in which labels such as 1 and "1" must stay two nodes."""
    names = [label_text(label) for label in solution.instance.labels]
    if len(set(names)) < len(names):
        return [f"{name} #{number}" for number, name in enumerate(names)]
    return names
