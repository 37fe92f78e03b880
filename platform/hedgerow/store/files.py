"""A store's folder, on disk or in an object store. A file appears whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from pyarrow import fs

from hedgerow.errors import InputError, StoreError


class Files:
    def __init__(self, place: str | os.PathLike[str]) -> None:
        place = os.fspath(place)
        self.is_local = "://" not in place
        if self.is_local:
            self.name = place
            self.system, self.root = fs.LocalFileSystem(), Path(place).expanduser().resolve().as_posix()
            return
        url = urlsplit(place)
        if url.password:
            raise InputError("give the store's credentials in the environment, not in its address")
        if url.scheme != "s3":
            raise InputError(f"a store is a folder or an s3:// address, not {url.scheme}://")
        self.name = place
        with self._naming("open", ""):
            self.system, root = fs.FileSystem.from_uri(place)
        self.root = root.rstrip("/")

    def sizes(self, folder: str = "") -> dict[str, int | None]:
        """A folder's entries by path, sorted, hidden ones aside. Folders have no size."""
        with self._naming("list", folder):
            found = self.system.get_file_info(fs.FileSelector(self._path(folder), allow_not_found=True))
        visible = sorted((info.base_name, info.size) for info in found if not info.base_name.startswith("."))
        return {f"{folder}/{name}".lstrip("/"): size for name, size in visible}

    def read(self, path: str) -> bytes | None:
        """None if there is no such file."""
        with self._naming("read", path):
            try:
                with self.system.open_input_stream(self._path(path), compression=None) as file:
                    return file.read()
            except FileNotFoundError:
                return None

    def write(self, path: str, data: bytes | memoryview) -> None:
        with self._naming("write", path):
            if not self.is_local:
                with self.system.open_output_stream(self._path(path), compression=None) as file:
                    file.write(data)
                return
            target = Path(self._path(path))
            target.parent.mkdir(parents=True, exist_ok=True)
            draft = target.with_name(f".{secrets.token_hex(8)}.draft")  # Parquet readers skip hidden files
            try:
                with draft.open("wb") as file:
                    file.write(data)
                    file.flush()
                    os.fsync(file.fileno())
                draft.replace(target)
            finally:
                draft.unlink(missing_ok=True)

    def delete(self, path: str) -> None:
        with self._naming("delete", path):
            self.system.delete_file(self._path(path))

    def _path(self, path: str) -> str:
        return f"{self.root}/{path}".rstrip("/")

    @contextmanager
    def _naming(self, action: str, path: str) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError) as error:
            raise StoreError(f"cannot {action} {path or 'the folder'} in the store {self.name}: {error}") from error
