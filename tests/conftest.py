import json
import shutil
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
