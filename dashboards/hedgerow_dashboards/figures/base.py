"""What all figures share. They are plain dicts: a report holds thousands, and Plotly validates some ten a second."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from math import ceil, floor
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from hedgerow import Array, InputError, ProblemInfo, analysis
from hedgerow_dashboards.style import GRID, INK, MUTED, Style
from hedgerow_dashboards.text import batching_tag, wrap

Spec = dict[str, Any]
T = TypeVar("T")

CONFIG = {"showSendToCloud": False, "displaylogo": False}
FONT = "system-ui, -apple-system, Segoe UI, Helvetica, Arial, sans-serif"
_MOST_LINES = 4
_ROW_CHARACTERS = 20  # in a line of a row's name, which leaves the plot half of a phone's screen
_ESCAPES = {ord(char): f"&#{ord(char)};" for char in "&<>%$"}


@dataclass(frozen=True)
class Figure:
    name: str  # identifies it within a report, and names its files
    title: str
    data: list[Spec]
    layout: Spec
    wide: bool = False  # takes a row of the page to itself
    legend: Sequence[str] = ()  # the strategies in its legend, which a page shows once for all its figures
    group: str = ""  # the multi-panel figure of which it is a panel, in print
    least_width: int = 84  # of its plot, in pixels, at which it is still legible in print
    table: str = ""  # the name of a table with a row for each point; a point's `customdata` begins like its row
    history: list[Spec] = field(default_factory=list)  # traces for a slider; `meta` says in which rounds points show

    def plotly(self) -> Any:
        """A `plotly.graph_objects.Figure`, to restyle or save."""
        from plotly.graph_objects import Figure

        title = {"text": plain(self.title), "x": 0.01, "font": {"size": 15}}
        margin = self.layout["margin"] | {"t": self.layout["margin"]["t"] + 36}
        height = max(self.layout["height"], 20 * len(self.legend)) + 100  # or the legend would be cut short
        extras = {"title": title, "margin": margin, "height": height, "template": "none"}
        return Figure(self.data, self.layout | extras)

    def show(self) -> None:
        self.plotly().show(config=CONFIG)

    _ipython_display_ = show


class Subject(NamedTuple):
    """The one problem, batch size and schedule that a figure is about."""

    selection: analysis.Selection
    problem: ProblemInfo
    batch_size: int
    schedule: str

    @property
    def name(self) -> str:
        return f"{self.problem.label} {self.tag}"

    @property
    def tag(self) -> str:
        return batching_tag(self.batch_size, self.schedule)


def per_selection(work: Callable[[analysis.Selection], T]) -> Callable[[analysis.Selection], T]:
    """Remembers what several pages of a report have in common."""
    kept: WeakKeyDictionary[analysis.Selection, T] = WeakKeyDictionary()
    return lambda selection: kept[selection] if selection in kept else kept.setdefault(selection, work(selection))


def subject(source: analysis.Source) -> Subject:
    selection = analysis.select(source)
    return Subject(selection, only_problem(selection), *only_batching(selection))


def only_batching(selection: analysis.Selection) -> tuple[int, str]:
    return only(selection.batch_sizes, "batch_size"), only(selection.schedules, "schedule")


def only_problem(selection: analysis.Selection) -> ProblemInfo:
    return selection.results.problems[only(selection.problems, "problem")]


def only(values: Sequence[Any], key: str) -> Any:
    if len(values) != 1:
        raise InputError(f"this figure shows one {key} of {list(values)}; pass analysis.select(results, {key}=…)")
    return values[0]


@lru_cache(maxsize=4096)
def plain(text: str, width: int | None = None) -> str:
    """Text that Plotly reads neither as markup, nor as a template, nor as TeX; in a few lines of `width`, if given."""
    lines = wrap(text, width) if width else [text]
    if len(lines) > _MOST_LINES:  # labels that are alike tend to differ at their ends
        lines = [*lines[: _MOST_LINES - 2], f"… {lines[-2]}", lines[-1]]
    return "<br>".join(line.translate(_ESCAPES) for line in lines)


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


def axis(title: str, **more: Any) -> Spec:
    return {
        "title": {"text": plain(title), "font": {"size": 12, "color": MUTED}, "standoff": 8},
        "type": "linear",
        "automargin": True,
        "gridcolor": GRID,
        "zeroline": False,
        "ticks": "",
        "ticklabelstandoff": 3,
        "tickfont": {"size": 11, "color": MUTED},
        "exponentformat": "power",
        **more,
    }


def scaled_axis(title: str, values: Array, log: bool) -> tuple[Spec, float]:
    """An axis for these values, and the floor to raise them to.

    On a logarithmic axis, values of zero and below get a tick of their own, under all the others. The ticks are ours
    because Plotly's collide when the range is about a decade.
    """
    if not log:
        return axis(title), -np.inf
    positive = values[values > 0]
    low, high = np.log10([positive.min(), positive.max()]).tolist() if len(positive) else (0.0, 0.0)
    if high - low < 0.6 and not (values <= 0).any():
        return axis(title), -np.inf
    step = max(1, ceil((high - low) / 5))
    powers = range(floor(low / step) * step, ceil(high) + 1, step)
    ticks = {
        digit * 10.0**power: f"{digit * 10.0**power:g}" if abs(power) < 4 else _power(digit, power)
        for power in (powers if len(positive) else ())
        for digit in ((1,) if high - low > 2.2 else (1, 3) if high - low > 1.2 else (1, 2, 5))
    }
    gap = max((high - low) / 5, 0.3)
    bottom = 10 ** (low - gap)
    if (values <= 0).any():
        ticks = {bottom: "≤ 0"} | {value: text for value, text in ticks.items() if value > 10 ** (low - gap / 3)}
    return axis(title, type="log", tickvals=list(ticks), ticktext=list(ticks.values())), bottom


def _power(digit: int, power: int) -> str:
    return f"{f'{digit}×' if digit > 1 else ''}10<sup>{power}</sup>".replace("-", "−")


def row_axis(labels: Sequence[str]) -> Spec:
    """Rows 0, 1, … from the top. They are numbered, since Plotly would take a label such as 2020 for a value."""
    ticks = {"tickvals": list(range(len(labels))), "ticktext": [plain(label, _ROW_CHARACTERS) for label in labels]}
    extent = {"range": [len(labels) - 0.5, -0.5], "fixedrange": True, "ticklabeloverflow": "allow"}
    return axis("", showgrid=False, tickfont={"size": 11}, ticklabelstandoff=6, **ticks, **extent)


def row_lines(names: Sequence[str]) -> float:
    """The height of a row, in lines, at which no name meets its neighbour or reaches far past an end."""
    lines = [1, *(1 + name.count("<br>") for name in names), 1]
    return max((above + below) / 2 for above, below in pairwise(lines))


def rows_height(labels: Sequence[str]) -> int:
    lines = row_lines([plain(label, _ROW_CHARACTERS) for label in labels])
    return 72 + len(labels) * max(32 if len(labels) < 8 else 22, round(15 * lines) + 2)


def legend_below() -> Spec:
    """A horizontal legend under the axis title."""
    return {"orientation": "h", "x": 0, "xref": "container", "y": 0, "yref": "container", "traceorder": "normal"}


def series(label: str, style: Style, size: float = 7, **more: Any) -> Spec:
    """A strategy's line and markers. Plotly draws triangles smaller than other symbols."""
    size *= 1.3 if style.symbol.startswith("triangle") else 1
    return {
        "type": "scatter",
        "name": plain(label),
        "legendgroup": label,
        "line": {"color": style.color, "dash": style.dash, "width": 1.8},
        "marker": {"color": style.color, "symbol": style.symbol, "size": size},
        **more,
    }


