"""`compare` scores every tree itself, and its tables and plots say what the runs did."""

import csv
import dataclasses
import io
import json
import math
from functools import partial

import networkx as nx
import pytest
from small import all_regrets, random_instance

import regret_milp as rm
from regret_milp.cli import main
from regret_milp.experiments.comparison import Comparison
from regret_milp.experiments.outcome import Outcome
from regret_milp.experiments.standings import Reference
from regret_milp.methods import METHODS

compare = partial(rm.compare, workers=0)


def star(instance):
    return [(0, node) for node in instance.labels[1:]]


def path(instance):
    return nx.path_graph(instance.labels, nx.DiGraph)


def test_every_method_respects_the_recorded_optima():
    """None beats one, the midpoint tree is within a factor of 2, and the exact ones reach it."""
    names = ["di_gaussian-6-1", "mi_gaussian-6-2", "uniform-10-1", "undirected_layers-10-1"]
    exact = compare(names[:2], [name for name in METHODS if METHODS[name].exact])
    quick = compare(names, [name for name in METHODS if not METHODS[name].exact], time_limit=0.02)
    optimum = {entry.name: entry.regret for entry in rm.catalogue(*names)}
    for run in exact.runs:
        assert (run.status, run.regret) == ("optimal", pytest.approx(optimum[run.instance]))
    for run in quick.runs:
        assert run.lower_bound <= optimum[run.instance] + 1e-9
        assert run.regret >= optimum[run.instance] - 1e-9
    assert all(run.regret <= 2 * optimum[run.instance] for run in quick.by_method["midpoint"])


def test_a_users_trees_are_scored_as_brute_force_scores_them():
    for seed in range(12):
        instance = random_instance(seed)
        trees, regrets = all_regrets(instance)
        worst = [instance.edge(arc) for arc in trees[regrets.argmax()].nonzero()[0]]
        mine = {"mine": lambda _, tree=worst: tree, "exact": "enumerate"}
        result = compare(instance, mine)
        assert result.runs[0].regret == pytest.approx(regrets.max(), abs=1e-12)
        assert result.best["instance 1"].regret == pytest.approx(regrets.min(), abs=1e-12)


def test_a_users_claims_are_not_believed():
    def boastful(instance):
        found = rm.solve(instance, "midpoint")
        return dataclasses.replace(found, regret=0.0, lower_bound=0.0, status="optimal")

    mine, ours = compare("plane50-15-1", [boastful, "midpoint"]).runs
    assert (mine.status, mine.regret, mine.lower_bound) == (
        "feasible",
        ours.regret,
        ours.lower_bound,
    )


@pytest.mark.parametrize(
    ("method", "status", "words"),
    [
        (lambda instance: None, "invalid", "not None"),
        (lambda instance: star(instance)[1:], "invalid", "9 edges, not 8"),
        (lambda instance: [(2, 1), (1, 2), *star(instance)[2:]], "invalid", "cannot be reached"),
        (lambda instance: [(0, "x")], "invalid", "'x' is not a node"),
        (lambda instance: 1 / 0, "failed", "ZeroDivisionError"),
    ],
)
def test_a_bad_answer_is_a_row_with_its_cause(method, status, words):
    result = compare("uniform-10-1", [method, star])
    bad, good = result.runs
    assert (bad.status, bad.regret, good.status) == (status, None, "feasible")
    assert words in bad.error
    assert [row["trees"] for row in result.rows(summary=True)] == [0, 1]


def test_a_function_gets_the_options_that_it_names_and_may_report_trees():
    seen = []

    def search(instance, seed, time_limit, report):
        seen.append((seed, time_limit))
        report(star(instance))
        return rm.solve(instance)

    result = compare("plane15-10-1", search, seeds=[4, 7], time_limit=3)
    assert seen == [(4, 3), (7, 3)]
    instance = rm.load_instance("plane15-10-1")
    expected = [rm.max_regret(instance, star(instance)).regret, rm.solve(instance).regret]
    assert [point.regret for point in result.runs[0].trace] == expected


