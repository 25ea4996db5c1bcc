"""What to say about a fit: what the data show, the robust tree, and how far to trust it."""

from typing import Any

import numpy as np

from ..fitted import WELL_SUPPORTED, Fit
from ..solution import Status
from ..wording import label_text, listed
from .exports import link_columns
from .summary import arc_word, certainty_row, driver_blocks, explanation_json
from .text import Block, Cells, edge_text, figures, number_text, tree_rows

SHOWN_ARCS = 3  # in a list that is an aside
NO_LINK, UNSETTLED, AGAINST = "*", "~", "!"
FOOTNOTES = {
    NO_LINK: "The interval starts at 0: a tree must join every signal, related or not.",
    UNSETTLED: "The link is shown, but its direction is unsettled: only the lagged part tells it.",
    AGAINST: "The lagged part points the other way: the arc is turned to fit the rest of the tree.",
}


def fit_blocks(fit: Fit) -> list[Block]:
    return [
        "\n".join(findings(fit)),
        _heading(fit),
        _tree(fit),
        *_footnotes(fit),
        [*_figures(fit), certainty_row(fit.solution)],
        _comparison(fit),
        *driver_blocks(fit.solution, SHOWN_ARCS),
    ]


def findings(fit: Fit) -> list[str]:
    """Sentences that can be quoted. The first is about links, the others about the tree."""
    intervals, (links, pairs) = fit.intervals, _link_count(fit)
    signals = f"the {len(intervals.labels):,} signals"
    confidence = f"{100 * intervals.confidence:.6g}% confidence"
    if not links:
        return [
            f"The data show no link among {signals}, at {confidence}: every interval starts at 0.",
            "A tree must join them all the same, so this one is no evidence of structure.",
        ]
    found = f"{links:,} of the {pairs:,} possible links" if pairs > 1 else "the link"
    sentences = [f"The data show {found} among {signals} to be above 0, at {confidence}."]
    if fit.support is None or fit.loss_bound is None:  # which an old file does not hold
        return sentences
    loss = "this is the best tree: its loss bound is 0"
    if fit.loss_bound > 0:
        bound = number_text(fit.loss_bound, 3)
        loss = f"the tree falls short of the best one by at most {bound} nats"
        loss += f", {fit.loss_bound / fit.weight:.1%} of its weight" if fit.weight > 0 else ""
    sentences.append(_support_sentence(fit))
    if intervals.same_step:
        arcs = list(fit.solution.arcs)
        settled, linked = (fit.linked & ~fit.unsettled)[arcs].sum(), fit.linked[arcs].sum()
        sentences.append(
            f"Of the tree's links, the direction is settled for {settled} of {linked}."
        )
    return [*sentences, f"With {confidence}, {loss}."]


def brief_findings(fit: Fit) -> str:
    """For the title of a small plot."""
    confidence = f"{100 * fit.intervals.confidence:.6g}% confidence"
    if not fit.linked.any():
        return f"The data show no link, at {confidence}: the tree is no evidence of structure."
    text = "The data show {:,} of {:,} links".format(*_link_count(fit)) + f", at {confidence}"
    if fit.loss_bound is None:
        return f"{text}."
    good = fit.well_supported[list(fit.solution.arcs)]
    return (
        f"{text}; {good.sum()} of {len(good)} {arc_word(fit.solution)}s are well supported; "
        f"the loss is at most {number_text(fit.loss_bound, 3)} nats."
    )


def link_blocks(fit: Fit) -> list[Block]:
    """What `fit --links` prints."""
    columns = link_columns(fit)
    if not columns["source"]:
        return ["No pair's interval lies above 0."]
    shown: dict[str, Any] = {
        "support": share_text,
        "p_value": "{:.2g}".format,
        "in_tree": _yes_or_no,
        "direction_settled": _yes_or_no,
        "delay_time": number_text,
    }
    shown |= dict.fromkeys(("lower", "estimate", "upper"), number_text)
    cells = [
        [name, *("-" if value is None else shown.get(name, label_text)(value) for value in values)]
        for name, values in columns.items()
    ]
    heading = "The links above 0, strongest first, with p-values adjusted for all pairs:"
    return [heading, list(zip(*cells, strict=True))]


