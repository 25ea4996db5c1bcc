"""Instance files: what is written comes back whole, and a slip is named with its place."""

import datetime
import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import regret_milp as rm

EDGES = [("depot", "a", 1.5, 1200.25), ("depot", "b", -2, 3), ("a", "b", 0.5, 4), ("b", "a", 1, 2)]
FRAME = pd.DataFrame(EDGES, columns=["source", "target", "lower", "upper"])
HEADER = "source,target,lower,upper\n"
TABLE = FRAME.to_csv(index=False)


def rows(instance):
    return [
        (*instance.edge(a), *pair) for a, pair in enumerate(np.c_[instance.lower, instance.upper])
    ]


def node_link(**changes):
    edges = [{"source": 0, "target": 1, "lower": 1, "upper": 2.5}]
    graph = {"directed": True, "multigraph": False, "graph": {"sense": "min", "root": None}}
    return graph | {"nodes": [{"id": 0}, {"id": 1}], "edges": edges} | changes


@pytest.fixture
def read(tmp_path):
    def read_content(content, **options):
        if isinstance(content, str):
            (path := tmp_path / "net.csv").write_text(content, encoding="utf-8")
            return rm.read_instance(path, **{"sense": "min"} | options)
        (path := tmp_path / "net.json").write_text(json.dumps(content))
        return rm.read_instance(path, **options)

    return read_content


@pytest.mark.parametrize("name", ["net.json", "net.json.gz", "net"])
@pytest.mark.parametrize("directed", [True, False])
def test_a_round_trip_keeps_everything(tmp_path, name, directed):
    labels = [(0, ("x", 1.5)), "0", np.int64(0), "é\n=", "alone"]
    arcs = ([0, 0, 1, 2], [1, 1, 2, 3], [-1e-300, 0.1 + 0.2, 0, 1], [1e99, 1 / 3, 0, 2])
    options = {"sense": "max", "directed": directed, "root": labels[0], "name": "mine"}
    instance = rm.Instance(labels, *arcs, keys=["rail", (1, 2), 0, 0], **options)
    rm.write_instance(instance, tmp_path / name)
    again = rm.read_instance(tmp_path / name)
    assert (again.labels, rows(again)) == (instance.labels, rows(instance))
    assert {option: getattr(again, option) for option in options} == options


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
@pytest.mark.parametrize("list_name", ["edges", "links"])
def test_networkx_and_we_read_each_others_files(read, tmp_path, kind, list_name):
    graph = kind(sense="min", root=None, name="grid")
    for source, target in 2 * list(nx.grid_2d_graph(2, 2).edges):
        graph.add_edge(source, target, lower=1, upper=2 + graph.number_of_edges())
    rm.write_instance(read(nx.node_link_data(graph, edges=list_name)), tmp_path / "out.json")
    again = nx.node_link_graph(json.loads((tmp_path / "out.json").read_text()), edges="edges")
    assert type(again) is kind
    assert nx.utils.graphs_equal(again, graph)


def test_parallel_edges_without_keys_get_the_free_ones(read):
    edge = node_link()["edges"][0]
    data = node_link(multigraph=True, edges=[edge, edge | {"key": 0}, edge])
    assert read(data).keys == (1, 0, 2)


@pytest.mark.parametrize(
    ("labels", "typed", "root"),
    [([0, 1], "0", 0), (["0", "1"], 0, "0"), ([0, "0"], "0", "0"), ([[0, 1], 2], "0,1", (0, 1))],
)
def test_a_typed_root_finds_its_node(read, labels, typed, root):
    assert read(node_link(nodes=[{"id": v} for v in labels], edges=[]), root=typed).root == root


def test_options_override_the_file(read):
    instance = read(node_link(), sense="max", directed=False, root=1)
    assert (instance.sense, instance.directed, instance.root) == ("max", False, 1)


