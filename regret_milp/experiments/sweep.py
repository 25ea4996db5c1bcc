"""Every method on every instance with every seed."""

import hashlib
import numbers
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from itertools import count, product
from typing import NamedTuple

from ..api import settings_from
from ..checks import whole_number
from ..cores import available_cores
from ..instance import Instance
from ..kernels import ensure_compiled
from ..methods import METHODS
from .comparison import Comparison
from .job import Answer, Job
from .journal import Journal
from .outcome import Outcome, score
from .pools import DaskCluster, LocalProcesses, Pool, ThisProcess
from .sources import (
    Contender,
    InstanceSource,
    Loader,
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
    _check_pool_options(workers, cluster, kill_after)
    sweep = _Sweep(
        named_methods(methods, pickled=workers != 0),
        named_instances(instances),
        _listed_seeds(seeds),
        time_limit,
        threads,
        progress,
    )
    ensure_compiled()  # here and once, rather than in every worker
    with ExitStack() as stack:
        log = None if journal is None else stack.enter_context(closing(Journal(journal)))
        processes = max(available_cores() // threads, 1) if workers is None else workers
        return sweep.run(stack.enter_context(closing(_pool(processes, cluster))), log, kill_after)


@dataclass
class _Sweep:
    methods: dict[str, Contender]
    loaders: dict[str, Loader]
    seeds: list[int]
    time_limit: float | None
    threads: int
    progress: Callable[[int, int], object] | None
    outcomes: dict[int, Outcome] = field(default_factory=dict)
    references: dict[str, Reference] = field(default_factory=dict)
    resumed: int = 0

    def run(self, pool: Pool, log: Journal | None, kill_after: float) -> Comparison:
        interrupted = False
        try:
            for task, answer in _answers(self._still_to_run(log), pool, kill_after):
                outcome = score(task.job.instance, task.method_name, task.job.seed, answer)
                if log:
                    log.add(task.key, outcome)
                self._note(task, outcome)
        except KeyboardInterrupt:
            interrupted = True
        runs = [self.outcomes[position] for position in sorted(self.outcomes)]
        return Comparison(runs, self.references, self.resumed, interrupted)

    def _still_to_run(self, log: Journal | None) -> Iterator[_Task]:
        for task in self._tasks():
            if log and task.key in log.records:
                self.resumed += 1
                self._note(task, Outcome.from_record(log.records[task.key], task.job.instance))
            else:
                yield task

    def _tasks(self) -> Iterator[_Task]:
        versions = {label: method_version(method) for label, method in self.methods.items()}
        positions = count()
        for name, load in self.loaders.items():
            instance = load()
            digest = instance_digest(instance)
            self.references[name] = recorded_reference(instance)
            for (label, method), seed in product(self.methods.items(), self.seeds):
                settings = (seed, self._seconds_for(method), self.threads)
                identity = repr((name, digest, label, versions[label], *settings))
                key = hashlib.sha256(identity.encode()).hexdigest()[:24]
                yield _Task(next(positions), key, label, Job(instance, method, *settings))

    def _seconds_for(self, method: Contender) -> float | None:
        if self.time_limit is not None:
            return float(self.time_limit)
        stops_itself = isinstance(method, str) and not METHODS[method].exact
        return None if stops_itself else DEFAULT_SECONDS

    def _note(self, task: _Task, outcome: Outcome) -> None:
        self.outcomes[task.position] = outcome
        if self.progress:
            self.progress(
                len(self.outcomes), len(self.loaders) * len(self.methods) * len(self.seeds)
            )


def _check_pool_options(workers: int | None, cluster: str | None, kill_after: float) -> None:
    if workers is not None:
        whole_number("workers", workers)
    if workers is not None and cluster is not None:
        raise ValueError("a cluster has its own workers; give either workers or cluster")
    if not (isinstance(kill_after, numbers.Real) and kill_after > 0):
        raise ValueError(f"kill_after must be a positive number of seconds, not {kill_after!r}")


def _listed_seeds(seeds: int | Iterable[int]) -> list[int]:
    if isinstance(seeds, numbers.Integral):
        seeds = range(seeds)
    listed = list(dict.fromkeys(seeds)) if isinstance(seeds, Iterable) else []
    if not listed:
        raise ValueError("seeds must be a count, 1 or more, or a list of seeds")
    return [whole_number("seed", seed) for seed in listed]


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
            yield running.pop(future), future.result()
