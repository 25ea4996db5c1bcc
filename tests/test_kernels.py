"""Compiled kernels are kept exactly as long as they are right."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import regret_milp as rm
from estimators.compiling import compiled
from regret_milp import clock, kernels
from regret_milp.arrays import Floats
from regret_milp.kernels import store

SOURCE = """
FACTOR = 2.0

@leaf
def scaled(value: float) -> float:
    return FACTOR * value

@kernel
def first(values: Floats) -> float:
    return scaled(values[0])
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(kernels, "_kernels", [])
    return tmp_path / store.PACKAGE.name


def defined(source=SOURCE):
    names = vars(kernels) | {"__name__": "__main__", "Floats": Floats}
    exec(source, names)
    return names["first"]


def result_and_origin(kernel):
    return kernel(np.array([3.0])), "disk" if kernel.stats.cache_hits else "compiler"


def test_only_an_edit_that_reaches_a_kernel_compiles_it_again(folder):
    assert result_and_origin(defined()) == (6, "compiler")
    assert result_and_origin(defined(f"UNUSED = 1  # a comment\n{SOURCE}")) == (6, "disk")
    assert result_and_origin(defined(SOURCE.replace("2.0", "3.0"))) == (9, "compiler")
    assert result_and_origin(defined(SOURCE.replace("*", "+"))) == (5, "compiler")


@pytest.mark.parametrize("kept", [0, 1000])
def test_a_damaged_file_is_replaced(folder, kept):
    result_and_origin(defined())
    (file,) = folder.iterdir()
    file.write_bytes(file.read_bytes()[:kept])
    assert result_and_origin(defined()) == (6, "compiler")
    assert result_and_origin(defined()) == (6, "disk")


def test_kernels_run_where_none_can_be_kept(folder):
    folder.write_text("a file, where the folder should be")
    assert result_and_origin(defined()) == (6, "compiler")


def test_a_first_call_from_several_threads(folder):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(defined(), np.ones((4, 1)))) == [2] * 4


def test_other_types_are_refused(folder):
    with pytest.raises(TypeError):
        defined()(np.ones(1, np.float32))


def test_the_clock_stands_still_in_nested_pauses_and_then_goes_on():
    with clock.paused():
        before = clock.now()
        with clock.paused():
            pass
        assert clock.now() == pytest.approx(before, abs=1e-9)
    time.sleep(0.02)
    assert clock.now() > before + 0.01


def test_the_estimators_survive_an_emptied_cache_and_one_with_no_folder(tmp_path, monkeypatch):
    def doubled(value):
        return 2 * value

    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    compiled()(doubled)(1)
    for pattern in ("*.nbc", "*.nbi"):
        (file,) = tmp_path.rglob(pattern)
        file.write_bytes(b"")
        assert compiled()(doubled)(2) == 4 and file.read_bytes()
    monkeypatch.setattr("numba.core.caching.CacheImpl._locator_classes", [])
    assert compiled()(doubled)(3) == 6


def test_everything_runs_as_plain_python():
    code = """
import numpy as np, regret_milp as rm
rm.fit(np.random.default_rng(0).integers(2, size=(300, 3)))
print(rm.solve(rm.generate("undirected_unit", 12)).regret)
"""
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment)
    assert float(printed) == rm.solve(rm.generate("undirected_unit", 12)).regret