def share_text(share: float) -> str:
    """Rounded down, so that 100% means every scenario."""
    return f"{int(100 * share + 1e-9)}%"


def delay_text(fit: Fit, arc: int) -> str:
    """In rows, and in the clock's unit where there is one."""
    assert fit.intervals.delay is not None
    rows = int(fit.intervals.delay[fit.instance.source[arc], fit.instance.target[arc]])
    length, unit = fit.intervals.tick or (1, "")
    unit = label_text(unit) if unit else ""
    plural = "s" if unit.endswith(("year", "month", "week", "day")) and rows * length != 1 else ""
    time = f"{number_text(rows * length)} {unit}{plural}".strip()
    return time if length == 1 else f"{rows} ({time})" if rows else "0"


def _yes_or_no(value: bool) -> str:
    return "yes" if value else "no"


def _link_count(fit: Fit) -> tuple[int, int]:
    """The links and the pairs. Within a step a link shows both ways, and counts once."""
    if not fit.intervals.same_step:
        return int(fit.linked.sum()), len(fit.linked)
    above = fit.intervals.lower > 0
    return int((above | above.T).sum()) // 2, len(fit.linked) // 2


def _support_sentence(fit: Fit) -> str:
    arcs, word = np.array(fit.solution.arcs), arc_word(fit.solution)
    good = fit.well_supported[arcs]
    either = ", either way" if fit.intervals.same_step else ""
    level = f"well supported ({share_text(WELL_SUPPORTED)} or more{either})"
    if good.all():
        few = {1: f"The tree's {word} is", 2: f"Both {word}s of the tree are"}
        every = few.get(len(arcs), f"All {len(arcs):,} {word}s of the tree are")
        return f"{every} {level}."
    counted = f"Of the tree's {len(arcs):,} {word}s, {good.sum() or 'none'}"
    counted += f" {'is' if good.sum() < 2 else 'are'} {level}"
    if not good.any():
        return f"{counted}."
    fewer = arcs[good] if good.mean() <= 0.5 else arcs[~good]
    fewer = fewer[np.argsort(-fit.estimates[fewer], kind="stable")]
    return f"{counted}: {'all but ' * bool(good.mean() > 0.5)}{_named(fit, fewer)}."


def _named(fit: Fit, arcs: Any) -> str:
    return listed(arcs, SHOWN_ARCS, show=lambda arc: edge_text(fit.instance, arc))


def _heading(fit: Fit) -> str:
    intervals, directed = fit.intervals, fit.instance.directed
    order = f", order {intervals.order}" if directed else ""
    conditions = [listed(intervals.given, SHOWN_ARCS)] if intervals.given else []
    conditions += [f"a season of {intervals.season:g} rows"] if intervals.season else []
    conditions += ["the slow drift"] if intervals.detrend else []
    terms = ["the same step included"] if intervals.same_step else []
    terms += [f"given {' and '.join(conditions)}"] if conditions else []
    question = f",\n{', '.join(terms)}" if terms else ""
    return (
        f"Robust tree of {'directed' if directed else 'mutual'} information in nats, from "
        f"{intervals.rows:,} rows ({label_text(intervals.model)} model{order}){question}:"
    )


def _tree(fit: Fit) -> Cells:
    arcs = list(fit.solution.arcs)
    columns = {"estimate": [number_text(value) for value in fit.estimates[arcs]]}
    if fit.linked.any():  # among noise, some tree is the best all the same
        if fit.support is not None:
            columns["support"] = [share_text(share) for share in fit.of_arcs(fit.support)[arcs]]
        if fit.intervals.same_step and fit.link_support is not None:
            columns["either way"] = [share_text(share) for share in fit.link_support[arcs]]
        if fit.instance.directed and fit.intervals.delay is not None:
            columns["delay"] = [delay_text(fit, arc) if fit.linked[arc] else "-" for arc in arcs]
        columns["label"] = [str(label) for label in fit.solution.certainty.labels[arcs]]
    columns[""] = _marks(fit)
    notes = dict(zip(arcs, zip(*columns.values(), strict=True), strict=True))
    names = ("", f"{100 * fit.intervals.confidence:.6g}% interval", *columns)
    return [names, *tree_rows(fit.instance, arcs, notes)]


