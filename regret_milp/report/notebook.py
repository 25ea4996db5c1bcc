"""Paragraphs and tables as HTML."""

from html import escape

from .text import Block, Cells

MOST_ROWS = 2000  # a notebook file keeps all of its output

_CELL = "text-align:left;white-space:pre;font-family:monospace;padding:0 1.5em 0 0;border:0"


def blocks_html(blocks: list[Block]) -> str:
    parts = (f"<p>{escape(b)}</p>" if isinstance(b, str) else _table(b) for b in blocks)
    # The classes keep both generations of MathJax away from dollar signs in labels.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _table(rows: Cells) -> str:
    if len(rows) > MOST_ROWS:
        rows = [*rows[:MOST_ROWS], (f"... {len(rows) - MOST_ROWS:,} more; print shows them all",)]
    cells = ("".join(f'<td style="{_CELL}">{escape(cell)}</td>' for cell in row) for row in rows)
    body = "".join(f"<tr>{row}</tr>" for row in cells)
    frame = "max-height:32em;overflow:auto;margin-bottom:1em"
    return f'<div style="{frame}"><table style="margin:0">{body}</table></div>'
