"""A child process, for work that may crash or have to be killed.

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
from collections.abc import Callable
from typing import IO, Any

Tell = Callable[[Any], None]
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


class Crashed(RuntimeError):
    """The process has ended, and will say no more."""


class Worker:
    """Runs one task after another. A task is a pickled function that takes a `Tell`.

    `messages` gets whatever the tasks tell, and in the end a `Crashed`.
    """

    def __init__(self) -> None:
        self.messages: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._process: Any = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=_ONE_THREAD | os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            # In a group of its own, Ctrl-C does not reach it, and what it starts ends with it.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        threading.Thread(target=self._relay, daemon=True).start()

    def start(self, task: bytes) -> None:
        with contextlib.suppress(OSError, ValueError):  # `messages` tells of a dead process
            _send(task, self._process.stdin)

    def close(self) -> None:
        if self._process.returncode is None:  # or else its number may be another's by now
            _end_with_children(self._process.pid)

    def _relay(self) -> None:
        with contextlib.suppress(Exception), self._process:  # a garbled message ends it too
            _receive_all(self._process.stdout, self.messages)
            self.close()
        code = self._process.wait()
        cause = signal.strsignal(-code) if code < 0 else f"exit status {code}"
        self.messages.put(Crashed(f"its process ended: {cause}"))


def _send(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _receive_all(pipe: IO[bytes], messages: queue.SimpleQueue[Any]) -> None:
    with contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            messages.put(pickle.load(pipe))


def _end_with_children(pid: int) -> None:
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            os.kill(pid, signal.SIGTERM)
        else:
            os.killpg(pid, signal.SIGKILL)


def _serve() -> None:
    # The pipes move aside, so that a task can print or read without disturbing them.
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    tasks: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        _receive_all(incoming, tasks)
        _end_with_children(os.getpid())  # the parent is gone, and no task may run on

    threading.Thread(target=listen, daemon=True).start()
    while True:
        pickle.loads(tasks.get())(lambda message: _send(message, outgoing))


if __name__ == "__main__":
    try:
        _serve()
    except BaseException as error:
        sys.excepthook(type(error), error, error.__traceback__)
        os._exit(1)  # an orderly exit would wait for the listener
