"""Every method on every instance with every seed."""

import hashlib
import numbers
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, closing
from itertools import product
from typing import NamedTuple

from ..compiling import ensure_compiled
from ..instance import Instance
from ..methods import METHODS, new_run
from .comparison import Comparison, Reference, recorded_reference
from .job import Answer, Job
from .journal import Journal
from .outcome import Outcome, score
from .pools import DaskCluster, LocalProcesses, Pool, ThisProcess
from .sources import (
    InstanceSource,
    Method,
    instance_digest,
    method_version,
    named_instances,
    named_methods,
)
from .worker import LostRun

DEFAULT_SECONDS = 60.0


class _Task(NamedTuple):
    position: int
    key: str
    method_name: str
    job: Job


def compare(
    instances: InstanceSource | Iterable[InstanceSource] | Mapping[str, Instance],
    methods: Method | Iterable[Method] | Mapping[str, Method] | None = None,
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
    cores = new_run(time_limit=time_limit, gap=0, threads=None, seed=0).threads
    seeds = _checked_seeds(seeds)
    for seed in seeds:
        new_run(time_limit=None, gap=0, threads=threads, seed=seed)
    if workers is not None and not (isinstance(workers, numbers.Integral) and workers >= 0):
        raise ValueError(f"workers must be a whole number, 0 or more, not {workers!r}")
    if workers is not None and cluster is not None:
        raise ValueError("a cluster has its own workers; give either workers or cluster")
    limit = DEFAULT_SECONDS if time_limit is None else float(time_limit)
    kill_after = 10 + 2 * limit if kill_after is None else kill_after
    if not (isinstance(kill_after, numbers.Real) and kill_after > 0):
        raise ValueError(f"kill_after must be a positive number of seconds, not {kill_after!r}")
    chosen = named_methods(methods, pickled=workers != 0)
    versions = {name: method_version(method) for name, method in chosen.items()}
    loaders = named_instances(instances)
    ensure_compiled()  # here and once, rather than in every worker

    total = len(loaders) * len(chosen) * len(seeds)
    outcomes: dict[int, Outcome] = {}
    references: dict[str, Reference] = {}
    resumed, interrupted = 0, False

    def tasks() -> Iterator[_Task]:
        for number, (name, load) in enumerate(loaders.items()):
            instance = load()
            digest = instance_digest(instance)
            references[name] = recorded_reference(instance)
            first = number * len(chosen) * len(seeds)
            for position, (label, seed) in enumerate(product(chosen, seeds), first):
                method = chosen[label]
                stops_itself = isinstance(method, str) and not METHODS[method].exact
                seconds = None if stops_itself and time_limit is None else limit
                identity = (name, digest, label, versions[label], int(seed), seconds, int(threads))
                key = hashlib.sha256(repr(identity).encode()).hexdigest()[:24]
                yield _Task(
                    position, key, label, Job(instance, method, int(seed), seconds, threads)
                )

    def note(task: _Task, outcome: Outcome) -> None:
        outcomes[task.position] = outcome
        if progress:
            progress(len(outcomes), total)

    def still_to_run(log: Journal | None) -> Iterator[_Task]:
        nonlocal resumed
        for task in tasks():
            if log and task.key in log.records:
                resumed += 1
                note(task, Outcome.from_record(log.records[task.key], task.job.instance))
            else:
                yield task

    with ExitStack() as stack:
        log = None if journal is None else stack.enter_context(closing(Journal(journal)))
        processes = max(cores // threads, 1) if workers is None else workers
        pool = stack.enter_context(closing(_pool(processes, cluster)))
        try:
            for task, answer in _answers(still_to_run(log), pool, kill_after):
                outcome = score(task.job.instance, task.method_name, task.job.seed, answer)
                if log:
                    log.add(task.key, outcome)
                note(task, outcome)
        except KeyboardInterrupt:
            interrupted = True
    runs = [outcomes[position] for position in sorted(outcomes)]
    return Comparison(runs, references, resumed=resumed, interrupted=interrupted)


def _checked_seeds(seeds: int | Iterable[int]) -> list[int]:
    if isinstance(seeds, numbers.Integral):
        seeds = range(seeds)
    listed = list(dict.fromkeys(seeds)) if isinstance(seeds, Iterable) else []
    if not listed:
        raise ValueError("seeds must be a count, 1 or more, or a list of seeds")
    return listed


def _pool(processes: int, cluster: str | None) -> Pool:
    if cluster is not None:
        return DaskCluster(cluster)
    return LocalProcesses(processes) if processes else ThisProcess()


def _answers(
    tasks: Iterator[_Task], pool: Pool, kill_after: float
) -> Iterator[tuple[_Task, Answer]]:
    """As they end. Tasks are drawn only as the pool has room, so few instances are in memory."""
    running: dict[Future[Answer], _Task] = {}
    while True:
        room = pool.capacity
        while len(running) < room and (task := next(tasks, None)):
            running[pool.submit(task.job, kill_after)] = task
        if not running:
            return
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            try:
                answer = future.result()
            except LostRun as lost:
                answer = Answer(lost.args[0], error=lost.args[1])
            yield running.pop(future), answer
