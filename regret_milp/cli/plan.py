"""From a pilot sample of independent rows, find the weakest edge and the rows that it needs."""

from __future__ import annotations

import argparse
import math
from typing import TYPE_CHECKING

from ..bridge import import_estimators
from ..wording import label_text
from . import options, output, recordings

if TYPE_CHECKING:
    from estimators.pilot import PilotExponent

CAUTION = (
    "A rate is not a probability: the chance of a wrong tree falls like exp(-rate × rows), times\n"
    "a factor that is unknown. Read the number of rows as an order of magnitude."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("pilot", metavar="PILOT_FILE", help="a column for each variable, a row for each sample")
    add("--model", metavar="M", help="discrete, gaussian, copula or quantile (from the data)")
    add("--bins", metavar="Q", type=int, help="cut each variable into Q equally full bins")
    add("--rarity", metavar="R", type=float, default=0.01, help="exp(-rate × rows) to reach (0.01)")
    options.add_json_option(parser)
    recordings.add_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from ..pipeline import apply_estimator

    given = recordings.keywords(arguments) | {"model": arguments.model, "bins": arguments.bins}
    with output.status_line() as show:
        show("comparing each edge with its rivals ...")
        found = apply_estimator(import_estimators().pilot_exponent, arguments.pilot, **given)
    rows = found.rows(arguments.rarity)
    for text in found.notices:
        output.notice(text)
    if arguments.json:
        answer = {"rows": rows if rows < math.inf else None, "rarity": arguments.rarity}
        doubts = {"near_tie": found.near_tie, "caution": CAUTION.replace("\n", " ")}
        output.print_json(vars(found) | answer | doubts)
    else:
        print(plan_text(found, rows, arguments.rarity))


def plan_text(found: PilotExponent, rows: float, rarity: float) -> str:
    edge, rival = (" — ".join(map(label_text, ends)) for ends in (found.edge, found.rival))
    width = max(len(edge), len(rival))
    needed = "no number is enough, since the two are tied"
    if rows < math.inf:
        needed = f"about {float(f'{rows:.2g}'):,.0f}, where exp(-rate × rows) falls to {rarity:g}"
    lines = [
        f"Chow-Liu tree of {len(found.tree) + 1} variables, from {found.pilot_rows:,} pilot rows",
        "",
        f"  weakest edge           {edge:<{width}}  {found.edge_information:.4g} nats",
        f"  likeliest replacement  {rival:<{width}}  {found.rival_information:.4g} nats",
        f"  rate                   {found.rate:.4g} for each row",
        f"  rows for a rare error  {needed}",
        "",
        CAUTION,
    ]
    if found.near_tie:
        lines.append(
            "The pilot is too small to tell these two apart. The true rate may be much higher, or\n"
            "0 if they are really tied, and then either edge is as good."
        )
    return "\n".join(lines)
