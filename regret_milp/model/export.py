"""The whole model as an MPS or LP file."""

import itertools
import re
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyomo.environ as pyo

from ..constraints import Constraints, in_own_labels
from ..files.disk import FilePath, extension, naming, write_text
from ..instance import Instance
from .building import build_model

_LONGEST_WORD = 30


def export(problem: Any, path: FilePath, *, constraints: Constraints | None = None) -> None:
    """Write an instance, or a model from `build_model`, so that the optimal value is the regret.

    The name must end in `.mps` or `.lp`, which `.gz` may follow. The column of the instance's arc
    number 7, from "a" to "b", is named `x7_a_b`.
    """
    kind = extension(path).lstrip(".")
    if kind not in ("mps", "lp"):
        raise ValueError(f"{path}: a model file's name must end in .mps or .lp")
    if isinstance(problem, Instance):
        instance = problem
        model = _numbered_model(instance, constraints)
    elif not hasattr(problem, "_blueprint"):
        raise TypeError(f"export takes an Instance or its model, not {type(problem).__name__}")
    elif constraints is not None:
        raise ValueError("give a model's constraints to build_model")
    else:
        instance, model = problem._blueprint.instance, problem
    model._blueprint.components["worst_case"].build()  # first, since it may be too large

    options: dict[str, Any] = {"labeler": _labeler(instance, model._blueprint.decisions)}
    if kind == "mps":  # GLPK and CBC do not read the OBJSENSE section
        objectives = model.component_data_objects(pyo.Objective, active=True)
        options["skip_objective_sense"] = all(goal.is_minimizing() for goal in objectives)
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, f"model.{kind}")
        _, symbols = model.write(str(draft), io_options=options, int_marker=kind == "mps")
        model.solutions.delete_symbol_map(symbols)
        with naming(path):
            write_text(path, _with_true_infinities(draft.read_text()))


def _with_true_infinities(text: str) -> str:
    """In MPS, Pyomo gives an unbounded integer bounds of 1e21, where GLPK finds no solution."""
    text = re.sub(r"(?m)^ LI (BOUND \S+) -10E20$", r" MI \1", text)
    return re.sub(r"(?m)^ UI (BOUND \S+) 10E20$", r" PL \1", text)


def _numbered_model(instance: Instance, constraints: Constraints | None) -> Any:
    """Pyomo cannot index by every label, and a file needs none of them."""
    root = None if instance.root is None else instance.node_number(instance.root)
    numbered = replace(instance, labels=range(len(instance.labels)), root=root, keys=None)
    return build_model(numbered, constraints=in_own_labels(instance, constraints, numbered))


def _labeler(instance: Instance, decisions: list[Any]) -> Callable[[Any], str]:
    """A number keeps each name apart, and no word can be taken for syntax."""
    words = [_word(label) for label in instance.labels]
    ends = zip(instance.source.tolist(), instance.target.tolist(), strict=True)
    names = [f"x{arc}_{words[tail]}_{words[head]}" for arc, (tail, head) in enumerate(ends)]
    names += [f"root{node}_{word}" for node, word in enumerate(words)]
    known = dict(zip(map(id, decisions), names, strict=False))
    counter = itertools.count()

    def label(part: Any) -> str:
        if id(part) not in known:
            known[id(part)] = f"n{next(counter)}_{_word(part.parent_component().local_name)}"
        return known[id(part)]

    return label


def _word(label: object) -> str:
    return re.sub("[^A-Za-z0-9]+", "_", str(label))[:_LONGEST_WORD]
