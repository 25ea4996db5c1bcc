"""Compare methods, ours or yours, on files or on the catalogue's instances."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..methods import DEFAULT_METHOD, METHODS
from ..wording import label_text, listed
from . import INTERRUPTED, options, output

if TYPE_CHECKING:
    from ..experiments.comparison import Comparison


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "instances",
        nargs="+",
        metavar="INSTANCE",
        help="a file, a name such as plane15-50-1, or a pattern such as 'var_*-50-*'",
    )
    parser.add_argument(
        "--methods",
        metavar="A,B",
        action="append",
        help="our names, 'all', or your own as FILE.py:FUNCTION or MODULE:FUNCTION; "
        f"default: {DEFAULT_METHOD} and the heuristics",
    )
    parser.add_argument(
        "--time-limit",
        type=float,
        metavar="S",
        help="seconds a run; default: 60, and our heuristics stop by their own rule",
    )
    parser.add_argument("--seeds", type=int, default=1, metavar="K", help="seeds 0 to K-1")
    parser.add_argument("--threads", type=int, default=1, metavar="N", help="a run; default: 1")
    options.add_instance_options(parser)

    sweep = parser.add_argument_group("long sweeps")
    sweep.add_argument(
        "--journal", metavar="FILE", help="add each result to FILE, and skip the runs already in it"
    )
    sweep.add_argument(
        "--workers", type=int, metavar="N", help="processes; default: fill the cores"
    )
    sweep.add_argument("--cluster", metavar="ADDRESS", help="run on this Dask scheduler's workers")
    sweep.add_argument(
        "--kill-after",
        type=float,
        metavar="S",
        help="seconds until a run counts as hung; default: 10 plus twice the time limit",
    )

    shown = parser.add_argument_group("output")
    form = shown.add_mutually_exclusive_group()
    form.add_argument("--format", choices=["text", "csv", "latex"], default="text")
    form.add_argument("--json", action="store_true", help="print one JSON object, with the trees")
    rows = shown.add_mutually_exclusive_group()
    rows.add_argument("--summary", action="store_true", help="one row a method, not one a run")
    rows.add_argument(
        "--by-family",
        dest="summary",
        action="store_const",
        const="family",
        help="one row for each family, size and method: gaps, mean time and the root's gap",
    )
    shown.add_argument("--plot-profiles", metavar="FILE", help="draw performance profiles")
    shown.add_argument("--plot-bounds", metavar="FILE", help="draw regret and bound against time")


def run(arguments: argparse.Namespace) -> int:
    from ..experiments.sweep import compare
    from ..report.writing import check_plot

    for path in (arguments.plot_profiles, arguments.plot_bounds):
        if path:
            options.check_output(path, inputs=arguments.instances)
            check_plot(path)
    with redirect_stdout(sys.stderr), output.status_line() as show:  # a user's code may print
        comparison = compare(
            _instances(arguments),
            arguments.methods and _methods(",".join(arguments.methods)),
            time_limit=arguments.time_limit,
            seeds=arguments.seeds,
            threads=arguments.threads,
            journal=arguments.journal,
            workers=arguments.workers,
            cluster=arguments.cluster,
            kill_after=arguments.kill_after,
            progress=lambda done, total: show(f"{done:,} of {total:,} runs"),
        )
    writers: list[Callable[[], object]] = []
    if arguments.plot_profiles:
        writers.append(lambda: comparison.plot_profiles().savefig(arguments.plot_profiles))
    if arguments.plot_bounds:
        writers.append(lambda: comparison.plot_bounds().savefig(arguments.plot_bounds))
    with output.keeping([] if comparison.interrupted else writers):
        _print(comparison, arguments)
        for notice in _notices(comparison):
            output.notice(notice)
    return INTERRUPTED if comparison.interrupted else int(bool(comparison.contradictions))


def _print(comparison: Comparison, arguments: argparse.Namespace) -> None:
    if arguments.json:
        output.print_json(comparison.to_dict())
        return
    table = getattr(comparison, f"to_{arguments.format}")
    print(table(summary=arguments.summary).rstrip("\n"), flush=True)
    several = len(comparison.runs) > len(comparison.by_method)
    if several and arguments.format == "text" and not arguments.summary:
        if len(comparison.by_method) < len(comparison.by_family) < len(comparison.runs):
            print(f"\n{table(summary='family')}")
        print(f"\n{table(summary=True)}", flush=True)


def _instances(arguments: argparse.Namespace) -> list[Any]:
    """Names stay names, to be built one at a time, unless an option alters their instances."""
    from dataclasses import replace

    from ..experiments.sources import is_file, names_matching

    altered = arguments.sense or arguments.root is not None or arguments.undirected
    instances: list[Any] = []
    for source in dict.fromkeys(arguments.instances):
        for name in [source] if is_file(source) else names_matching(source):
            if altered or is_file(name):
                instances.append(replace(options.instance_from(name, arguments), name=name))
            else:
                instances.append(name)
    return instances


def _methods(names: str) -> dict[str, Any]:
    methods: dict[str, Any] = {}
    for name in dict.fromkeys(filter(None, map(str.strip, names.split(",")))):
        if ":" in name:
            short = name.rpartition(":")[2]
            methods[name if short in methods or short in METHODS else short] = _function(name)
        else:
            methods |= {ours: ours for ours in (METHODS if name == "all" else [name])}
    return methods


def _function(address: str) -> Callable[..., Any]:
    import importlib
    import runpy

    place, _, name = address.rpartition(":")
    is_script = place.endswith(".py")
    sys.path.append(str(Path(place).resolve().parent if is_script else Path.cwd()))
    try:
        # What run_path defines is pickled whole, so a cluster needs no copy of the file.
        names = runpy.run_path(place) if is_script else vars(importlib.import_module(place))
    except Exception as error:
        raise ValueError(f"cannot load {place}: {type(error).__name__}: {error}") from None
    if not callable(names.get(name)):
        raise ValueError(f"{place} has no function {name!r}")
    return names[name]


def _notices(comparison: Comparison) -> Iterator[str]:
    if comparison.resumed:
        yield f"{comparison.resumed} of {len(comparison.runs)} runs came from the journal."
    for method, runs in comparison.by_method.items():
        for status in dict.fromkeys(run.status for run in runs if run.error):
            alike = [run for run in runs if run.status == status]
            where = listed(alike, 1, show=lambda run: run.instance)
            yield label_text(f"{method}: {status} on {where}: {alike[0].error}")
    for name in comparison.contradictions:
        yield label_text(f"{name}: a tree beats a lower bound, so one of the proofs is wrong.")
    if comparison.interrupted:
        yield "Interrupted: these are the runs that had ended."
