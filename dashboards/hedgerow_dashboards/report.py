"""One HTML file that needs no network, and beside it the tables and figures for a paper."""

import base64
import html
import json
import zlib
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from hedgerow import InputError, Results, analysis, write_whole
from hedgerow_dashboards import export
from hedgerow_dashboards.figures import Figure
from hedgerow_dashboards.page import Page, View, describe
from hedgerow_dashboards.shell import POLICY, STATIC, masthead, plotly_script
from hedgerow_dashboards.tables import Table
from hedgerow_dashboards.text import WIDTHS, listed
from hedgerow_dashboards.views import REPORTED

_TITLE_END = " · Hedgerow</title>"


def write_report(
    results: Results,
    out: Path,
    figures: Sequence[str] = (),
    baseline: str | None = None,
    width: str = "text",
    against: str | None = None,
    average: str | None = None,
) -> Path:
    """Writes report.html and tables/ into `out`, and figures/ in any of pdf, svg and png. Returns the report's path.

    `baseline` is the strategy that the others are first compared with; by default the study's, or its first strategy.
    Figures and LaTeX tables fit `width`. Exported curves are drawn `against` that x axis, with that `average`.
    """
    out, selection = Path(out), analysis.select(results)
    if baseline is not None:
        analysis.select(selection, strategy=baseline)
    if width not in WIDTHS:
        raise InputError(f"the width is {', '.join(WIDTHS)}, not {width!r}")
    export.check_formats(figures)
    index: list[dict[str, Any]] = []
    packed: list[str] = []
    tables: dict[str, Table] = {}
    drawn: dict[str, Figure] = {}
    choices = {key: value for key, value in {"x": against, "average": average}.items() if value}
    for view in REPORTED:
        for page in view.pages(selection, baseline or results.study.baseline) if view.applies(selection) else ():
            index.append({"view": view.key, "controls": describe(page.controls)})
            packed.append(base64.b64encode(zlib.compress(page.json().encode())).decode())
            for block in [] if page.variant else _with_choices(view, page, choices).blocks:
                if isinstance(block, Table):
                    tables[block.name] = block
                elif figures and isinstance(block, Figure):
                    drawn[block.name] = block
    _check_choices(choices, index)
    report = out / "report.html"
    try:
        if report.exists() and _TITLE_END.encode() not in report.read_bytes():
            raise InputError(f"Hedgerow did not write {report}, and will not replace it; choose another --out")
        export.write_tables(tables, out / "tables", width)
        write_whole(report, _document(selection, index, packed).encode(errors="replace"))
        if figures:
            export.write_figures(drawn.values(), out / "figures", figures, width, _token(results))
        elif (out / "figures").exists():
            export.remove_outdated_figures(out / "figures", _token(results))
    except OSError as error:
        raise InputError(f"cannot write the report to {out}: {error}") from error
    return report


def _with_choices(view: View, page: Page, choices: dict[str, str]) -> Page:
    """The page with those of its controls changed that have one of these choices."""
    settings = {control.key: control.value for control in page.controls}
    if settings.keys().isdisjoint(choices):
        return page
    return view.page(page.selection, settings | choices, page.baseline, live=False)


def _check_choices(choices: dict[str, str], index: list[dict[str, Any]]) -> None:
    controls = [control for page in index for control in page["controls"]]
    for key, value in choices.items():
        offered = dict(option for control in controls if control["key"] == key for option in control["options"])
        if offered and value not in offered:
            raise InputError(f"these curves can be drawn with {listed(list(offered))}, but not with {value!r}")


def _token(results: Results) -> str:
    """It changes with the study, and with any run."""
    return sha256((results.study.model_dump_json() + results.runs.to_csv()).encode()).hexdigest()


def _document(selection: analysis.Selection, index: list[dict[str, Any]], packed: list[str]) -> str:
    """Pages stay compressed until they are opened, so a large report is usable at once."""
    contents = json.dumps({"masthead": masthead(selection, REPORTED), "pages": index}).replace("<", "\\u003c")
    pages = "\n".join(
        f'<script type="text/plain" id="page-{place}">{page}</script>' for place, page in enumerate(packed)
    )
    style, script, driver = ((STATIC / name).read_text("utf-8") for name in ("page.css", "page.js", "report.js"))
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; {POLICY}">
<link rel="icon" href="data:,">
<title>{html.escape(selection.results.study.name)}{_TITLE_END}
<style>{style}</style>
</head>
<body>
<header id="masthead"></header>
<main id="page"><noscript>This report needs JavaScript. The folder tables/ beside it does not.</noscript></main>
<script type="application/json" id="contents">{contents}</script>
{pages}
<script>{plotly_script().read_text("utf-8")}</script>
<script>{script}</script>
<script>{driver}</script>
</body>
</html>
"""
