"""One writer at a time. A dead writer's lock blocks nobody."""

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

import filelock

from hedgerow.errors import StoreError
from hedgerow.store.files import Files

_LOCK = ".lock"
RENEWAL_SECONDS = 3.0


def locked(files: Files) -> AbstractContextManager[None]:
    return _system_lock(files) if files.is_local else _lease(files)


def _refusal(files: Files) -> StoreError:
    return StoreError(f"another process is writing to {files.name}; wait for it, or use --shard with separate stores")


@contextmanager
def _system_lock(files: Files) -> Iterator[None]:
    """The operating system releases it when its process dies."""
    lock = filelock.FileLock(Path(files.root, _LOCK), blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise _refusal(files) from None
    except OSError as error:
        raise StoreError(f"cannot write to the store {files.name}: {error}") from error
    try:
        for draft in Path(files.root).glob("**/.*.draft"):  # left by a killed writer
            draft.unlink()
        yield
    finally:
        lock.release()


@contextmanager
def _lease(files: Files) -> Iterator[None]:
    """Object stores have no locks, so the writer keeps changing a token. One that stands still is a dead writer's."""
    seen = files.read(_LOCK)
    for _ in range(16 if seen else 0):
        time.sleep(RENEWAL_SECONDS / 4)
        if files.read(_LOCK) not in (seen, None):
            raise _refusal(files)
    token, stopped = secrets.token_bytes(16), threading.Event()
    files.write(_LOCK, token)
    time.sleep(RENEWAL_SECONDS / 10)  # of two that start together, the later write wins
    if files.read(_LOCK) != token:
        raise _refusal(files)

    def renew() -> None:
        while not stopped.wait(RENEWAL_SECONDS):
            with suppress(StoreError):  # an outage is reported by the next real write
                files.write(_LOCK, secrets.token_bytes(16))

    renewer = threading.Thread(target=renew, daemon=True)
    renewer.start()
    try:
        yield
    finally:
        stopped.set()
        renewer.join()
        files.delete(_LOCK)
