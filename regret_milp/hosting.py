"""What a solve borrows from the program that calls it, and gives back: Ctrl-C, and HiGHS's pool."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from .run import Run


@contextmanager
def hosted(run: Run) -> Iterator[None]:
    """The first Ctrl-C asks the method to stop; a second one acts as usual."""
    usual = signal.getsignal(signal.SIGINT)
    listens = callable(usual) and threading.current_thread() is threading.main_thread()

    def ask_to_stop(number: int, frame: FrameType | None) -> None:
        run.interrupted = True
        signal.signal(signal.SIGINT, usual)
        if callable(usual) and not _only_interrupts(usual):
            usual(number, frame)

    if listens:
        signal.signal(signal.SIGINT, ask_to_stop)
    try:
        yield
    finally:
        if listens and signal.getsignal(signal.SIGINT) is ask_to_stop:
            signal.signal(signal.SIGINT, usual)
        if scheduler := sys.modules.get(f"{__package__}.highs.scheduler"):  # it is slow to import
            scheduler.close_pool()


def _only_interrupts(handler: object) -> bool:
    """Python's own raises, and that of `asyncio.run` cancels the task: both would lose the tree."""
    module = getattr(getattr(handler, "func", None), "__module__", None)
    return handler is signal.default_int_handler or module == "asyncio.runners"