def test_the_excess_is_over_the_catalogues_optimum_only_for_the_same_numbers():
    [entry], instance = rm.catalogue("plane15-10-1"), rm.load_instance("plane15-10-1")
    [row] = compare({"renamed": instance}, star).rows()
    assert row["optimum_known"]
    assert row["excess"] == pytest.approx(row["regret"] / entry.regret - 1)

    edited = compare(dataclasses.replace(instance, upper=instance.upper + 1), [star, path])
    assert not any(row["optimum_known"] for row in edited.rows())
    assert "no optimum is proved" in edited.to_text()


def test_instances_with_one_name_are_kept_apart():
    twins = [dataclasses.replace(rm.generate("uniform", 5, seed), name="a") for seed in (1, 2)]
    assert [row["excess"] for row in compare(twins, "enumerate").rows()] == [0, 0]


def made_up(*runs):
    outcomes = [
        Outcome(name, method, 0, status, seconds, regret, bound, trace=trace)
        for name, method, status, seconds, regret, bound in runs
        for trace in [(rm.Progress(0, 20, 1, 0), rm.Progress(seconds, regret, bound, 0))]
    ]
    return Comparison(outcomes, {run.instance: Reference() for run in outcomes})


def test_a_false_proof_is_noticed():
    result = made_up(("a", "x", "optimal", 1, 10, 10), ("a", "y", "feasible", 1, 9, 5))
    assert result.contradictions == ["a"]


def test_a_heuristics_gap_is_against_the_best_known_bound():
    result = compare(["plane50-10-7"], ["branch-and-cut", "tabu", star])
    exact, tabu, poor = result.rows()
    assert tabu["lower_bound"] < tabu["regret"] == exact["regret"] and tabu["gap"] == 0
    assert poor["gap"] == pytest.approx(1 - exact["regret"] / poor["regret"])


def test_the_table_by_family_has_gaps_shifted_means_and_root_gaps():
    runs = [
        Outcome("f-3-1", "exact", 0, "optimal", 1.0, 10.0, 10.0, arcs=(0, 1), root_bound=9.0),
        Outcome("f-3-2", "exact", 0, "time_limit", 7.0, 20.0, 16.0, arcs=(0, 1), root_bound=14.0),
        Outcome("f-3-1", "mine", 0, "feasible", 0.0, 12.5, 5.0, arcs=(0, 1)),
        Outcome("f-3-2", "mine", 0, "failed", 0.0, error="no"),
        Outcome("nets/g_2.json", "exact", 0, "optimal", 0.0, 0.0, 0.0, arcs=(0,), root_bound=0.0),
    ]
    result = Comparison(runs, {run.instance: Reference() for run in runs})
    assert [list(row.values()) for row in result.rows(summary="family")] == [
        pytest.approx(["f", 3, "exact", 2, 1, 0.1, 0.2, 3.0, 0.2]),
        pytest.approx(["f", 3, "mine", 2, 0, 0.6, 1.0, 0.0, None]),
        pytest.approx(["nets/g", 2, "exact", 1, 1, 0.0, 0.0, 0.0, 0.0]),
    ]
    assert r"f & 3 & exact & 2 & 1 & 10.000\%" in result.to_latex(summary="family")


def test_figures_fit_one_column_and_have_no_panel_that_says_nothing():
    pytest.importorskip("matplotlib")
    result = compare(["plane50-10-7"], ["branch-and-cut", "tabu"])
    assert [axes.get_title() for axes in result.plot_profiles().axes] == ["Time to a best tree"]
    heuristics = compare(["plane50-10-7"], ["midpoint", "tabu"]).plot_bounds()
    assert len(heuristics.axes) == 1 and heuristics.get_figwidth() < 3.5


