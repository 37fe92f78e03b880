import subprocess
import sys
import traceback

import numpy as np
import pydantic
import pytest
from support import function, run

from hedgerow import cause_of


def raised(call):
    try:
        call()
    except Exception:
        return traceback.format_exc()


class Options(pydantic.BaseModel):
    beta: float


def chained():
    try:
        {}["mesh"]
    except KeyError as error:
        raise RuntimeError("no mesh:\n  see solver.log") from error


def grouped():
    raise ExceptionGroup("two solvers failed", [ValueError("a"), ValueError("b")])


@pytest.mark.parametrize(
    ("call", "start"),
    [
        (lambda: Options(beta="x"), "ValidationError: 1 validation error for Options beta Input should be a valid"),
        (lambda: np.testing.assert_allclose([1, 2], [1, 3]), "AssertionError: Not equal to tolerance"),
        (lambda: np.linalg.inv(np.zeros((2, 2))), "LinAlgError: Singular matrix"),
        (lambda: compile("1 +", "sim.py", "exec"), "SyntaxError: invalid syntax"),
        (chained, "RuntimeError: no mesh: see solver.log"),
        (grouped, "ExceptionGroup: two solvers failed (2 sub-exceptions)"),
    ],
)
def test_the_cause_is_the_exceptions_message(call, start):
    cause = cause_of(raised(call))
    assert cause.startswith(start)
    assert "\n" not in cause
    assert "https" not in cause


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("print('step 1\\nmesh is inverted', file=sys.stderr); sys.exit(3)", "exit status 3: mesh is inverted"),
        ("raise ValueError('too\\nthin')", "exit status 1: ValueError: too thin"),
        ("sys.exit(2)", "exit status 2"),
    ],
)
def test_a_failed_process_gives_its_status_and_last_words_but_not_its_arguments(script, cause, tmp_path):
    def simulate(x):
        subprocess.run([sys.executable, "-Sc", f"import sys; {script}", str(x)], check=True, capture_output=True)

    results = run(tmp_path, problems=[function(simulate, cheap=True)], seeds=1, initial=2, budget=2)
    assert [cause_of(error) for error in results.evaluations.error] == [f"CalledProcessError: {cause}"] * 2


def test_a_process_that_times_out_says_so():
    error = raised(lambda: subprocess.run(["sleep", "60"], timeout=0.01))
    assert cause_of(error).startswith("TimeoutExpired: timed out after")


def test_errors_without_a_traceback_keep_their_words():
    assert cause_of("TimeoutError: it took over 1.5 s\n") == "TimeoutError: it took over 1.5 s"
    assert cause_of("returned [nan, 0.3]") == cause_of("returned [1.0, inf]")
    assert len(cause_of("x" * 10_000)) == 300