def _marks(fit: Fit) -> list[str]:
    """The footnote of each of the tree's arcs, if any."""
    against = fit.unsettled & fit.of_arcs(fit.intervals.direction_settled.T)
    marks = np.select([~fit.linked, against, fit.unsettled], [NO_LINK, AGAINST, UNSETTLED], "")
    return marks[list(fit.solution.arcs)].tolist()


def _footnotes(fit: Fit) -> list[str]:
    used = set(_marks(fit))
    lines = [f"{mark} {text}" for mark, text in FOOTNOTES.items() if mark in used]
    return ["\n".join(lines)] if lines else []


def _figures(fit: Fit) -> list[tuple[str, str]]:
    rows = dict(figures(fit.solution))
    share = "; the tree's estimated weight is 0"
    if fit.regret_share is not None:
        share = f", {fit.regret_share:.1%} of the tree's weight of {number_text(fit.weight)}"
    rows["worst-case regret"] += f" nats{share}"
    rows["status"] += f"; {rows.pop('method')}"
    if fit.solution.status is Status.OPTIMAL:
        del rows["lower bound"]
    return list(rows.items())


def _comparison(fit: Fit) -> str:
    robust, point = set(fit.solution.arcs), set(fit.point_solution.arcs)
    directed = fit.instance.directed
    name = "tree of the point estimates" if directed else "maximum-likelihood Chow-Liu tree"
    if robust == point:
        return f"The {name} is the same tree."
    has, lacks = (
        _named(fit, sorted(arcs, key=lambda arc: (fit.instance.target[arc], arc)))
        for arcs in (point - robust, robust - point)
    )
    bounds = f"worst-case regret {number_text(fit.point_solution.regret, 6)} nats"
    if fit.point_loss_bound is not None:
        bounds = f"loss bound {number_text(fit.point_loss_bound, 3)} and {bounds}"
    count = f"{len(point - robust)} of {len(point)} {arc_word(fit.solution)}s"
    return f"The {name} differs in {count}, with {bounds}.\n  has    {has}\n  lacks  {lacks}"


def fit_json(fit: Fit, *, links: bool = False) -> dict[str, Any]:
    """What `fit --json` prints."""
    instance, intervals, point = fit.instance, fit.intervals, fit.point_solution
    columns = (instance.source, instance.target, instance.lower, fit.estimates, instance.upper)
    labels, arcs = instance.labels, list(fit.solution.arcs)
    settled = fit.of_arcs(intervals.direction_settled)[arcs].tolist()
    found = link_columns(fit) if links else {}
    rows = [dict(zip(found, row, strict=True)) for row in zip(*found.values(), strict=True)]
    return fit.solution.to_dict() | {
        "loss_bound": fit.loss_bound,
        "support": None if fit.support is None else fit.of_arcs(fit.support)[arcs].tolist(),
        "delay": None if intervals.delay is None else fit.of_arcs(intervals.delay)[arcs].tolist(),
        "tick": intervals.tick and dict(zip(("length", "unit"), intervals.tick, strict=True)),
        **({"direction_settled": settled} if intervals.same_step else {}),
        **({"links": rows} if links else {}),
        **explanation_json(fit.solution),
        "weight": fit.weight,
        "regret_share": fit.regret_share,
        "point_tree": {
            "edges": point.edges,
            "root": point.root,
            "regret": point.regret,
            "loss_bound": fit.point_loss_bound,
        },
        **{name: getattr(intervals, name) for name in ("model", "order", "confidence", "rows")},
        **{name: getattr(intervals, name) for name in ("same_step", "given", "season", "detrend")},
        "notices": fit.notices,
        "labels": labels,
        "intervals": [
            {"source": labels[i], "target": labels[j], "lower": low, "estimate": mid, "upper": up}
            for i, j, low, mid, up in zip(*(column.tolist() for column in columns), strict=True)
        ],
    }
