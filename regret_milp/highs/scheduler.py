"""HiGHS's pool of threads, which its first run in a thread fixes for all later ones.

A later run that asks for another size fails. So we make a pool of one thread where there is none,
and remove it after the solve. A pool that the user has made stays as it is.
"""

import threading
import traceback

import highspy

_pool = threading.local()  # `is_ours` is set while a solve uses it


def open_pool() -> None:
    if not hasattr(_pool, "is_ours"):
        probe = highspy.Highs()
        probe.setOptionValue("output_flag", False)
        probe.setOptionValue("threads", 1)
        # The probe also runs in a user's pool of one, whose removal in a callback would crash.
        callers = (frame.f_globals.get("__package__") for frame, _ in traceback.walk_stack(None))
        _pool.is_ours = probe.run() != highspy.HighsStatus.kError and "highspy" not in callers


def close_pool() -> None:
    if vars(_pool).pop("is_ours", False):
        highspy.Highs.resetGlobalScheduler(True)
