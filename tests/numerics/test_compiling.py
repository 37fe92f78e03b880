"""Kept machine code always matches its source and its processor."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
HELPER = """
import numba
STEP = {step}

@numba.njit(forceinline=True)
def move(x):
    return x {sign} STEP
"""
KERNELS = """
import helper
from hedgerow.numerics import compiled

@compiled("f8(f8)")
def moved(x):
    return helper.move(x)

@compiled("f8(f8)")
def doubled(x):
    return 2 * x
"""
REPORT = (
    "import kernels as k; print(k.moved(1), *(name for name in ('moved', 'doubled') if getattr(k, name)._cache_misses))"
)


@pytest.fixture
def run(tmp_path):
    """Runs the kernels in a new process. Gives the value and those that were compiled, and what the terminal shows."""
    (tmp_path / "kernels.py").write_text(KERNELS)

    def run(step=1, sign="+", comment="", **variables):
        (tmp_path / "helper.py").write_text(comment + HELPER.format(step=step, sign=sign))
        homes = {"HOME": str(tmp_path / "home"), "XDG_CACHE_HOME": str(tmp_path / "home"), "NUMBA_CACHE_DIR": ""}
        environment = os.environ | homes | {"TMPDIR": str(tmp_path), "HEDGEROW_ANNOUNCED_COMPILING": ""} | variables
        command = [sys.executable, "-B", "-c", REPORT]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True)
        return done.stdout.strip(), done.stderr.count("compiling")

    return run


def test_only_what_depends_on_an_edit_or_the_processor_is_compiled_again(run):
    assert run() == ("2.0 moved doubled", 1)
    assert run(step=5) == ("6.0 moved", 1)
    assert run(sign="-") == ("0.0 moved", 1)
    assert run(NUMBA_CPU_NAME="generic") == ("2.0 moved doubled", 1)
    assert run(comment="# A comment is not code.\n") == ("2.0", 0)


def test_an_install_and_a_home_that_cannot_be_written_and_a_cut_file(run, tmp_path):
    for name in ("home", "__pycache__"):
        (tmp_path / name).touch()  # a file in a folder's place stops root too
    assert run() == ("2.0 moved doubled", 1)
    (kept,) = tmp_path.glob("hedgerow-compiled-*/moved-*")
    kept.write_bytes(kept.read_bytes()[:100])
    assert run() == ("2.0 moved", 1)


def test_no_kernel_uses_numbas_own_cache():
    sources = [path for top in ("platform", "strategies", "problems") for path in (ROOT / top).rglob("*.py")]
    assert [path.name for path in sources if "numba" in (text := path.read_text()) and "cache=True" in text] == []
