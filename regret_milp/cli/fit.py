"""Find the robust tree of who drives whom in a recording."""

import argparse
import json
import os
from typing import Any

from ..examples import example_path
from ..files.readers import READERS
from . import options, output, recordings, results

ESTIMATOR_OPTIONS = (
    "iid", "order", "model", "confidence", "bins", "bin_width", "trial", "difference", "interval",
    "unordered", "same_step", "given", "season", "detrend",
)  # fmt: skip


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data",
        metavar="DATA",
        nargs="*",
        help="a table with a column for each signal and a row for each time: "
        f"{', '.join(reader.name for reader in READERS)}; several files are trials",
    )
    parser.add_argument("--example", action="store_true", help="use a small simulated recording")
    parser.add_argument("--root", metavar="R", help="the root; by default the tree chooses its own")
    parser.add_argument("--save-instance", metavar="FILE", help="write the intervals, for `solve`")
    parser.add_argument("--links", action="store_true", help="also list every link above 0")
    options.add_json_option(parser)
    results.add_options(parser)
    recordings.add_options(parser)
    _add_question_options(parser.add_argument_group("the question"))
    _add_estimator_options(parser.add_argument_group("the intervals"))
    options.add_search_options(parser, time_limit=60)


def _add_question_options(group: argparse._ArgumentGroup) -> None:
    add = group.add_argument
    add("--same-step", action="store_true", help="count the source's present value too")
    add(
        "--given",
        metavar="A,B",
        action="append",
        help="condition on these columns, such as a stimulus, which are then no nodes",
    )
    add("--season", metavar="P", type=float, help="condition on a cycle of P rows")
    add("--detrend", action="store_true", help="condition on the record's slow drift")


def _add_estimator_options(group: argparse._ArgumentGroup) -> None:
    add = group.add_argument
    add("--iid", action="store_true", help="rows are independent samples: find a Chow-Liu tree")
    add("--unordered", action="store_true", help="with --iid: the rows' order means nothing")
    add("--order", metavar="L", type=int, help="past steps that count; by default, from the data")
    add(
        "--model",
        metavar="M",
        help="gaussian, discrete, copula, quantile, poisson, var, threshold, bilinear or garch; "
        "by default, from the data",
    )
    add("--confidence", metavar="C", type=float, help="the chance that all intervals hold (0.95)")
    add("--difference", action="store_true", help="use changes from row to row, as prices need")
    add("--trial", metavar="COLUMN", help="the column that says which trial a row belongs to")
    add("--bins", metavar="Q", type=int, help="cut each signal into Q equally full bins")
    add("--bin-width", metavar="S", type=float, help="rows are spikes (unit, time): count in bins")
    add(
        "--interval",
        metavar="NAME",
        help="default, or one of the paper's: finite-sample, delta, region, entropy-region",
    )
    add(
        "--interval-option",
        metavar="KEY=VALUE",
        type=_setting,
        action="append",
        default=[],
        help="a setting of that method: mixing_steps and minorization, or draws; repeatable",
    )


def _setting(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"write KEY=VALUE, not {text!r}")
    try:
        return key.strip().replace("-", "_"), json.loads(value)
    except ValueError:
        return key.strip().replace("-", "_"), value


def run(arguments: argparse.Namespace) -> None:
    for names in (arguments.columns or [], arguments.drop or []):
        # In `--drop A,B data.csv`, the list of names has swallowed the file.
        while not arguments.example and len(names) > 1 and os.path.isfile(names[-1]):
            arguments.data = [names.pop(), *arguments.data]
    if bool(arguments.data) == arguments.example:
        raise ValueError("give either a data file or --example")
    paths = arguments.data or [example_path("cortex.csv")]
    options.check_output(arguments.save_instance, inputs=paths)
    results.check(arguments, paths)

    from ..api import settings_from, solve
    from ..files.instances import write_instance
    from ..pipeline import assessed, estimate_intervals, interval_instance
    from ..report.fits import fit_blocks, fit_json, link_blocks
    from ..report.text import blocks_text

    search = options.search_options(arguments)
    settings = settings_from(**search)  # a slip should not cost the wait for the intervals
    given = {name: getattr(arguments, name) for name in ESTIMATOR_OPTIONS}
    given = {name: value for name, value in given.items() if value is not None}
    given |= dict(arguments.interval_option, seed=arguments.seed) | recordings.keywords(arguments)
    with output.status_line() as show:
        show("reading the data and estimating the intervals ...")
        intervals = estimate_intervals(paths, warn=output.notice, **given)
    instance = interval_instance(intervals, arguments.root)
    if arguments.save_instance:
        write_instance(instance, arguments.save_instance)
    results.check(arguments, paths, instance.labels)
    for text in intervals.notices:
        output.notice(text)
    with output.live_progress(arguments.log) as progress:
        solution = solve(instance, progress=progress, **search)
    fit = assessed(intervals, solution, settings)
    with results.written(fit, arguments):
        if arguments.json:
            output.print_json(fit_json(fit, links=arguments.links))
        else:
            print(blocks_text(fit_blocks(fit) + (link_blocks(fit) if arguments.links else [])))
