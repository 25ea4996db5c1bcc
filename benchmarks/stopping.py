"""How soon each exact method ends after a 3 s limit, and after Ctrl-C.

python benchmarks/stopping.py [INSTANCE...]
"""

import signal
import sys
import threading
import time

import regret_milp as rm
from regret_milp.methods import METHODS

LIMIT = 3


def after_the_limit(instance, method):
    started = time.perf_counter()
    status = rm.solve(instance, method, time_limit=LIMIT).status
    return f"{time.perf_counter() - started - LIMIT:.2f}" if status == "time_limit" else "proved"


def after_ctrl_c(instance, method):
    timer = threading.Timer(LIMIT, signal.raise_signal, [signal.SIGINT])
    started = time.perf_counter()
    timer.start()
    status = rm.solve(instance, method).status
    timer.cancel()
    return f"{time.perf_counter() - started - LIMIT:.2f}" if status == "interrupted" else "proved"


def main():
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    rm.solve(rm.generate("uniform", 5))
    print("| Instance | Method | Seconds past the limit | After Ctrl-C |\n|---|---|---|---|")
    for name in sys.argv[1:] or ["plane15-300-1", "var_spatial-300-1", "undirected_unit-300-1"]:
        instance = rm.load_instance(name)
        for method in (method for method in METHODS if METHODS[method].exact):
            started = time.perf_counter()
            try:
                cells = f"{after_the_limit(instance, method)} | {after_ctrl_c(instance, method)}"
            except ValueError:
                cells = f"refused in {time.perf_counter() - started:.2f} s | "
            print(f"| `{name}` | `{method}` | {cells} |", flush=True)


if __name__ == "__main__":
    main()