def band(label: str, style: Style, x: Array, y: Array, rivals: int) -> Spec:
    """A closed outline, the fainter the more of them overlap."""
    fill = {"fill": "toself", "fillcolor": style.faded(min(0.16, 0.55 / rivals)), "mode": "none"}
    return {"type": "scatter", "x": x, "y": y, "legendgroup": label, "showlegend": False, "hoverinfo": "skip", **fill}


def groups(
    frame: pd.DataFrame, key: str = "strategy", columns: Sequence[str] = ()
) -> Iterator[tuple[Any, dict[str, Any]]]:
    """Each value of a column, with its rows as arrays by name: many times quicker than `groupby` on small frames."""
    arrays = {name: frame[name].to_numpy() for name in columns or frame}
    codes, values = pd.factorize(frame[key])
    for code, value in enumerate(values):
        rows = np.flatnonzero(codes == code)
        yield value, {name: column[rows] for name, column in arrays.items()}


def with_arrow(title: str) -> str:
    """An objective's title where room is short."""
    return title.replace(", minimised", " ↓").replace(", maximised", " ↑")


def with_seeds(label: str, seeds: int, selection: analysis.Selection) -> str:
    """A label that owns up to missing runs, even in a figure that has left its page."""
    return label if seeds == len(selection.seeds) else f"{label} ({seeds} of {len(selection.seeds)} seeds)"
