"""The catalogue's instances never change, and its records are true."""

import dataclasses
import json

import numpy as np
import pytest
from small import least_regret

import regret_milp as rm
from regret_milp.cli import main
from regret_milp.testbed.catalogue import entries, entry_for, fault_of, file_of
from regret_milp.testbed.families import FAMILIES

# Found by other solvers.
KNOWN_OPTIMA = {
    "uniform-500-1": 269.72464332,
    "plane15-100-1": 19.95412618,
    "plane50-100-1": 79.69408730,
    "var_tree-200-1": 0.82386762,
    "var_spatial-100-1": 0.69217660,
    "undirected_uniform-500-1": 299.52869802,
    "undirected_plane15-200-1": 10.96920192,
    "undirected_plane50-200-1": 86.61138922,
    "undirected_unit-50-1": 30,
    "undirected_layers-100-1": 49,
}


def test_it_has_300_instances_and_every_family():
    names = [entry.name for entry in rm.catalogue()]
    assert len(names) >= 300
    assert {name.split("-")[0] for name in names} > set(FAMILIES)


def test_recorded_trees_have_their_recorded_regrets():
    chosen = [*rm.catalogue(max_nodes=10), *rm.catalogue("*-20-1", "*-100-1", "[dm]i_*")]
    assert {entry.name: fault_of(entry) for entry in chosen if fault_of(entry)} == {}


@pytest.mark.parametrize("name", KNOWN_OPTIMA)
def test_records_agree_with_optima_found_elsewhere(name):
    entry = entries()[name]
    assert entry.proved
    assert entry.regret == pytest.approx(KNOWN_OPTIMA[name], rel=1e-6)


def test_recorded_optima_agree_with_brute_force():
    for entry in rm.catalogue("mi_*-6-*"):
        assert entry.regret == pytest.approx(least_regret(rm.load_instance(entry.name)), abs=1e-12)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_stored_file_is_what_its_recipe_gives(family):
    name = f"{family}-10-2"
    stored, made = rm.read_instance(file_of(name)), rm.generate(family, 10, 2)
    assert entry_for(stored) == entry_for(made) == entries()[name]
    np.testing.assert_allclose(stored.upper, made.upper, rtol=0, atol=1.1e-8)


def test_the_checksum_forgives_rounding_but_no_real_change():
    instance, entry = rm.load_instance("var_dense-20-1"), entries()["var_dense-20-1"]

    def raised(amount, arcs):
        upper = instance.upper.copy()
        upper[arcs] += amount
        return dataclasses.replace(instance, upper=upper)

    assert entry.describes(raised(1e-8, [3, 50, 300]))
    assert not any(entry.describes(raised(1e-6, [arc])) for arc in range(0, 380, 19))
    for change in ({"sense": "min"}, {"root": 0}, {"upper": instance.upper[::-1] + 1}):
        assert not entry.describes(dataclasses.replace(instance, **change))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"regret": 1e3}, "the tree's regret"),
        ({"checksum": 0}, "checksum"),
        ({"lower_bound": 1e3}, "lower bound"),
        ({"edges": ((0, 1),)}, "9 edges"),
    ],
)
def test_the_check_command_finds_a_false_record(change, words, monkeypatch, capsys):
    name = "plane50-10-1"
    assert main(["catalogue", "--check", name]) == 0
    monkeypatch.setitem(entries(), name, entries()[name]._replace(**change))
    assert main(["catalogue", "--check", name]) == 1
    assert words in capsys.readouterr().out


def test_loading_refuses_an_instance_that_has_changed(monkeypatch):
    monkeypatch.setitem(entries(), "uniform-15-1", entries()["uniform-15-1"]._replace(checksum=0))
    with pytest.raises(ValueError, match="checksum"):
        rm.load_instance("uniform-15-1")


def test_generate_writes_what_solve_reads(tmp_path, capsys):
    main(["generate", "plane15", "10", "--seed", "3"])
    (tmp_path / "printed.json").write_text(capsys.readouterr().out)
    main(["solve", str(tmp_path / "printed.json"), "--json"])
    regret = json.loads(capsys.readouterr().out)["regret"]
    assert regret == pytest.approx(entries()["plane15-10-3"].regret)

    main(["generate", "di_*-6-1", "--output", str(tmp_path / "all")])
    written = [entry_for(rm.read_instance(path)).name for path in (tmp_path / "all").iterdir()]
    assert sorted(written) == ["di_discrete-6-1", "di_gaussian-6-1"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("generate planar 10", "unknown family 'planar'"),
        ("generate uniform 1", "nodes must be"),
        ("generate uniform 1000000", "nodes must be"),
        ("generate uniform 10 --seed -1", "seed must be"),
        ("generate uniform", "number of nodes"),
        ("generate var_*", "--output"),
        ("catalogue plane15-10", "did you mean"),
    ],
)
def test_bad_requests_get_one_message(arguments, words, capsys):
    assert main(arguments.split()) == 2
    assert words in capsys.readouterr().err
