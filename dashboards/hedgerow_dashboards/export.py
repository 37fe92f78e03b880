"""Tables and figures as files."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any
from uuid import uuid4

from hedgerow import InputError
from hedgerow_dashboards.figures import Figure
from hedgerow_dashboards.tables import Table

FORMATS = ("pdf", "svg", "png")
_WRITTEN = ".written"


def write_tables(tables: Mapping[str, Table], folder: Path) -> None:
    """Also removes the tables of an earlier report that this one lacks, and only those."""
    texts = {
        f"{stem}.{suffix}": text
        for stem, table in zip(file_stems(tables), tables.values())
        for suffix, text in table.files.items()
    }
    folder.mkdir(parents=True, exist_ok=True)
    earlier = (folder / _WRITTEN).read_text("utf-8").split() if (folder / _WRITTEN).exists() else []
    for path in list(folder.iterdir()):
        if path.name in earlier and path.name not in texts:
            path.unlink(missing_ok=True)
    for name, text in (texts | {_WRITTEN: "\n".join(texts)}).items():
        replace(folder / name, text)


def replace(path: Path, text: str) -> None:
    """A reader sees the old file or the new one, never a part."""
    draft = path.with_name(f".{uuid4().hex}.tmp")
    try:
        draft.write_text(text, "utf-8", errors="replace", newline="\n")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def file_stems(names: Iterable[str]) -> list[str]:
    """Distinct names of letters, digits and dashes, so that no label is ever a path."""
    stems: dict[str, None] = {}
    for name in names:
        stem = unique = re.sub("[^a-z0-9]+", "-", name.lower())[:120].strip("-")
        copies = 1
        while unique in stems:
            copies += 1
            unique = f"{stem}-{copies}"
        stems[unique] = None
    return list(stems)


def check_formats(formats: Sequence[str]) -> None:
    """Fails before any work if figures cannot be drawn in these."""
    if unknown := [each for each in formats if each not in FORMATS]:
        raise InputError(f"figures come as {', '.join(FORMATS)}, not as {unknown[0]!r}")
    if formats and not _browser().find_browser(skip_local=False):
        raise InputError("exporting figures needs Chrome or Chromium; install one, or set BROWSER_PATH to it")


def write_figures(figures: Mapping[str, Figure], folder: Path, formats: Sequence[str]) -> None:
    browser = _browser()
    import kaleido

    folder.mkdir(parents=True, exist_ok=True)
    jobs = [
        {
            "fig": drawing,
            "path": folder / f"{stem}.{each}",
            "opts": {"format": each, "width": 960 if figure.wide else 680, "scale": 3 if each == "png" else 1},
        }
        for stem, figure in zip(file_stems(figures), figures.values())
        for drawing in [figure.plotly().to_dict()]
        for each in formats
    ]
    if jobs:
        # Kaleido would fetch MathJax from a CDN.
        kaleido.write_fig_from_object_sync(jobs, kopts={"mathjax": False, "browser_cls": browser}, cancel_on_error=True)


def _browser() -> Any:
    """Kaleido's Chromium, told not to call home."""
    try:
        import kaleido  # noqa: F401
        from choreographer.browsers import Chromium
    except ImportError as error:
        raise InputError("exporting figures needs the export extra: pip install 'hedgerow[export]'") from error

    class OfflineChromium(Chromium):
        def get_cli(self) -> list[str]:
            return [*super().get_cli(), "--disable-background-networking", "--disable-quic"]

    return OfflineChromium
