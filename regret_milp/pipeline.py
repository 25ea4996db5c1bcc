"""From data to a tree: the bridge between `estimators` and the solver."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from .analysis.loss import assess
from .analysis.regret import max_regret
from .api import settings_from, solve
from .bridge import import_estimators
from .files.labels import find_label
from .files.recordings import read_files
from .files.table import ReadOptions
from .fitted import Fit
from .instance import Instance
from .settings import Settings
from .solution import NoTreeError, Solution, Status

if TYPE_CHECKING:
    from estimators import Intervals

FIT_SECONDS = 60.0
LONG_WAIT = 1e10  # rows × columns², which take about ten seconds
_SEARCH_KEYWORDS = ("method", *(solve.__kwdefaults__ or ()))


def fit(
    data: Any,
    *,
    root: Hashable | None = None,
    time_limit: float | None = FIT_SECONDS,
    **options: Any,
) -> Fit:
    """The minimax-regret tree of who drives whom, or with `iid=True` of what depends on what.

    `data` is a DataFrame, an xarray, an (n, m) array or a file, whose rows are time; or a list of
    those, one for each trial. The tree chooses its own root unless `root` is given. The search
    stops after a minute by default. `options` are:

    - the keywords of `solve`, such as `method`, `constraints` and `seed`;
    - `iid=True`, where the rows are independent samples;
    - the keywords of `estimators.Layout` (`columns`, `drop`, `time`, `long`, `missing`, ...), and
      for a file `header`, `sheet` and `decimal`, as in `read_recording`;
    - the keywords of `estimators.directed_information` (`order`, `model`, `same_step`, `given`,
      `season`, ...), or of `estimators.mutual_information`.

    >>> import numpy as np
    >>> x, y, z = np.random.default_rng(0).normal(size=(3, 2000))
    >>> y[1:] += x[:-1]
    >>> z[1:] += y[:-1]
    >>> fit({"x": x, "y": y, "z": z}, order=1).solution.edges
    [('x', 'y'), ('y', 'z')]
    """
    search = {name: options.pop(name) for name in _SEARCH_KEYWORDS if name in options}
    settings = settings_from(time_limit=time_limit, **search)  # a slip should not cost the wait
    intervals = estimate_intervals(data, seed=settings.seed, **options)
    instance = interval_instance(intervals, root)
    robust = solve(instance, time_limit=time_limit, **search)
    return assessed(intervals, robust, settings)


def estimate_intervals(data: Any, *, iid: bool = False, seed: int = 0, **options: Any) -> Intervals:
    estimators = import_estimators()
    estimator = estimators.mutual_information if iid else estimators.directed_information
    other = estimators.directed_information if iid else estimators.mutual_information
    for name in _keywords(other) - _keywords(estimator):
        if (value := options.pop(name, None)) is not None and value is not False:
            rows = "rows in time, and does not go with" if iid else "independent rows, and needs"
            raise ValueError(f"{name} is for {rows} iid")
    interval = estimators.INTERVALS.get(options.get("interval"))
    if interval and "seed" in _keywords(interval):
        options["seed"] = seed
    return apply_estimator(estimator, data, **options)


def apply_estimator(
    estimator: Callable[..., Any],
    data: Any,
    *,
    warn: Callable[[str], object] | None = None,
    **options: Any,
) -> Any:
    """Its result on data in memory, or on files with the reader's notices before its own.

    `warn` is told beforehand if a file is so wide that the wait will be long.
    """
    reading = {name: options.pop(name, None) for name in ("header", "sheet", "decimal")}
    paths = list(data) if isinstance(data, list | tuple) and data else [data]
    if not all(isinstance(path, str | os.PathLike) for path in paths):
        return estimator(data, **options)
    _, words = import_estimators().Layout(missing=options.get("missing")).marks
    spikes = options.get("bin_width") is not None
    files = read_files(paths, ReadOptions(spikes=spikes, missing=words, **reading))
    frames = [table.frame for _, table in files.sources]
    wide = options.get("columns") is None and options.get("axes") is None
    if warn and wide and sum(frame.size * frame.shape[-1] for frame in frames) > LONG_WAIT:
        warn(
            f"Estimating the intervals for all pairs of {frames[0].shape[-1]:,} columns takes a "
            "while, and --time-limit covers only the search after it. --columns chooses fewer."
        )
    if options.get("drop") is None:
        options["drop"] = ()  # so that the numbers of an array's columns count as their names
    with files.placing_errors(turned=options.get("axes") is not None):
        result = estimator(files.data, **options)
    return replace(result, notices=(*files.notices, *result.notices))


def interval_instance(intervals: Intervals, root: Hashable | None = None) -> Instance:
    return Instance.from_matrices(
        intervals.lower,
        intervals.upper,
        sense="max",
        directed=intervals.order > 0,
        root=find_label(intervals.labels, root),
        labels=intervals.labels,
    )


def assessed(intervals: Intervals, robust: Solution, settings: Settings) -> Fit:
    """The robust tree beside that of the point estimates, and how far each can be trusted."""
    instance = robust.instance
    # The likelihood of a tree is the sum of the plug-in informations, bias and all.
    matrix = intervals.estimate if instance.directed else intervals.plugin
    weights = matrix[instance.source, instance.target]
    known = replace(instance, lower=weights, upper=weights)
    if robust.constraints is None:
        heaviest = solve(known, "midpoint")
    else:  # where weights are known, the tree of least regret is the heaviest
        try:
            heaviest = solve(known, constraints=robust.constraints, time_limit=settings.time_limit)
        except NoTreeError:  # in the time given
            heaviest = robust
    point = replace(robust, method="point-estimates", seconds=heaviest.seconds, nodes=0, trace=())
    point = replace(point, statistics=None)
    # Where both are heaviest, as among estimates of 0, a difference would mean nothing.
    if weights[list(heaviest.arcs)].sum() > weights[list(robust.arcs)].sum() * (1 + 1e-12):
        regret = max_regret(instance, heaviest.edges).regret
        point = replace(point, arcs=heaviest.arcs, regret=regret, status=Status.FEASIBLE)
        point = replace(point, lower_bound=min(point.lower_bound, regret))
    # The search may have stopped early. And of two trees that tie, the heavier says more.
    if point.regret <= robust.regret * (1 + 1e-12) and robust.status is not Status.FEASIBLE:
        robust = replace(
            robust, arcs=point.arcs, regret=point.regret, lower_bound=point.lower_bound
        )
    return Fit(intervals, robust, point, *assess(intervals, robust, point, settings.seed))


def _keywords(function: Callable[..., Any]) -> set[str]:
    return set(inspect.signature(function).parameters)
