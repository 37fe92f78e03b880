"""One writer at a time. A dead writer's lock blocks nobody."""

import copy
import errno
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

import filelock

from hedgerow.errors import StoreError
from hedgerow.store.files import DRAFTS, LOCK, Files

HEARTBEAT = ".heartbeat"
RENEWAL_SECONDS = 3.0  # a lease lapses after four missed renewals
OUTAGE_SECONDS = 1800.0  # how long a writer waits for an object store that does not answer
_NO_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)  # as on some clusters' shared disks


@contextmanager
def locked(files: Files) -> Iterator[None]:
    with (files.is_local and _system_lock(files)) or _lease(files):
        for draft in Path(files.root).rglob(DRAFTS) if files.is_local else ():  # left by a killed writer
            draft.unlink(missing_ok=True)
        yield


def _refusal(files: Files) -> StoreError:
    return StoreError(f"another process is writing to {files.name}; wait for it, or use --shard with separate stores")


def _system_lock(files: Files) -> AbstractContextManager[object] | None:
    """Acquired, or None where the file system has no locks. The system releases it when its process dies."""
    try:
        return filelock.FileLock(Path(files.root, LOCK), blocking=False, fallback_to_soft=False).acquire()
    except filelock.Timeout:
        raise _refusal(files) from None
    except OSError as error:
        if error.errno in _NO_LOCKS:
            return None
        raise StoreError(f"cannot write to the store {files.name}: {error}") from error


@contextmanager
def _lease(files: Files) -> Iterator[None]:
    """Without locks, the lock file names the writer, which keeps changing a heartbeat to show that it lives.

    They are two files, so that a writer that was paused in the middle of a heartbeat cannot take the lock back.
    """
    _wait_until_lapsed(files)
    owner = secrets.token_hex(16).encode()
    files.write(LOCK, owner)
    time.sleep(RENEWAL_SECONDS / 10)  # of two that start together, the later write wins
    if files.read(LOCK) != owner:
        raise _refusal(files)
    with _renewing(copy.copy(files), owner), files.leased(owner, OUTAGE_SECONDS):
        yield


def _wait_until_lapsed(files: Files) -> None:
    writer, beat = files.read(LOCK), files.read(HEARTBEAT)
    for _ in range(16 if writer else 0):
        time.sleep(RENEWAL_SECONDS / 4)
        if files.read(LOCK) not in (writer, None) or files.read(HEARTBEAT) not in (beat, None):
            raise _refusal(files)


@contextmanager
def _renewing(files: Files, owner: bytes) -> Iterator[None]:
    """Faults are ignored here. The writer's next change meets them too, and a lease that stays behind lapses."""
    stopped = threading.Event()

    def renew() -> None:
        while not stopped.wait(RENEWAL_SECONDS):
            with suppress(StoreError):
                files.write(HEARTBEAT, secrets.token_bytes(16))

    renewer = threading.Thread(target=renew, daemon=True)
    with files.leased(owner, patience_seconds=0):
        renewer.start()
        try:
            yield
        finally:
            stopped.set()
            renewer.join()
            with suppress(StoreError):
                files.delete(HEARTBEAT)
                files.delete(LOCK)
