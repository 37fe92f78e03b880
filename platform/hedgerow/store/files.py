"""A store's folder, on disk or in an object store. A file appears whole or not at all."""

import logging
import os
import re
import secrets
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

from pyarrow import fs

from hedgerow.errors import InputError, StoreError

LOCK = ".lock"
DRAFTS = f".{'[0-9a-f]' * 16}.draft"  # the pattern of unfinished files; Parquet readers skip hidden ones
_LONGEST_PAUSE_SECONDS = 5.0
# Arrow raises a plain OSError for every answer of S3, so only its text tells a passing fault from a lasting one.
_PASSING_FAULT = re.compile(
    r"AWS Error (NETWORK_CONNECTION|REQUEST_TIMEOUT|SLOW_DOWN|THROTTLING|SERVICE_UNAVAILABLE|INTERNAL_FAILURE"
    r"|UNKNOWN \(HTTP status (5\d\d|429|408)\))"
)

Result = TypeVar("Result")
logger = logging.getLogger("hedgerow")


def write_whole(path: str | os.PathLike[str], data: bytes | memoryview) -> None:
    """Write a local file so that a reader, even after a kill or a power cut, finds the old one or the new one."""
    target = Path(path).resolve()  # a link stays a link
    draft = target.with_name(f".{secrets.token_hex(8)}.draft")
    try:
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


class Files:
    def __init__(self, place: str | os.PathLike[str]) -> None:
        self.name = place = os.fspath(place)
        self.is_local = "://" not in place
        self._patience_seconds = 0.0
        self._owner = b""  # while there is a lease, what the lock file must hold
        if self.is_local:
            self.system, self.root = fs.LocalFileSystem(), Path(place).expanduser().resolve().as_posix()
            return
        url = urlsplit(place)
        if url.password:
            raise InputError("give the store's credentials in the environment, not in its address")
        if url.scheme != "s3":
            raise InputError(f"a store is a folder or an s3:// address, not {url.scheme}://")
        self.system, root = self._attempt("open", "", lambda: fs.FileSystem.from_uri(place))
        self.root = root.rstrip("/")

    def sizes(self, folder: str = "") -> dict[str, int | None]:
        """A folder's entries by path, sorted, hidden ones aside. Folders have no size."""
        selector = fs.FileSelector(self._path(folder), allow_not_found=True)
        found = self._attempt("list", folder, lambda: self.system.get_file_info(selector))
        visible = sorted((info.base_name, info.size) for info in found if not info.base_name.startswith("."))
        return {f"{folder}/{name}".lstrip("/"): size for name, size in visible}

    def read(self, path: str) -> bytes | None:
        """None if there is no such file."""
        return self._attempt("read", path, lambda: self._read(path))

    def write(self, path: str, data: bytes | memoryview) -> None:
        def upload() -> None:
            with self.system.open_output_stream(self._path(path), compression=None) as file:
                file.write(data)

        def write() -> None:
            self._check_lease()
            if self.is_local:
                Path(self._path(path)).parent.mkdir(parents=True, exist_ok=True)
                write_whole(self._path(path), data)
                return
            # Arrow commits whatever an interrupted stream holds, and signals interrupt only the main thread.
            with ThreadPoolExecutor(1) as uninterrupted:
                uninterrupted.submit(upload).result()

        self._attempt("write", path, write)

    def delete(self, path: str) -> None:
        def delete() -> None:
            self._check_lease()
            with suppress(FileNotFoundError):  # an earlier attempt may have arrived, though its answer did not
                self.system.delete_file(self._path(path))

        self._attempt("delete", path, delete)

    @contextmanager
    def leased(self, owner: bytes, patience_seconds: float) -> Iterator[None]:
        """Within, files change only while the lock file names this owner, and outages are waited out."""
        self._owner, self._patience_seconds = owner, patience_seconds
        try:
            yield
        finally:
            self._owner, self._patience_seconds = b"", 0.0

    def _read(self, path: str) -> bytes | None:
        try:
            with self.system.open_input_stream(self._path(path), compression=None) as file:
                return file.read()
        except FileNotFoundError:
            return None

    def _check_lease(self) -> None:
        if self._owner and self._read(LOCK) != self._owner:
            raise StoreError(f"another process took over {self.name} while this one was paused or cut off")

    def _path(self, path: str) -> str:
        return f"{self.root}/{path}".rstrip("/")

    def _attempt(self, verb: str, path: str, action: Callable[[], Result]) -> Result:
        """Repeat the action while a fault may pass and patience lasts, and otherwise say what failed."""
        deadline, pause = time.monotonic() + self._patience_seconds, 0.0
        while True:
            try:
                return action()
            except (OSError, ValueError) as error:
                fault = f"cannot {verb} {path or 'the folder'} in the store {self.name}: {error}"
                if not _PASSING_FAULT.search(str(error)) or time.monotonic() >= deadline:
                    self._patience_seconds = 0.0  # so that clearing up does not wait all over again
                    raise StoreError(fault) from error
            if not pause:
                logger.warning("%s; trying again for up to %g minutes", fault, self._patience_seconds / 60)
            pause = min(2 * pause + 0.1, _LONGEST_PAUSE_SECONDS)
            time.sleep(pause)
