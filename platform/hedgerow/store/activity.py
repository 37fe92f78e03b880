"""Whether a study is writing to a store. The writer's lock is only looked at: taking it could turn a writer away."""

import os
import re
import time
from pathlib import Path
from typing import NamedTuple

from pyarrow import fs

from hedgerow.store.files import LOCK, Files
from hedgerow.store.lock import HEARTBEAT, RENEWAL_SECONDS

_LINUX_LOCKS = Path("/proc/locks")


class Activity(NamedTuple):
    running: bool
    last_result: float | None  # when the log last changed, in seconds since 1970


def activity(store: str | os.PathLike[str]) -> Activity:
    """Whether a process is writing to the store now, and when it last did. It is cheap enough to poll."""
    files = Files(store)
    log = files.system.get_file_info(fs.FileSelector(f"{files.root}/log", allow_not_found=True))
    last = max((file.mtime.timestamp() for file in log if file.extension == "parquet"), default=None)
    lock, heartbeat = files.system.get_file_info([f"{files.root}/{name}" for name in (LOCK, HEARTBEAT)])
    if lock.size:  # a lease, whose writer keeps changing the heartbeat
        renewed = max(file.mtime.timestamp() for file in (lock, heartbeat) if file.is_file)
        return Activity(time.time() - renewed < 4 * RENEWAL_SECONDS, last)
    return Activity(files.is_local and lock.is_file and _is_locked(Path(lock.path)), last)


def _is_locked(path: Path) -> bool:
    """On NFS and macOS a test for record locks sees the writer's `flock`. Linux lists those of its own disks apart."""
    with path.open("rb") as file:
        try:
            os.lockf(file.fileno(), os.F_TEST, 0)
        except (PermissionError, BlockingIOError):
            return True
    held = _LINUX_LOCKS.read_text() if _LINUX_LOCKS.exists() else ""
    return bool(re.search(rf"FLOCK .* WRITE .*:{path.stat().st_ino} ", held))
