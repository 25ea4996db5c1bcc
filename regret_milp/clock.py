"""The clock of time limits, which stands still while a kernel is being compiled."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

_state = (0.0, float("inf"))  # the seconds skipped, and since when it stands; replaced as one


def now() -> float:
    skipped, since = _state
    return min(time.perf_counter(), since) - skipped


@contextmanager
def paused() -> Iterator[None]:
    """Pauses may nest, but only one thread at a time may make them."""
    global _state
    stands_at, (skipped, since) = now(), _state
    _state = skipped, stands_at + skipped
    try:
        yield
    finally:
        if since == float("inf"):
            _state = time.perf_counter() - stands_at, since
