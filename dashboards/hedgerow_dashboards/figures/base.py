"""What all figures share. They are plain dicts: a report holds thousands, and Plotly validates some ten a second."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hedgerow import Array, InputError, ProblemInfo, analysis
from hedgerow_dashboards.style import GRID, INK, MUTED, Style

Spec = dict[str, Any]

CONFIG = {"showSendToCloud": False, "displaylogo": False}
FONT = "system-ui, -apple-system, Segoe UI, Helvetica, Arial, sans-serif"
_ESCAPES = {ord(char): f"&#{ord(char)};" for char in "&<>%$"}


@dataclass(frozen=True)
class Figure:
    name: str  # identifies it within a report, and names its files
    title: str
    data: list[Spec]
    layout: Spec
    wide: bool = False  # takes a row of the page to itself
    legend: Sequence[str] = ()  # the strategies in its legend, which a page shows once for all its figures
    history: list[Spec] = field(default_factory=list)  # traces for a slider; `meta` says in which rounds points show

    def plotly(self) -> Any:
        """A `plotly.graph_objects.Figure`, to restyle or save."""
        from plotly.graph_objects import Figure

        title = {"text": plain(self.title), "x": 0.01, "font": {"size": 15}}
        margin = self.layout["margin"] | {"t": self.layout["margin"]["t"] + 36}
        extras = {"title": title, "margin": margin, "height": self.layout["height"] + 100, "template": "none"}
        return Figure(self.data, self.layout | extras)

    def show(self) -> None:
        self.plotly().show(config=CONFIG)

    _ipython_display_ = show


class Subject(NamedTuple):
    """The one problem and batch size that a figure is about."""

    selection: analysis.Selection
    problem: ProblemInfo
    batch_size: int

    @property
    def name(self) -> str:
        return f"{self.problem.label} q{self.batch_size}"


def subject(source: analysis.Source) -> Subject:
    selection = analysis.select(source)
    return Subject(selection, only_problem(selection), only(selection.batch_sizes, "batch_size"))


def only_problem(selection: analysis.Selection) -> ProblemInfo:
    return selection.results.problems[only(selection.problems, "problem")]


def only(values: Sequence[Any], key: str) -> Any:
    if len(values) != 1:
        raise InputError(f"this figure shows one {key} of {list(values)}; pass analysis.select(results, {key}=…)")
    return values[0]


@lru_cache(maxsize=4096)
def plain(text: str, width: int | None = None) -> str:
    """Text that Plotly reads neither as markup, nor as a template, nor as TeX; in at most two lines of `width`."""
    lines = textwrap.wrap(text, max(width, len(text) * 2 // 3), break_on_hyphens=False) if width else [text]
    return "<br>".join(line.translate(_ESCAPES) for line in [*lines[:1], " ".join(lines[1:])] if line)


def layout(x: Spec, y: Spec, height: int = 300, **more: Any) -> Spec:
    return {
        "xaxis": x,
        "yaxis": y,
        "height": height,
        "margin": {"l": 12, "r": 14, "t": 10, "b": 12},
        "font": {"family": FONT, "size": 12, "color": INK},
        "hovermode": "closest",
        "hoverlabel": {"namelength": -1, "align": "left"},
        "legend": {"tracegroupgap": 0},
        **more,
    }


def axis(title: str, log: bool = False, **more: Any) -> Spec:
    return {
        "title": {"text": plain(title), "font": {"size": 12, "color": MUTED}, "standoff": 8},
        "type": "log" if log else "linear",
        "automargin": True,
        "gridcolor": GRID,
        "zeroline": False,
        "tickfont": {"size": 11, "color": MUTED},
        "exponentformat": "power",
        **({"minorloglabels": "complete"} if log else {}),
        **more,
    }


def row_axis(labels: Sequence[str]) -> Spec:
    """Rows 0, 1, … from the top. They are numbered, since Plotly would take a label such as 2020 for a value."""
    ticks = {"tickvals": list(range(len(labels))), "ticktext": [plain(label, 22) for label in labels]}
    extent = {"range": [len(labels) - 0.5, -0.5], "fixedrange": True}
    return axis("", showgrid=False, tickfont={"size": 11}, ticklabelstandoff=6, **ticks, **extent)


def rows_height(labels: Sequence[str]) -> int:
    return 72 + len(labels) * (32 if len(labels) < 8 or any(len(label) > 22 for label in labels) else 22)


def legend_below() -> Spec:
    """A horizontal legend under the axis title."""
    return {"orientation": "h", "x": 0, "xref": "container", "y": 0, "yref": "container", "traceorder": "normal"}


def series(label: str, style: Style, **more: Any) -> Spec:
    """A strategy's line and markers."""
    return {
        "type": "scatter",
        "name": plain(label),
        "legendgroup": label,
        "line": {"color": style.color, "dash": style.dash, "width": 1.8},
        "marker": {"color": style.color, "symbol": style.symbol, "size": 7},
        **more,
    }


def band(label: str, style: Style, x: Array, y: Array, rivals: int) -> Spec:
    """A closed outline, the fainter the more of them overlap."""
    fill = {"fill": "toself", "fillcolor": style.faded(min(0.16, 0.55 / rivals)), "mode": "none"}
    return {"type": "scatter", "x": x, "y": y, "legendgroup": label, "showlegend": False, "hoverinfo": "skip", **fill}


def groups(frame: pd.DataFrame, key: str = "strategy") -> Iterator[tuple[Any, dict[str, Any]]]:
    """Each value of a column, with its rows as arrays by name: many times quicker than `groupby` on small frames."""
    columns = {name: column.to_numpy() for name, column in frame.items()}
    codes, values = pd.factorize(frame[key])
    for code, value in enumerate(values):
        rows = np.flatnonzero(codes == code)
        yield value, {name: column[rows] for name, column in columns.items()}


def log_floor(values: Array) -> float:
    """Where a logarithmic axis shows regrets of zero and below: a decade under the least that it can show."""
    positive = values[values > 0]
    return max(positive.min() / 10, 1e-13) if len(positive) else 1e-13
