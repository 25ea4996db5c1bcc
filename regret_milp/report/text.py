"""Solutions as text or HTML. Only ASCII is added to labels, so any terminal or pipe takes it."""

import csv
import io
import math
from collections.abc import Iterable, Mapping, Sequence
from html import escape

from ..instance import Instance
from ..solution import Solution, Status
from ..wording import label_text
from .layout import hung_nodes

Cells = Sequence[Sequence[str]]
Block = str | Cells

DEEPEST_INDENT = 12  # a deeper subtree starts again at the margin, so the text grows linearly
WIDEST_COLUMN = 72
HTML_ROWS = 2000  # a notebook file keeps all of its output
_CELL = "text-align:left;white-space:pre;font-family:monospace;padding:0 1.5em 0 0;border:0"

_STATUS_WORDS = {
    Status.OPTIMAL: "optimal (proved)",
    Status.FEASIBLE: "feasible (a heuristic's tree, not proved optimal)",
    Status.TIME_LIMIT: "time_limit (the best tree so far, not proved optimal)",
    Status.INTERRUPTED: "interrupted (the best tree so far, not proved optimal)",
}


def blocks_text(blocks: Sequence[Block]) -> str:
    """A paragraph that ends in a colon introduces the next block."""
    texts = (block if isinstance(block, str) else table_text(block) for block in blocks)
    ends = ("\n" if isinstance(block, str) and block[-1] == ":" else "\n\n" for block in blocks)
    return "".join(text + end for text, end in zip(texts, ends, strict=True)).rstrip("\n")


def blocks_html(blocks: list[Block]) -> str:
    parts = (
        f"<p>{escape(b)}</p>".replace("\n", "<br/>") if isinstance(b, str) else _table_html(b)
        for b in blocks
    )
    # The classes keep both generations of MathJax away from dollar signs in labels.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _table_html(rows: Cells) -> str:
    if len(rows) > HTML_ROWS:
        rows = [*rows[:HTML_ROWS], (f"... {len(rows) - HTML_ROWS:,} more; print shows them all",)]
    cells = ("".join(f'<td style="{_CELL}">{escape(cell)}</td>' for cell in row) for row in rows)
    body = "".join(f"<tr>{row}</tr>" for row in cells)
    frame = "max-height:32em;overflow:auto;margin-bottom:1em"
    return f'<div style="{frame}"><table style="margin:0">{body}</table></div>'


def figures(solution: Solution) -> list[tuple[str, str]]:
    regret = "at most " * (not solution.regret_is_exact) + number_text(solution.regret, 6)
    if solution.bind_rival:
        regret += ", against the trees that meet the constraints"
    elif solution.constraints or solution.other_constraints:
        regret += ", against all spanning trees"
    objective = solution.objective
    return [
        ("status", _STATUS_WORDS[solution.status]),
        ("worst-case regret", regret),
        *([] if objective is None else [("objective", number_text(objective, 6))]),
        ("lower bound", f"{number_text(solution.lower_bound, 6)} (gap {solution.gap:.2%})"),
        ("method", f"{solution.method}, {solution.seconds:.2f} s"),
    ]


def tree_rows(
    instance: Instance, arcs: Sequence[int], notes: Mapping[int, tuple[str, ...]] | None = None
) -> Cells:
    """One row a node, with the interval of the arc from its parent, and that arc's notes."""
    tip = "> " if instance.directed else "- "
    blocks: list[list[tuple[str, ...]]] = [[]]
    open_at: dict[int, tuple[list[tuple[str, ...]], str]] = {}  # where a node's children go
    order = hung_nodes(instance, arcs)
    parents = {step.parent for step in order}
    for node, parent, arc, depth, last in order:
        name = label_text(instance.labels[node])
        if parent < 0:
            blocks[0].append((name + " (root)" * instance.directed,))
            open_at[node] = blocks[0], ""
            continue
        block, indent = open_at[parent]
        line = indent + ("`-" if last else "|-") + tip + name
        if instance.keys is not None:
            line += f" (key {label_text(instance.keys[arc])})"
        open_at[node] = block, indent + ("    " if last else "|   ")
        if depth % DEEPEST_INDENT == 0 and node in parents:
            line += " ..."
            blocks.append([("",), (f"... {name}",)])
            open_at[node] = blocks[-1], ""
        block.append((line, interval_text(instance, arc), *(notes[arc] if notes else ())))
    return [row for block in blocks for row in block]


def table_text(rows: Cells) -> str:
    """Left-aligned columns. A row's last cell sets no width."""
    widths: dict[int, int] = {}
    for row in rows:
        for column, cell in enumerate(row[:-1]):
            widths[column] = max(widths.get(column, 0), min(len(cell), WIDEST_COLUMN))
    lines = ("  ".join(cell.ljust(widths.get(k, 0)) for k, cell in enumerate(row)) for row in rows)
    return "\n".join(line.rstrip() for line in lines)


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_no_formula, row) for row in rows)
    return text.getvalue()


def _no_formula(value: object) -> object:
    """A spreadsheet would run text that starts with one of these signs."""
    if not isinstance(value, str):
        return value
    text = label_text(value) if value else value
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


def edge_text(instance: Instance, arc: int) -> str:
    source, target, *key = map(label_text, instance.edge(arc))
    link = "->" if instance.directed else "--"
    return f"{source} {link} {target}" + "".join(f" (key {name})" for name in key)


def arc_cells(instance: Instance, arc: int) -> tuple[str, str]:
    return edge_text(instance, arc), interval_text(instance, arc)


def interval_text(instance: Instance, arc: int) -> str:
    """With enough digits to show the width, however far the interval lies from zero."""
    lower, upper = float(instance.lower[arc]), float(instance.upper[arc])
    digits = 12
    if upper > lower:
        digits = max(4, 2 + math.ceil(math.log10(max(-lower, upper) / (upper - lower))))
    return f"[{number_text(lower, digits)}, {number_text(upper, digits)}]"


def number_text(value: float, digits: int = 4) -> str:
    if 10**digits <= abs(value) < 1e12:
        return f"{value:.0f}"
    return f"{value + 0.0:.{digits}g}"
