"""Tables and figures as files."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hedgerow import InputError
from hedgerow_dashboards.figures import Figure, panels
from hedgerow_dashboards.folder import write_own
from hedgerow_dashboards.tables import Table
from hedgerow_dashboards.text import slug

FORMATS = ("pdf", "svg", "png")
_PDF_MARGINS = 19.2  # twice a tenth of an inch, in pixels
_DRAWN_FROM = ".drawn-from"  # says which results the figures beside it show


def write_tables(tables: Mapping[str, Table], folder: Path, width: str = "text") -> None:
    texts = {
        f"{stem}.{suffix}": text
        for stem, table in zip(file_stems(tables), tables.values())
        for suffix, text in (table.files if width == "text" else table.files | {"tex": table.latex(width)}).items()
    }
    write_own(folder, {name: text.encode(errors="replace") for name, text in texts.items()})


def file_stems(names: Iterable[str]) -> list[str]:
    """A distinct one for each name."""
    stems: dict[str, None] = {}
    for name in names:
        stem = unique = slug(name)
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


def write_figures(
    figures: Iterable[Figure], folder: Path, formats: Sequence[str], width: str = "text", drawn_from: str = ""
) -> None:
    """Those of a group become the panels of one figure. `drawn_from` is a token of the results that they show."""
    browser = _browser()
    import kaleido

    groups: dict[str, list[Figure]] = {}
    for figure in figures:
        groups.setdefault(figure.group or figure.name, []).append(figure)
    sheets = [sheet for group in groups.values() for sheet in panels(group, width)]
    with TemporaryDirectory() as scratch:
        jobs = [
            {
                "fig": _padded(drawing) if each == "pdf" else drawing,
                "path": Path(scratch, f"{stem}.{each}"),
                "opts": {"format": each, "scale": 4 if each == "png" else 1},
            }
            for stem, sheet in zip(file_stems(sheet.name for sheet in sheets), sheets)
            for drawing in [sheet.plotly().to_dict()]
            for each in formats
        ]
        if jobs:
            options = {"mathjax": False, "browser_cls": browser}  # Kaleido would fetch MathJax from a CDN
            kaleido.write_fig_from_object_sync(jobs, kopts=options, cancel_on_error=True)
        files = {path.name: path.read_bytes() for path in Path(scratch).iterdir()}
    write_own(folder, files | {_DRAWN_FROM: drawn_from.encode()})


def _padded(drawing: dict[str, Any]) -> dict[str, Any]:
    """Kaleido prints within margins on a page of the figure's size. It shrinks the width to fit, but cuts the foot."""
    layout = drawing["layout"]
    foot = max(0, ceil(_PDF_MARGINS * (1 - layout["height"] / layout["width"]) + 2))
    return drawing | {"layout": layout | {"height": layout["height"] + foot, "margin": layout["margin"] | {"b": foot}}}


def remove_outdated_figures(folder: Path, drawn_from: str) -> None:
    """If they show other results than these."""
    if (folder / _DRAWN_FROM).exists() and (folder / _DRAWN_FROM).read_bytes() != drawn_from.encode():
        write_own(folder, {})
        logging.getLogger("hedgerow").warning("The figures in %s were outdated; report --figures draws them", folder)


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
