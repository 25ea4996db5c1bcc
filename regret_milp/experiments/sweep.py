"""Every method on every instance with every seed."""

import hashlib
import numbers
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, closing
from itertools import count, product
from typing import NamedTuple

from ..api import settings_from
from ..checks import whole_number
from ..instance import Instance
from ..kernels import ensure_compiled
from ..methods import method_names
from .comparison import Comparison
from .job import Answer, Job
from .journal import Journal
from .outcome import Outcome, score
from .pools import Pool, new_pool
from .sources import (
    Contender,
    InstanceSource,
    instance_digest,
    method_version,
    named_instances,
    named_methods,
)
from .standings import Reference, recorded_reference

DEFAULT_SECONDS = 60.0


class _Task(NamedTuple):
    position: int
    key: str
    method_name: str
    job: Job


def compare(
    instances: InstanceSource | Iterable[InstanceSource] | Mapping[str, Instance],
    methods: Contender | Iterable[Contender] | Mapping[str, Contender] | None = None,
    *,
    time_limit: float | None = None,
    seeds: int | Iterable[int] = 1,
    threads: int = 1,
    journal: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    kill_after: float | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Comparison:
    """Run each method on each instance, and check and score every tree.

    Args:
        instances: Instances, files, and the catalogue's names, patterns or entries.
        methods: Names of ours, and functions that take an `Instance` and return a tree's edges. A
            function is also given those of `seed`, `time_limit`, `threads` and `report` that it
            names; `report(edges)` notes a tree found on the way. A dict gives them names. By
            default, `branch-and-cut` and the heuristics.
        time_limit: Seconds a run. By default 60, and our heuristics stop by their own rule.
        seeds: How many, counting from 0, or the seeds themselves.
        threads: For each run.
        journal: A file that gets each result as it ends. Runs already in it are not repeated.
        workers: Local processes; by default as many as the cores hold. 0 runs everything here.
        cluster: The address of a Dask scheduler, to use in place of local processes.
        kill_after: Seconds until a run counts as hung; by default 10 plus twice the time limit.
        progress: Called with the number of runs that are done, and the number of all.

    Ctrl-C returns the runs that have ended.
    """
    threads = settings_from(time_limit=time_limit, threads=threads).new_run().threads
    if kill_after is None:
        kill_after = 10 + 2 * (DEFAULT_SECONDS if time_limit is None else time_limit)
    if not (isinstance(kill_after, numbers.Real) and kill_after > 0):
        raise ValueError(f"kill_after must be a positive number of seconds, not {kill_after!r}")
    seeds, contenders = _listed_seeds(seeds), named_methods(methods, pickled=workers != 0)
    loaders = named_instances(instances)
    references: dict[str, Reference] = {}
    outcomes: list[tuple[int, Outcome]] = []
    resumed, interrupted = 0, False

    def tasks() -> Iterator[_Task]:
        versions = {label: method_version(method) for label, method in contenders.items()}
        positions = count()
        for name, load in loaders.items():
            instance = load()
            digest, references[name] = instance_digest(instance), recorded_reference(instance)
            for (label, method), seed in product(contenders.items(), seeds):
                seconds = _seconds_for(method, time_limit)
                limits = {"seed": seed, "time_limit": seconds, "threads": threads}
                identity = repr((name, digest, label, versions[label], *limits.values()))
                key = hashlib.sha256(identity.encode()).hexdigest()[:24]
                yield _Task(next(positions), key, label, Job(instance, method, limits))

    ensure_compiled()  # here and once, rather than in every worker
    with ExitStack() as stack:
        log = None if journal is None else stack.enter_context(closing(Journal(journal)))
        pool = stack.enter_context(closing(new_pool(workers, cluster, threads)))
        try:
            for task, outcome, is_old in _outcomes(tasks(), log, pool, kill_after):
                outcomes.append((task.position, outcome))
                resumed += is_old
                if progress:
                    progress(len(outcomes), len(loaders) * len(contenders) * len(seeds))
        except KeyboardInterrupt:
            interrupted = True
    return Comparison([run for _, run in sorted(outcomes)], references, resumed, interrupted)


def _seconds_for(method: Contender, time_limit: float | None) -> float | None:
    if time_limit is not None:
        return float(time_limit)
    return None if method in method_names(exact=False) else DEFAULT_SECONDS


def _listed_seeds(seeds: int | Iterable[int]) -> list[int]:
    if isinstance(seeds, numbers.Integral):
        seeds = range(seeds)
    listed = list(dict.fromkeys(seeds)) if isinstance(seeds, Iterable) else []
    if not listed:
        raise ValueError("seeds must be a count, 1 or more, or a list of seeds")
    return [whole_number("seed", seed) for seed in listed]


def _outcomes(
    tasks: Iterator[_Task], log: Journal | None, pool: Pool, kill_after: float
) -> Iterator[tuple[_Task, Outcome, bool]]:
    """As they end, and whether they came from the journal.

    Tasks are drawn only as the pool has room, so few instances are in memory.
    """
    running: dict[Future[Answer], _Task] = {}
    while True:
        room = pool.capacity
        while len(running) < room and (task := next(tasks, None)):
            if log and task.key in log.records:
                yield task, Outcome.from_record(log.records[task.key], task.job.instance), True
            else:
                running[pool.submit(task.job, kill_after)] = task
        if not running:
            return
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            task = running.pop(future)
            outcome = score(task.job, task.method_name, future.result())
            if log:
                log.add(task.key, outcome)
            yield task, outcome, False
