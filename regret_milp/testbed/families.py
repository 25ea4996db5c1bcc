"""The table of seeded families of instances."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import RandomState  # its streams are frozen across numpy versions

from ..checks import whole_number
from ..instance import Instance
from . import matrices, networks
from .networks import Arcs

DECIMALS = 8
LARGEST_SEED = 2**32 - 1
_SPARSE_NODES = 1_000_000

Recipe = Callable[[int, RandomState, bool], Arcs]


class Family(NamedTuple):
    draw: Recipe
    sense: str = "min"
    directed: bool = True
    root: int | None = None
    fewest_nodes: int = 2
    most_nodes: int = 5_000


def _of_matrices(draw: Callable[..., matrices.Bounds], **options: float) -> Recipe:
    def arcs(nodes: int, random: RandomState, directed: bool) -> Arcs:
        lower, upper = draw(nodes, random, **options)
        is_arc = ~np.isnan(lower) & ~(np.eye if directed else np.tri)(nodes, dtype=bool)
        source, target = np.nonzero(is_arc)
        return Arcs(source, target, lower[is_arc], upper[is_arc])

    return arcs


def _both_kinds(name: str, draw: Recipe, fewest: int = 2, most: int = 5_000) -> dict[str, Family]:
    digraph = Family(draw, root=0, fewest_nodes=fewest, most_nodes=most)
    return {name: digraph, f"undirected_{name}": digraph._replace(directed=False, root=None)}


FAMILIES = {
    **_both_kinds("uniform", _of_matrices(matrices.uniform)),
    **_both_kinds("plane15", _of_matrices(matrices.plane, distortion=0.15)),
    **_both_kinds("plane50", _of_matrices(matrices.plane, distortion=0.50)),
    "var_tree": Family(_of_matrices(matrices.var_tree), sense="max"),
    "var_dense": Family(_of_matrices(matrices.var_dense), sense="max"),
    "var_spatial": Family(_of_matrices(matrices.var_spatial), sense="max"),
    "undirected_unit": Family(_of_matrices(matrices.unit), directed=False),
    "undirected_layers": Family(_of_matrices(matrices.layers), directed=False, fewest_nodes=4),
    **_both_kinds("road", networks.road, fewest=3, most=_SPARSE_NODES),
    **_both_kinds("grid", networks.grid, most=_SPARSE_NODES),
    **_both_kinds("clusters", networks.clusters),
    **_both_kinds("unit4", partial(networks.unit, degree=4), most=20_000),
    **_both_kinds("unit8", partial(networks.unit, degree=8), most=20_000),
    **_both_kinds("split", networks.split),
}


def generate(family: str, nodes: int, seed: int = 1) -> Instance:
    """The instance `FAMILY-NODES-SEED`.

    >>> generate("plane15", 10, 3)
    <Instance plane15-10-3: 10 nodes, 90 edges, min, root 0>
    """
    check_recipe(family, nodes, seed)
    draw, sense, directed, root, *_ = FAMILIES[family]
    source, target, lower, upper = draw(int(nodes), RandomState(seed), directed)
    arcs = source, target, lower.round(DECIMALS), upper.round(DECIMALS)
    name = f"{family}-{nodes}-{seed}"
    return Instance(range(nodes), *arcs, sense=sense, directed=directed, root=root, name=name)


def check_recipe(family: str, nodes: int, seed: int) -> None:
    if family not in FAMILIES:
        raise ValueError(f"unknown family {family!r}; choose from {', '.join(FAMILIES)}")
    whole_number("nodes", nodes, FAMILIES[family].fewest_nodes, FAMILIES[family].most_nodes)
    whole_number("seed", seed, 0, LARGEST_SEED)
