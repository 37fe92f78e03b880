import json
import shutil
import tempfile
from pathlib import Path

import pytest
from launch import network
from launch.network import SHARED, Host
from support import SMALL, content

import hedgerow

LAPTOP = "10.77.0.2"


@pytest.fixture(scope="session", autouse=True)
def laptop():
    """The user's machine. It installs this checkout on the shared disk."""
    network.set_up()
    host = Host("laptop", LAPTOP)
    host.run(f"""
        python3 -m venv {SHARED}/venv
        cd {SHARED}/checkout
        {SHARED}/venv/bin/pip install -c constraints.txt . 'ray[default]'
        echo 'PATH={SHARED}/venv/bin:$PATH' > ~/.bashrc
    """)
    yield host
    host.power_off()


@pytest.fixture
def nodes():
    """Boots hosts, and ends all their processes after the test."""
    hosts = []

    def boot(*names, **options):
        hosts.extend(Host(name, network.ADDRESSES[name], **options) for name in names)
        return hosts[-len(names) :]

    yield boot
    for host in hosts:
        host.power_off()


class Trial:
    """A study on the shared disk. Its evaluations leave traces there, and some wait while a file says so."""

    def __init__(self, folder, laptop):
        self.folder, self.laptop, self.study = folder, laptop, folder / "study.yaml"
        shutil.copy(Path(__file__).with_name("gated.py"), folder)

    def write(self, **keys):
        strategies = [{"use": "gated.py:Gated", "folder": str(self.folder)}]
        self.study.write_text(json.dumps(SMALL | {"strategies": strategies} | keys))

    def hold(self, pattern):
        """Proposals whose name, HOST-SEED-ROUND, matches wait until `release`."""
        (self.folder / "hold").write_text(pattern)

    def release(self):
        (self.folder / "hold").unlink()

    def proposals(self):
        """The host, seed and round of every proposal that was begun."""
        return [tuple(path.name.split("-")[:3]) for path in self.folder.glob("*.trace")]

    def inline(self):
        """What `--workers 0` gives. It leaves traces too."""
        self.laptop.run(f"cd {self.folder}; hedgerow run study.yaml --store inline --workers 0 --no-report")
        return content(hedgerow.load(self.folder / "inline"))


@pytest.fixture
def trial(laptop):
    return Trial(Path(tempfile.mkdtemp(prefix="trial-", dir=SHARED / "work")), laptop)