def test_plots_show_the_runs():
    result = made_up(
        ("a", "x", "optimal", 1.0, 10, 10),
        ("a", "$y", "optimal", 4.0, 10, 10),
        ("b", "x", "time_limit", 5.0, 6, 2),
        ("b", "$y", "optimal", 2.0, 4, 4),
    )
    figure = result.plot_profiles()
    regret, _, proof = ([line.get_xydata()[1:-1].tolist() for line in a.lines] for a in figure.axes)
    assert regret == [[[0, 0.5], [0.5, 1]], [[0, 0.5], [0, 1]]]
    assert proof == [[[1, 0.5]], [[1, 0.5], [4, 1]]]
    assert not any(text.get_parse_math() for text in figure.legends[0].get_texts())

    ends = [[axes.lines[0].get_ydata()[k] for k in (0, -1)] for axes in result.plot_bounds().axes]
    assert ends == [[3.5, 1.25], [0.175, 0.75]]
    assert result.plot_bounds("b").axes[0].lines[1].get_ydata()[-1] == 4


def test_names_stay_text_in_every_table():
    result = compare({"=1+1": rm.generate("uniform", 5, 1)}, {r"[a]_\b&%": star})
    [row] = csv.DictReader(io.StringIO(result.to_csv()))
    assert (row["instance"], float(row["regret"])) == ("'=1+1", result.runs[0].regret)
    assert r"{[}a]\_\textbackslash{}b\&\% & 1" in result.to_latex(summary=True)
    assert result.to_dataframe().loc[0, "instance"] == "=1+1"


def test_an_optimum_of_zero_gives_valid_json():
    exact = rm.Instance.from_edges([(0, 1, 1, 1), (0, 2, 5, 5), (1, 2, 1, 1)], sense="min", root=0)
    result = compare(exact, [star, path])
    assert [row["excess"] for row in result.rows()] == [math.inf, 0]
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["runs"][0]["excess"] is None


def test_the_command_takes_files_patterns_and_a_users_script(tmp_path, capsys):
    script, table, picture = (tmp_path / name for name in ("mine.py", "arcs.csv", "profiles.png"))
    script.write_text(
        "print('loading')\n"
        "def copy(instance):\n"
        "    import regret_milp as rm\n"
        "    print('working')\n"
        "    return rm.solve(instance, 'midpoint').edges\n"
    )
    table.write_text("source,target,lower,upper\na,b,1,4\nb,c,1,2\na,c,2,3\n")
    methods = f"branch-and-cut,{script}:copy"
    options = ["--sense", "min", "--seeds", "2", "--json", "--plot-profiles", str(picture)]
    assert main(["compare", str(table), "uniform-10-[12]", "--methods", methods, *options]) == 0
    runs = json.loads(capsys.readouterr().out)["runs"]
    assert [run["instance"] for run in runs[::4]] == [str(table), "uniform-10-1", "uniform-10-2"]
    assert [run["status"] for run in runs] == ["optimal", "optimal", "feasible", "feasible"] * 3
    assert runs[0].keys() >= {"regret", "lower_bound", "gap", "root", "edges", "method", "seconds"}
    assert picture.read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("missing.json", "no such file"),
        ("plane-10-1", "did you mean"),
        ("uniform-10-1 uniform-1-1", "nodes must be"),
        ("uniform-10-1 --methods taboo", "unknown method 'taboo'"),
        ("uniform-10-1 --methods missing.py:f", "cannot load"),
        ("uniform-10-1 --methods json:nothing", "no function"),
        ("uniform-10-1 --seeds 0", "seeds"),
        ("uniform-10-1 --time-limit -1", "time_limit"),
        ("uniform-10-1 --plot-bounds nowhere/a.png", "no folder"),
    ],
)
def test_bad_input_is_refused_before_any_run(arguments, words, tmp_path, capsys):
    assert main(["compare", *arguments.split(), "--journal", str(tmp_path / "runs")]) == 2
    assert words in capsys.readouterr().err
    assert not (tmp_path / "runs").exists()
