"""The named instances, each with its best known tree and bound."""

import dataclasses
import difflib
import fnmatch
import functools
import json
import math
import zlib
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..instance import Edge, Instance
from .families import DECIMALS, FAMILIES, check_recipe, generate

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the folder inside the package; a checkout has it beside the package.
FOLDER = (_PACKAGE if (_PACKAGE / "instances").is_dir() else _PACKAGE.parent) / "instances"
INDEX = FOLDER / "catalogue.jsonl"
CHECKSUM_SLACK = 64  # a few weights may round the other way under another BLAS
PROOF_GAP = 1e-6


class Entry(NamedTuple):
    """The optimum of `name` lies from `lower_bound` to `regret`, the regret of the tree `edges`."""

    name: str
    checksum: int
    regret: float
    lower_bound: float
    edges: tuple[Edge, ...]

    @property
    def nodes(self) -> int:
        return len(self.edges) + 1

    @property
    def proved(self) -> bool:
        return self.lower_bound >= self.regret * (1 - PROOF_GAP)

    def describes(self, instance: Instance) -> bool:
        return abs(checksum(instance) - self.checksum) <= CHECKSUM_SLACK


def catalogue(*patterns: str, max_nodes: int | None = None) -> list[Entry]:
    """The entries whose names match any of the shell-style `patterns`; by default, all.

    >>> [entry.name for entry in catalogue("plane15-*-1", max_nodes=15)]
    ['plane15-10-1', 'plane15-15-1']
    """
    chosen: dict[str, Entry] = {}
    for pattern in patterns or ["*"]:
        names = [name for name in entries() if fnmatch.fnmatchcase(name, pattern)]
        if not names:
            raise ValueError(f"nothing in the catalogue matches {pattern!r}{_suggestion(pattern)}")
        chosen |= {name: entries()[name] for name in names}
    return [entry for entry in chosen.values() if max_nodes is None or entry.nodes <= max_nodes]


def load_instance(name: str) -> Instance:
    """An instance of the catalogue, or any other `FAMILY-NODES-SEED` of `generate`.

    >>> load_instance("var_tree-50-2")
    <Instance var_tree-50-2: 50 nodes, 2450 edges, max, free root>
    """
    if not is_name(name):
        raise ValueError(
            f"{name!r} is not in the catalogue or of the form FAMILY-NODES-SEED"
            f"{_suggestion(str(name))}"
        )
    instance = build(name)
    if name in entries() and not entries()[name].describes(instance):
        raise ValueError(f"{name} does not match the catalogue's checksum on this machine")
    return instance


def is_name(name: str) -> bool:
    """Refuses a recipe whose nodes or seed are out of range."""
    family, *numbers = str(name).split("-")
    if family in FAMILIES and len(numbers) == 2 and all(map(str.isdecimal, numbers)):
        check_recipe(family, *map(int, numbers))
        return True
    return name in entries()


def entry_for(instance: Instance) -> Entry | None:
    """By its numbers and not its name, which a file may have lost or an edited copy kept."""
    alike = [entry for entry in entries().values() if entry.nodes == len(instance.labels)]
    total = checksum(instance) if alike else 0
    return next((entry for entry in alike if abs(total - entry.checksum) <= CHECKSUM_SLACK), None)


def build(name: str) -> Instance:
    """From its file if it has one, or else from its recipe."""
    if file_of(name).exists():
        from ..files.instances import read_instance

        return dataclasses.replace(read_instance(file_of(name)), name=name)
    family, nodes, seed = name.split("-")
    return generate(family, int(nodes), int(seed))


def file_of(name: str) -> Path:
    return FOLDER / "small" / f"{name}.json"


def checksum(instance: Instance) -> int:
    """A hash of the graph, plus a randomly weighted sum of the weights in their last decimal.

    A hash of the weights would change with the last bit of a matrix product. This sum moves by at
    most 16 for each weight that rounds the other way, and by far more for any real change.
    """
    kind = (instance.labels, instance.sense, instance.directed, instance.root)
    ends = np.concatenate([instance.source, instance.target]).astype("<i8")
    graph_hash = zlib.crc32(ends.tobytes(), zlib.crc32(json.dumps(kind, default=str).encode()))
    units = np.concatenate([instance.lower, instance.upper]) * 10**DECIMALS
    factors = np.random.RandomState(0).randint(1, 17, len(units), dtype=np.int64)
    return graph_hash + int(factors @ np.fmod(units.round(), 2**32).astype(np.int64))


def fault_of(entry: Entry) -> str | None:
    """What is wrong with the entry's checksum, tree, regret or bound, if anything."""
    from ..analysis.regret import max_regret

    try:
        instance = build(entry.name)
        if not entry.describes(instance):
            return f"the checksum is {checksum(instance)}, not {entry.checksum}"
        regret = max_regret(instance, entry.edges).regret
    except ValueError as error:
        return str(error)
    if not math.isclose(regret, entry.regret, rel_tol=1e-9, abs_tol=5 * 10**-DECIMALS):
        return f"the tree's regret is {regret!r}, not {entry.regret!r}"
    if entry.lower_bound > entry.regret:
        return f"the lower bound {entry.lower_bound!r} is above the regret {entry.regret!r}"
    return None


@functools.cache
def entries() -> dict[str, Entry]:
    records = map(json.loads, INDEX.read_text(encoding="utf-8").splitlines())
    return {
        record["name"]: Entry(**record | {"edges": tuple(map(tuple, record["edges"]))})
        for record in records
    }


def _suggestion(name: str) -> str:
    return "".join(
        f"; did you mean {close!r}?" for close in difflib.get_close_matches(name, entries(), n=1)
    )
