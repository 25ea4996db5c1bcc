"""Directed and mutual information for all pairs of columns, with simultaneous intervals."""

from typing import Any

from estimators.checks import whole_number
from estimators.data.labels import Names
from estimators.data.layout import Layout
from estimators.data.reading import read
from estimators.data.spikes import binned_spikes
from estimators.data.timeline import differenced
from estimators.estimation import Method, estimate_pairs, interval_method
from estimators.intervals.result import Intervals
from estimators.models.choice import for_spike_model
from estimators.models.table import Model, named_model
from estimators.question import Question


def directed_information(
    data: Any,
    *,
    order: int | None = None,
    model: str | Model | None = None,
    confidence: float = 0.95,
    trial: Names = None,
    difference: bool = False,
    bins: int | None = None,
    bin_width: float | None = None,
    same_step: bool = False,
    given: Names = None,
    season: float | None = None,
    detrend: bool = False,
    interval: str | Method = "default",
    **options: Any,
) -> Intervals:
    """What each column's past tells of each other column's present, beyond that column's own past.

    Args:
        data: A DataFrame, an xarray or an (n, m) array whose rows are time. Several trials come
            as a list of those, or as a (trials, n, m) array. A clock among the columns or in the
            index orders the rows. No lag crosses an absent row, and each pair uses the rows that it
            has.
        order: How many past steps count. By default it is chosen from the data.
        model: A name in `MODELS`, or a `Model`. By default it is chosen from the data.
        confidence: The chance that all the intervals hold at once.
        trial: The column that says which trial or subject each row belongs to.
        difference: Use the changes from row to row, as prices and other walks need.
        bins: Cut each signal into this many equally full bins: the model "quantile".
        bin_width: Read `data` as spikes, and count them in bins this wide. They come as a table
            of unit and time, or as a list or dict with each unit's times.
        same_step: Count the source's present value too, for influence faster than the sampling.
        given: Columns that are no nodes, such as a stimulus. Their present and past are given.
        season: A cycle of this many rows is given.
        detrend: The record's slow drift is given.
        interval: A name in `INTERVALS`.
        options: Those of `Layout`, such as `time`, `long` and `missing`, and the interval's own.

    >>> import numpy as np
    >>> x, y = np.random.default_rng(0).normal(size=(2, 2000))
    >>> y[1:] += x[:-1]
    >>> intervals = directed_information(np.column_stack([x, y]))
    >>> intervals.model, intervals.order, (intervals.lower > 0).tolist()
    ('gaussian', 1, [[False, True], [False, False]])
    """
    order = None if order is None else whole_number("order", order, 1)
    question = Question(order, same_step, given, season, detrend)
    layout = Layout.taken_from(options, trial=trial)
    method = interval_method(interval, options)
    chosen = named_model(model, bins)
    if bin_width is None:
        recording = read(data, layout, in_time=True, keep=given)
    else:
        recording, chosen = for_spike_model(binned_spikes(data, bin_width, layout, given), chosen)
    if difference:
        recording = differenced(recording)
    return estimate_pairs(recording, chosen, question, confidence, method)


def mutual_information(
    data: Any,
    *,
    model: str | Model | None = None,
    confidence: float = 0.95,
    bins: int | None = None,
    given: Names = None,
    unordered: bool = False,
    interval: str | Method = "default",
    **options: Any,
) -> Intervals:
    """What each column tells of each other column, where the rows are independent samples.

    The options are those of `directed_information`, and the arrays are symmetric. Rows that
    resemble their neighbours widen the intervals, unless `unordered` says that the rows' order
    means nothing, as in a sorted table.

    >>> import numpy as np
    >>> x = np.random.default_rng(0).integers(2, size=(1000, 3))
    >>> x[:500, 1] = x[:500, 0]
    >>> (mutual_information(x).lower[0] > 0).tolist()
    [False, True, False]
    """
    layout = Layout.taken_from(options)
    method = interval_method(interval, options)
    chosen = named_model(model, bins)
    recording = read(data, layout, in_time=False, keep=given)
    question = Question(0, given=given, unordered=unordered)
    return estimate_pairs(recording, chosen, question, confidence, method)
