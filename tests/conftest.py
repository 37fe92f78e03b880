import json
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest


class Simulators:
    """The functions of `loop/simulators.py`, in a test's own folder."""

    def __init__(self, folder):
        self.file = Path(shutil.copy(Path(__file__).parent / "loop" / "simulators.py", folder))
        self.noted = folder / "calls"
        self.noted.touch()

    def __getitem__(self, name):
        return f"{self.file}:{name}"

    def calls(self):
        """The points that they were called with since the last time."""
        lines = self.noted.read_text().splitlines()
        self.noted.write_text("")
        return [tuple(point.values() if isinstance(point, dict) else point) for point in map(json.loads, lines)]


@pytest.fixture
def simulators(tmp_path):
    return Simulators(tmp_path)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """Box2D cannot be installed on Python 3.14 or on Linux for ARM. There, a test that meets its absence is skipped."""
    try:
        return (yield)
    except Exception as error:
        if "Box2D" in str(error) and not find_spec("Box2D"):
            pytest.skip("Box2D is not installed")
        raise
