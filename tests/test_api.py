"""The public names: typed for a checker, and loaded late for the command line."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import regret_milp as rm
from regret_milp.cli import main
from regret_milp.methods import METHODS

PACKAGE = Path(rm.__file__).parent
SCRIPT = """\
import regret_milp as rm

solution = rm.solve(rm.generate("uniform", 5), time_limit=1)
proved: bool = solution.status is rm.Status.OPTIMAL
rm.solve(rm.build_model(solution.instance))
rm.slove(1)
solution.regrett
rm.solve(solution.instance, timelimit=1)
rm.solve("roads.json")
"""


def test_every_public_name_loads_and_is_documented():
    assert {"solve", "Status", "NoTreeError"} <= set(rm.__all__)
    assert all(getattr(rm, name).__doc__ for name in rm.__all__)


def test_mypy_flags_the_slips_in_a_users_script_and_nothing_else(tmp_path):
    pytest.importorskip("mypy")
    (tmp_path / "script.py").write_text(SCRIPT)
    # On Python's path it counts as installed, and so is read only for its py.typed.
    environment = os.environ | {"PYTHONPATH": str(PACKAGE.parent)}
    command = [sys.executable, "-m", "mypy", "--no-error-summary", "script.py"]
    printed = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    errors = [line for line in printed.stdout.splitlines() if ": error:" in line]
    assert [line.split(":")[1] for line in errors] == ["6", "7", "8", "9"], printed.stdout


def test_help_loads_no_numerical_library():
    code = (
        "import sys; from regret_milp.cli import main\n"
        "try: main(['solve', '--help'])\n"
        "except SystemExit: assert not {'numpy', 'numba', 'pandas', 'pyomo'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)


def test_help_lists_every_method(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "1000")
    with pytest.raises(SystemExit):
        main(["solve", "--help"])
    words = {word.strip(",;") for word in capsys.readouterr().out.split()}
    assert words >= METHODS.keys()
