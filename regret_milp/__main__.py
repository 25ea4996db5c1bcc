"""`python -m regret_milp`, the same as the command `regret-milp`."""

import os
import sys

from .cli import main

if __name__ == "__main__":
    # `python -m` looks in the working folder first, where an estimators.py would hide ours.
    sys.path.sort(key=lambda folder: folder == os.getcwd())
    sys.exit(main())
