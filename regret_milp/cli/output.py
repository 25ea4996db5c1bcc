"""What commands print: notices and progress on standard error, results on standard output."""

from __future__ import annotations

import json
import math
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..solution import Progress


def notice(text: str) -> None:
    print(text, file=sys.stderr)


def print_json(result: dict[str, Any]) -> None:
    print(json.dumps(result, allow_nan=False, default=str))


@contextmanager
def keeping(writers: Iterable[Callable[[], object]]) -> Iterator[None]:
    """Around the printing: a closed pipe costs no file, and a file that fails costs no other."""
    try:
        yield
    finally:
        faults = []
        for write in writers:
            try:
                write()
            except (ValueError, OSError) as error:
                faults.append(str(error))
        if faults:
            raise ValueError("; ".join(faults))


@contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    """On a terminal, a line that each call rewrites and that is gone at the end; else nothing."""
    shown = 0

    def show(text: str) -> None:
        nonlocal shown
        if sys.stderr.isatty() and (text or shown):
            text = text[: shutil.get_terminal_size().columns - 1]  # a wrapped line would pile up
            print(f"\r{text:<{shown}}\r", end="", file=sys.stderr, flush=True)
            shown = len(text)

    try:
        yield show
    finally:
        show("")


@contextmanager
def live_progress(log: bool = False) -> Iterator[Callable[[Progress], None] | None]:
    """A `progress` callback for `solve`, unless the whole `log` is to be shown instead."""
    if not log:
        with status_line() as show:
            yield lambda progress: show(progress_text(progress))
        return
    import logging

    from ..tally import LOG

    handler, level = logging.StreamHandler(sys.stderr), LOG.level
    LOG.addHandler(handler)
    LOG.setLevel(logging.INFO)
    try:
        yield None
    finally:
        LOG.removeHandler(handler)
        LOG.setLevel(level)


def progress_text(progress: Progress) -> str:
    best = "no tree yet" if math.isinf(progress.regret) else f"incumbent {progress.regret:.6g}"
    return (
        f"{progress.seconds:5.1f} s  {best}  bound {progress.lower_bound:.6g}  "
        f"gap {progress.gap:.2%}  nodes {progress.nodes:,}"
    )
