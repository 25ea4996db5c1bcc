"""Moves, their bounds and the descent, against the definition of regret."""

import itertools

import numpy as np
import pytest
from small import KINDS, random_instance

import regret_milp as rm
from regret_milp.heuristics import local_search, windows
from regret_milp.heuristics.local_search import descend, improve_tree
from regret_milp.heuristics.neighbourhood.candidates import cheapest_allowed_tree
from regret_milp.heuristics.task import Task
from regret_milp.reductions.canonical import canonical_graph, instance_arcs
from regret_milp.run import Run
from regret_milp.testbed.families import generate
from regret_milp.trees.worst_case import cheapest_tree_at_any_cost, midpoint_case, worst_case


def spans(graph, arcs):
    return len(cheapest_tree_at_any_cost(graph, np.where(graph.mask(arcs), 0.0, np.inf))) > 0


def neighbours(graph, tree, allowed):
    """Swap any two arcs. In a digraph, also turn round whichever arcs then point to the root."""
    turned = {}
    for arc in np.flatnonzero(allowed)[::-1]:
        turned[graph.head[arc], graph.tail[arc]] = arc
    for index, arc in itertools.product(range(len(tree)), np.flatnonzero(allowed)):
        trial = tree.copy()
        trial[index] = arc
        if graph.directed:
            entering = {graph.head[old]: slot for slot, old in enumerate(tree) if slot != index}
            node = graph.head[arc]
            while node in entering:
                old = tree[entering[node]]
                trial[entering[node]] = turned.get((graph.tail[old], node), arc)
                node = graph.tail[old]
        if spans(graph, trial):
            yield trial


@pytest.mark.parametrize("kind", KINDS)
def test_descent_keeps_the_rules_and_leaves_no_better_neighbour(kind):
    """A bound that was too high would hide an improving move."""
    improved = 0
    for seed in range(120):
        graph, rng = (
            canonical_graph(random_instance(seed, kind, (2, 9))),
            np.random.default_rng(seed),
        )
        start = rng.permutation(cheapest_tree_at_any_cost(graph, rng.random(graph.arcs)))
        allowed = graph.mask(start) | (rng.random(graph.arcs) < 0.85)
        required = graph.mask(start) & (rng.random(graph.arcs) < 0.15)
        given = start.copy()
        tree = improve_tree(graph, start, allowed, required, Run())
        regret = worst_case(graph, tree).regret
        assert (start == given).all() and len(tree) == len(start) and spans(graph, tree)
        assert allowed[tree].all() and required[tree].sum() == required.sum()
        assert regret <= worst_case(graph, start).regret
        improved += regret < worst_case(graph, start).regret
        for trial in neighbours(graph, tree, allowed):
            if required[trial].sum() == required.sum():
                assert worst_case(graph, trial).regret >= regret - 1e-8, seed
    assert improved > 40


def test_the_root_moves_round_a_one_way_cycle():
    """No path here can be reversed, so the old root has to take the arc that closes the cycle."""
    costs = np.array([9.0, 1, 1, 1])
    instance = rm.Instance(range(4), [0, 1, 2, 3], [1, 2, 3, 0], costs, costs + 1, sense="min")
    graph = canonical_graph(instance)
    start = cheapest_tree_at_any_cost(graph, -graph.lower)
    everything = np.ones(graph.arcs, bool)
    tree = improve_tree(graph, start, everything, ~everything, Run())
    assert 0 in instance_arcs(instance, graph, start)
    assert instance_arcs(instance, graph, tree).tolist() == [1, 2, 3]


def test_a_stopped_run_gets_its_tree_back():
    graph = canonical_graph(generate("uniform", 30))
    start, everything = midpoint_case(graph)[0], np.ones(graph.arcs, bool)
    stopped, free = (
        set(improve_tree(graph, start, everything, ~everything, Run(interrupted=stop)))
        for stop in (True, False)
    )
    assert stopped == set(start) != free


def sparse_start(seed, kind, nodes):
    """A two-way ring with chords, a random tree of it, and random rules that the tree keeps."""
    rng, ring = np.random.default_rng(seed), np.arange(nodes)
    ends = np.r_[
        np.c_[ring, np.roll(ring, 1)], np.c_[ring, ring + rng.integers(2, 6, nodes)] % nodes
    ]
    ends = ends if kind == "undirected" else np.r_[ends, ends[:, ::-1]]
    lower, width = rng.random((2, len(ends)))
    options = {"directed": kind != "undirected", "root": 0 if kind == "rooted" else None}
    graph = canonical_graph(
        rm.Instance(ring, *ends.T, lower, lower + width, sense="min", **options)
    )
    tree = cheapest_tree_at_any_cost(graph, rng.random(graph.arcs))
    chosen, luck = graph.mask(tree), rng.random(graph.arcs)
    return Task(graph, tree, chosen | (luck < 0.9), chosen & (luck < 0.1), 0.2), rng


@pytest.mark.parametrize("kind", KINDS)
def test_any_tree_of_a_window_is_a_tree_outside_and_its_regret_is_never_overstated(kind):
    exact = 0
    for seed in range(60):
        task, rng = sparse_start(seed, kind, 40)
        graph, now = task.graph, windows._scene(task.graph, task.tree)
        nodes = windows._nearest(windows._links(graph, task.allowed), np.arange(1, 40), 15)
        small, start, allowed, required, _ = windows._window(task, now, nodes, 12)
        other = cheapest_allowed_tree(small, rng.random(small.arcs), allowed, required)
        changed = graph.mask(small.origin[np.setxor1d(start, other)])
        tree = np.flatnonzero(graph.mask(task.tree) ^ changed)
        assert len(tree) == graph.nodes - 1 and spans(graph, tree), seed
        rise = worst_case(graph, tree).regret - now.worst.regret
        seen = worst_case(small, other).regret - worst_case(small, start).regret
        assert seen <= rise + 1e-9, seed
        exact += seen > rise - 1e-9
    assert exact > 10


@pytest.mark.parametrize("kind", KINDS)
def test_windows_within_windows_keep_the_rules_and_come_close_to_a_whole_descent(kind, monkeypatch):
    task, rng = sparse_start(0, kind, 390)
    *_, whole = descend(task, rng)
    monkeypatch.setattr(local_search, "needs_windows", lambda _: True)
    monkeypatch.setattr(local_search, "_WINDOW", 25)
    monkeypatch.setattr(windows, "_MOST_WINDOWS", 14)
    *_, (regret, tree, _) = descend(task, rng)
    assert spans(task.graph, tree) and task.allowed[tree].all()
    assert task.required[tree].sum() == task.required.sum()
    assert regret == worst_case(task.graph, tree).regret < 1.05 * whole.regret
