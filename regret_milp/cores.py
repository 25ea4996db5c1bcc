"""How many cores this process may keep busy, and work shared among them."""

import contextlib
import functools
import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

_CONTROL_GROUP = Path("/sys/fs/cgroup")
# In versions 2 and 1 of Linux's control groups: the time allowed in a period, and that period.
_QUOTA_FILES = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])


def available_cores() -> int:
    """A container may see all of its host's cores, and yet have the time of only a few."""
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    return math.ceil(min(cores, _quota(_CONTROL_GROUP)))


@functools.cache
def _quota(folder: Path) -> float:
    for names in _QUOTA_FILES:
        with contextlib.suppress(OSError, ValueError):  # no quota is written as "max", or as -1
            allowed, period = map(int, " ".join((folder / n).read_text() for n in names).split())
            if allowed > 0:
                return allowed / period
    return math.inf


def in_threads(work: Callable[[Task], Result], tasks: Sequence[Task], threads: int) -> list[Result]:
    """The results are in the order of the tasks."""
    if min(threads, len(tasks)) < 2:
        return list(map(work, tasks))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, tasks))