def edge_with(**changes):
    return node_link(edges=[node_link()["edges"][0] | changes])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([1, 2], "not node-link JSON"),
        (node_link(graph={}), "--sense min or"),
        (node_link(directed="false"), '"directed" must be given'),
        (node_link(graph={"sense": "min", "root": 7}), "unknown root: 7"),
        (node_link(edges=2 * node_link()["edges"]), r"edge \(0, 1\) is listed twice"),
        (node_link(edges=[{"source": 0, "target": 1}]), 'edge 1, from 0 to 1, has no "lower"'),
        (node_link(nodes=[{"id": 0}, {"name": 1}]), 'node 2 has no "id"'),
        (edge_with(target=5), "edge 1 has the target 5, which is not in"),
        (edge_with(lower=None), 'has null for "lower"'),
        (edge_with(lower=True), 'has true for "lower"'),
        (edge_with(upper="many"), 'has "many" for "upper"'),
        (edge_with(upper=float("inf")), r"edge \(0, 1\): upper is inf"),
        (edge_with(lower=3), "lower 3.0 is above upper 2.5"),
    ],
)
def test_faulty_json_is_refused_with_its_place(read, data, message):
    with pytest.raises(ValueError, match=rf"net\.json: .*{message}"):
        read(data)


def test_a_missing_or_cut_file_is_bad_input(tmp_path):
    with pytest.raises(ValueError, match=r"net\.json: no such file"):
        rm.read_instance(tmp_path / "net.json")
    (tmp_path / "net.json").write_text('{\n"edges": [')
    with pytest.raises(ValueError, match="not valid JSON at row 2"):
        rm.read_instance(tmp_path / "net.json")


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path, monkeypatch):
    (path := tmp_path / "net.json").write_text("old")
    dated = rm.Instance.from_edges([(datetime.date(2020, 1, 1), "b", 0, 1)], sense="min")
    with pytest.raises(ValueError, match="cannot be saved"):
        rm.write_instance(dated, path)
    plain = rm.Instance.from_edges(EDGES, sense="min")
    with pytest.raises(ValueError, match="would lose the sense"):
        rm.write_instance(plain, tmp_path / "net.csv")

    def full_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(type(path), "replace", full_disk)
    with pytest.raises(ValueError, match="No space left"):
        rm.write_instance(plain, path)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("net.json", "old")]


