"""Jobs run in a process of their own, which can crash or be killed without ending the sweep.

It is a fresh interpreter and not one of `multiprocessing`, so that a user's script needs no main
guard, and so that a Dask worker, which is a daemon, may start one.
"""

import contextlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from typing import IO, Any

SETUP_SECONDS = 600  # importing, and compiling on a machine that has never run the solver
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


class LostRun(Exception):
    """The process gave no answer. The arguments are a status, "crashed" or "hung", and why."""


class Worker:
    """Serves one pickled job after another. A job has `prepare()`, and `run()`, which is timed."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=_ONE_THREAD | os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            start_new_session=True,  # so that whatever a job starts can be ended with it
        )
        assert self._process.stdin and self._process.stdout
        self._jobs, self._answers = self._process.stdin, self._process.stdout
        self._closing = threading.Lock()
        self.closed = False

    def run(self, job: bytes, kill_after: float) -> Any:
        with contextlib.suppress(OSError, ValueError):  # a dead process is noticed just below
            _send(job, self._jobs)
        self._receive(SETUP_SECONDS)
        return self._receive(kill_after)

    def close(self) -> None:
        with self._closing:
            if not self.closed:
                self.closed = True
                _end_with_children(self._process.pid)
                self._process.wait()
                for pipe in (self._jobs, self._answers):
                    with contextlib.suppress(OSError):
                        pipe.close()

    def _receive(self, seconds: float) -> Any:
        timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), self.close)
        timer.start()
        try:
            return pickle.load(self._answers)
        except (EOFError, ValueError, pickle.UnpicklingError):
            if self.closed:
                raise LostRun("hung", f"gave no answer in {seconds:g} s, and was killed") from None
            self.close()
            code = self._process.returncode
            cause = signal.strsignal(-code) if code < 0 else f"exit status {code}"
            raise LostRun("crashed", f"its process ended: {cause}") from None
        finally:
            timer.cancel()


def run_alone(job: bytes, kill_after: float) -> Any:
    """In a process that ends with the job, so that nothing is left behind on a cluster."""
    with contextlib.closing(Worker()) as worker:
        return worker.run(job, kill_after)


def _send(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _end_with_children(pid: int) -> None:
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            os.kill(pid, signal.SIGTERM)
        else:
            os.killpg(pid, signal.SIGKILL)


def _listen(pipe: IO[bytes], jobs: queue.SimpleQueue[bytes]) -> None:
    """The pipe closes when the sweep is killed, and then no job may run on."""
    try:
        while True:
            jobs.put(pickle.load(pipe))
    finally:
        _end_with_children(os.getpid())


def _serve() -> None:
    # The pipes move aside, so that a job can print or read without disturbing them.
    incoming, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    jobs: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, jobs), daemon=True).start()
    while True:
        job = pickle.loads(jobs.get())
        job.prepare()
        _send("ready", answers)
        _send(job.run(), answers)


if __name__ == "__main__":
    try:
        _serve()
    except BaseException as error:
        sys.excepthook(type(error), error, error.__traceback__)
        os._exit(1)  # an orderly exit would wait for the listener
