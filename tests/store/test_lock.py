import errno
import fcntl
import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest
from support import run

from hedgerow import StoreError
from hedgerow.store import lock
from hedgerow.store.files import Files

WRITER = """
import errno, fcntl, sys
from hedgerow.store import files, lock

def no_locks(*given):
    raise OSError(errno.ENOSYS, "Function not implemented")

if sys.argv[2] == "disk without locks":
    fcntl.flock = no_locks
lock.RENEWAL_SECONDS = 0.1
with lock.locked(store := files.Files(sys.argv[1])):
    store.write(input("locked\\n"), b"")
"""


@pytest.fixture(params=["disk", "disk without locks", "s3"])
def kind(request):
    return request.param


@pytest.fixture
def store(kind, request, tmp_path, monkeypatch, quick_lease):
    def no_locks(*given):
        raise OSError(errno.ENOSYS, os.strerror(errno.ENOSYS))

    if kind == "disk without locks":
        monkeypatch.setattr(fcntl, "flock", no_locks)
    return request.getfixturevalue("bucket").store if kind == "s3" else str(tmp_path)


@contextmanager
def another_writer(store, kind):
    """It holds the lock, and writes the file whose name it is sent."""
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", WRITER, store, kind], text=True, **pipes) as writer:
        try:
            assert writer.stdout.readline() == "locked\n"
            yield writer
        finally:
            writer.kill()


def test_a_second_writer_is_refused_but_a_dead_one_blocks_nobody(store, kind, monkeypatch):
    with another_writer(store, kind), monkeypatch.context() as patient:
        patient.setattr(lock, "RENEWAL_SECONDS", 2)  # so that a busy machine is not taken for a dead writer
        with pytest.raises(StoreError, match="another process is writing"):
            run(store)
    assert len(run(store).runs) == 2


@pytest.mark.parametrize("kind", ["disk without locks", "s3"])
@pytest.mark.parametrize("successor_is_done", [False, True])
def test_a_paused_writer_stops_once_another_has_taken_over(store, kind, successor_is_done):
    def wake():
        first.send_signal(signal.SIGCONT)
        assert "another process took over" in first.communicate("late\n")[1]

    with another_writer(store, kind) as first:
        first.send_signal(signal.SIGSTOP)
        with lock.locked(files := Files(store)):
            if not successor_is_done:
                wake()
            files.write("mine", b"")
        if successor_is_done:
            wake()
    assert list(files.sizes()) == ["mine"]


@pytest.mark.parametrize("kind", ["disk without locks"])
def test_the_marker_of_an_earlier_version_on_another_node_lapses(store, kind, tmp_path):
    (tmp_path / ".lock").write_text("4242\nanother-node\n")
    assert len(run(store).runs) == 2
