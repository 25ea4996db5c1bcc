"""Where the jobs of a sweep run. A pool's `capacity` is how many are worth submitting at once."""

import queue
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing

import cloudpickle

from ..checks import whole_number
from ..cores import available_cores
from ..worker import Crashed, Worker
from .job import Answer, Job

SETUP_SECONDS = 600  # importing, and compiling on a machine that has never run the solver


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
        task = cloudpickle.dumps(job.serve)
        return self._threads.submit(self._run, self._idle.get(), task, kill_after)

    def close(self) -> None:
        for worker in self._started:
            worker.close()
        self._threads.shutdown()

    def _run(self, worker: Worker, task: bytes, kill_after: float) -> Answer:
        answer = _answer(worker, task, kill_after)
        if answer.status not in ("crashed", "hung"):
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
        from distributed import KilledWorker

        answer: Future[Answer] = Future()

        def pass_on(task: Future[Answer]) -> None:
            try:
                answer.set_result(task.result())
            except KilledWorker:
                answer.set_result(Answer("crashed", error="the Dask worker that ran it died"))
            except BaseException as error:
                answer.set_exception(error)

        task = self._executor.submit(_answer_alone, cloudpickle.dumps(job.serve), kill_after)
        task.add_done_callback(pass_on)
        return answer

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()


Pool = ThisProcess | LocalProcesses | DaskCluster


def new_pool(workers: int | None, cluster: str | None, threads: int) -> Pool:
    if cluster is not None:
        if workers is not None:
            raise ValueError("a cluster has its own workers; give either workers or cluster")
        return DaskCluster(cluster)
    workers = max(available_cores() // threads, 1) if workers is None else workers
    return LocalProcesses(workers) if whole_number("workers", workers) else ThisProcess()


def _answer(worker: Worker, task: bytes, kill_after: float) -> Answer:
    """The job first says that it is ready, and only then does its time count."""
    worker.start(task)
    for seconds in (SETUP_SECONDS, kill_after):
        try:
            message = worker.messages.get(timeout=min(seconds, threading.TIMEOUT_MAX))
        except queue.Empty:
            worker.close()
            return Answer("hung", error=f"gave no answer in {seconds:g} s, and was killed")
        if isinstance(message, Crashed):
            return Answer("crashed", error=str(message))
    return message


def _answer_alone(task: bytes, kill_after: float) -> Answer:
    """In a process that ends with the job, so that nothing is left behind on a cluster."""
    with closing(Worker()) as worker:
        return _answer(worker, task, kill_after)
