"""What the report and the dashboard put around their pages."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from hedgerow import analysis
from hedgerow_dashboards.page import View
from hedgerow_dashboards.text import counted

STATIC = Path(__file__).parent / "static"

# With this policy the browser itself refuses any outside request. Plotly's 3-D plots compile code, hence eval.
POLICY = "script-src 'self' 'unsafe-inline' 'unsafe-eval'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:"


def plotly_script() -> Path:
    """The plotly.js that ships with plotly.py, found without the cost of importing that."""
    spec = find_spec("plotly")
    assert spec and spec.origin
    return Path(spec.origin).parent / "package_data" / "plotly.min.js"


def masthead(selection: analysis.Selection, views: Sequence[View]) -> dict[str, Any]:
    study = selection.results.study
    sizes = f"batch size{'s' * (len(study.batch_sizes) > 1)} {', '.join(map(str, study.batch_sizes))}"
    facts = [counted(len(study.problems), "problem"), counted(len(study.strategies), "strategy"), sizes]
    return {
        "name": study.name,
        "description": study.description,
        "facts": " · ".join([*facts, counted(len(study.seeds), "seed")]),
        "tabs": [[view.key, view.title] for view in views if view.applies(selection)],
    }
