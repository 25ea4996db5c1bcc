"""Where the jobs of a sweep run. Each pool has `capacity`, `submit` and `close`."""

import queue
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Protocol

import cloudpickle

from ..worker import Worker, run_alone
from .job import Answer, Job


class Pool(Protocol):
    @property
    def capacity(self) -> int:
        """How many jobs are worth submitting at once."""

    def submit(self, job: Job, kill_after: float) -> Future[Answer]: ...

    def close(self) -> None: ...


class ThisProcess:
    """For a debugger, or a method that cannot be pickled. Nothing guards against a hang."""

    capacity = 1

    def submit(self, job: Job, kill_after: float) -> Future[Answer]:
        future: Future[Answer] = Future()
        job.prepare()
        future.set_result(job.run())
        return future

    def close(self) -> None:
        pass


class LocalProcesses:
    """Workers start when first needed, and are replaced only after a crash or a hang."""

    def __init__(self, workers: int) -> None:
        self.capacity = workers
        self._threads = ThreadPoolExecutor(workers)
        self._idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
        self._started: list[Worker] = []

    def submit(self, job: Job, kill_after: float) -> Future[Answer]:
        if self._idle.empty():
            self._started.append(Worker())
            self._idle.put(self._started[-1])
        return self._threads.submit(self._run, self._idle.get(), cloudpickle.dumps(job), kill_after)

    def close(self) -> None:
        for worker in self._started:
            worker.close()
        self._threads.shutdown()

    def _run(self, worker: Worker, job: bytes, kill_after: float) -> Answer:
        answer = worker.run(job, kill_after)
        self._idle.put(worker)
        return answer


class DaskCluster:
    """Each task starts a worker of ours, since Dask can neither kill a task nor outlive one."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise ValueError('a cluster needs Dask: pip install ".[dask]" in a clone') from None
        self._client = Client(address, set_as_default=False)
        self._executor = self._client.get_executor(pure=False)

    @property
    def capacity(self) -> int:
        """With a queue, so that an adaptive cluster sees a reason to grow."""
        return 2 * sum(self._client.nthreads().values()) + 2

    def submit(self, job: Job, kill_after: float) -> Future[Answer]:
        return self._executor.submit(run_alone, cloudpickle.dumps(job), kill_after)

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()
