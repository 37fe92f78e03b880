"""One HTML file that needs no network, and beside it the tables and figures for a paper."""

import base64
import html
import json
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hedgerow import InputError, Results, analysis
from hedgerow_dashboards import export
from hedgerow_dashboards.figures import Figure
from hedgerow_dashboards.page import describe
from hedgerow_dashboards.shell import POLICY, STATIC, masthead, plotly_script
from hedgerow_dashboards.tables import Table
from hedgerow_dashboards.views import REPORTED


def write_report(results: Results, out: Path, figures: Sequence[str] = (), baseline: str | None = None) -> Path:
    """Writes report.html and tables/ into `out`, and figures/ in any of pdf, svg and png. Returns the report's path.

    `baseline` is the strategy that the others are first compared with; by default the study's, or its first strategy.
    """
    out, selection = Path(out), analysis.select(results)
    if baseline is not None:
        analysis.select(selection, strategy=baseline)
    export.check_formats(figures)
    index: list[dict[str, Any]] = []
    packed: list[str] = []
    tables: dict[str, Table] = {}
    drawn: dict[str, Figure] = {}
    for view in REPORTED:
        for page in view.pages(selection, baseline or results.study.baseline) if view.applies(selection) else ():
            index.append({"view": view.key, "controls": describe(page.controls)})
            packed.append(base64.b64encode(zlib.compress(page.json().encode())).decode())
            for block in [] if page.variant else page.blocks:
                if isinstance(block, Table):
                    tables[block.name] = block
                elif figures and isinstance(block, Figure):
                    drawn[block.name] = block
    report = out / "report.html"
    try:
        export.write_tables(tables, out / "tables")
        export.replace(report, _document(selection, index, packed))
        if figures:
            export.write_figures(drawn, out / "figures", figures)
    except OSError as error:
        raise InputError(f"cannot write the report to {out}: {error}") from error
    return report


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
<title>{html.escape(selection.results.study.name)} · Hedgerow</title>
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
