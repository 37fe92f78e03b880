"""A folder that Hedgerow shares with its user, who may keep a paper there."""

import logging
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path

from hedgerow import write_whole

_RECORD = ".written"  # a line for each file that we wrote: its name, and the digest of what we put in it


def write_own(folder: Path, files: Mapping[str, bytes]) -> None:
    """Makes these the only files of ours in the folder. One that the user made or edited is left alone, and named."""
    folder.mkdir(parents=True, exist_ok=True)
    wanted = {name: _digest(content) for name, content in files.items()}
    ours, theirs = _own(folder), set()
    for name, digest in wanted.items():
        path = folder / name
        if name not in ours and path.exists() and _digest_of(path) != digest:
            theirs.add(name)
    written = {name: digest for name, digest in wanted.items() if name not in theirs}
    _record(folder, [*ours.items(), *written.items()])  # so that an interruption disowns neither version
    for name in ours.keys() - wanted.keys():
        (folder / name).unlink(missing_ok=True)
    for name in written:
        write_whole(folder / name, files[name])
    _record(folder, list(written.items()))
    for name in sorted(theirs):
        logging.getLogger("hedgerow").warning(
            "%s is not as Hedgerow wrote it, so it was kept; move it away to get the current one", folder / name
        )


def _own(folder: Path) -> dict[str, str]:
    """The files that are still as we wrote them, with their digests. The first release recorded names alone."""
    record = folder / _RECORD
    lines = set(record.read_text("utf-8", errors="replace").splitlines()) if record.exists() else set()
    names = {line.partition(" ")[0] for line in lines}
    found = {path.name: _digest_of(path) for path in folder.iterdir() if path.name in names}
    return {name: digest for name, digest in found.items() if digest and {name, f"{name} {digest}"} & lines}


def _record(folder: Path, entries: list[tuple[str, str]]) -> None:
    write_whole(folder / _RECORD, "".join(f"{name} {digest}\n" for name, digest in entries).encode())


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()[:16]


def _digest_of(path: Path) -> str:
    return _digest(path.read_bytes()) if path.is_file() else ""