FORMS = {
    "clean": TABLE,
    "spaces": TABLE.replace(",", "  "),
    "spaces around commas": TABLE.replace(",", " , "),
    "European": "\ufeffNetz 4;;;\r\n;;;\r\n" + FRAME.to_csv(index=False, sep=";", decimal=","),
    "thousands": TABLE.replace("1200.25", '"1,200.25"'),
    "other order, more columns": FRAME.assign(note="x; y").iloc[:, ::-1].to_csv(),
    "dressed names": TABLE.replace(HEADER, "Source ,TARGET,Lower bound (km),upper_bound\n"),
    "units": TABLE.replace(HEADER, HEADER + ",,km,km\n"),
    "names in a comment": "# " + TABLE,
    "comments": "# source and target are towns\n" + TABLE + "\n#a,depot,0,1\n# b,depot,0,1\n,,,\n",
    "trailing separators": HEADER + TABLE.removeprefix(HEADER).replace("\n", ",\n"),
    "R's row names": FRAME.to_csv(sep=" ", quoting=2, index_label=False),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_form_of_a_table_changes_nothing(read, form):
    assert rows(read(FORMS[form])) == EDGES


def test_tables_come_in_workbooks_and_parquet_too(tmp_path):
    numbered = FRAME.replace({"depot": 7, "a": 8, "b": 9}).infer_objects()
    numbered.to_excel(tmp_path / "net.xlsx", index=False, startrow=3)
    numbered.to_parquet(tmp_path / "net.parquet")
    numbered.set_index(["source", "target"]).to_parquet(tmp_path / "indexed.parquet")
    for name in ("net.xlsx", "net.parquet", "indexed.parquet"):
        instance = rm.read_instance(tmp_path / name, sense="max", root="7")
        assert (instance.root, rows(instance)) == (7, list(numbered.itertuples(index=False)))


def test_a_workbooks_error_cells_do_not_lose_an_edge_in_silence(tmp_path):
    pd.concat([FRAME, FRAME[:1].map(lambda _: "#REF!")]).to_excel(
        tmp_path / "net.xlsx", index=False
    )
    with pytest.raises(ValueError, match="row 6, column 'source': the name is missing"):
        rm.read_instance(tmp_path / "net.xlsx", sense="min")


def test_bounds_are_read_to_the_last_bit(read):
    bounds = np.random.default_rng(0).lognormal(0, 20, 200).tolist()
    text = HEADER + "".join(f"0,{k},{bound!r},{bound!r}\n" for k, bound in enumerate(bounds, 1))
    assert read(text).lower.tolist() == bounds


@pytest.mark.parametrize(
    ("typed", "labels"),
    [
        (["0", "1", "2.0"], (0, 1, 2)),
        (["007", "7", "8"], ("007", "7", "8")),
        (["1.1", "1.10", "2"], ("1.1", "1.10", "2")),
        (["hub", "1", "2"], ("hub", "1", "2")),
        (["NA", "None", "nan"], ("NA", "None", "nan")),
        (["true", "false", "x"], ("true", "false", "x")),
        (["#1", "#2", "#3"], ("#1", "#2", "#3")),
        (["New York", "a", "A"], ("New York", "a", "A")),
    ],
)
def test_labels_keep_their_spelling_and_whole_numbers_become_numbers(read, typed, labels):
    first, second, third = typed
    assert read(f"{HEADER}{first},{second},0,1\n{second},{third},0,1\n").labels == labels


def test_labels_keep_their_spelling_where_words_come_only_late_in_a_long_table(read):
    text = HEADER + "".join(f"0,{k},0,1\n" for k in range(1, 150_000)) + "0,007,0,1\nhub,end,0,1\n"
    labels = read(text).labels
    assert (labels[7], labels[-3:]) == ("7", ("007", "hub", "end"))


def test_accents_stored_in_two_ways_are_one_node(read):
    assert read(f"{HEADER}a,caf\xe9,0,1\ncafe\u0301,b,0,1\n").labels == ("a", "café", "b")


def test_an_undirected_edge_listed_both_ways_is_one_edge(read):
    text = f"{HEADER}a,b,0,1\nb,a,0,1\nb,c,2,3\n"
    assert rows(read(text, directed=False)) == [("a", "b", 0, 1), ("b", "c", 2, 3)]


def test_parallel_arcs_need_keys_only_where_they_are_equal(read):
    assert read(f"{HEADER}a,b,0,1\na,b,0,2\n").keys == (0, 1)
    assert read(f"key,{HEADER}rail,a,b,0,1\nroad,a,b,0,1\n").keys == ("rail", "road")


@pytest.mark.parametrize(
    ("line", "options", "message"),
    [
        ("", {"sense": None}, "--sense min or"),
        ("", {"root": "nowhere"}, "unknown root: 'nowhere'"),
        ("", {"directed": False}, "row 6: .* also listed the other way"),
        ("a,c,ten,11", {}, "row 9, column 'lower': 'ten' is not a number"),
        ("a,c,1,", {}, "row 9, column 'upper': the value is missing"),
        ("a,c,1,inf", {}, "row 9, column 'upper': 'inf' is not"),
        ("a,c,2,1", {}, "row 9: lower 2.0 is above upper 1.0"),
        ("a,c,2", {}, "row 9 has 3 values"),
        ("a,c,1,5,2,5", {}, "row 9 has 6 values"),
        ("Total,,1,9", {}, "row 9, column 'target': the name is missing"),
        ("b,a,1,2", {}, "row 9 repeats row 7"),
        ("Depot,c,1,2", {}, "row 9, column 'source': 'Depot' .* slip for 'depot'"),
        ("#z,a,1,2", {}, "row 9, column 'source': '#z' may be a node or start a comment"),
    ],
)
def test_a_faulty_table_is_refused_with_the_files_own_row(read, line, options, message):
    with pytest.raises(ValueError, match=rf"net\.csv: .*{message}"):
        read(f"Roads\n\n{TABLE}# late additions\n{line}\n", **options)


def test_a_table_without_the_four_columns_says_which_it_has(read):
    with pytest.raises(ValueError, match=r"has no 'lower', 'upper' among .*'cost'"):
        read("source,target,cost\na,b,1\n")
