"""Figures as the panels of one figure for print, under one legend. Lengths are in pixels, 96 to the inch.

Everything is placed here: Plotly makes room for text only at a figure's edges, and cuts a long legend short.
"""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor, log10
from typing import Any

import numpy as np

from hedgerow import InputError
from hedgerow_dashboards.figures.base import Figure, Spec, plain, row_lines, with_arrow
from hedgerow_dashboards.style import INK
from hedgerow_dashboards.text import WIDTHS

_FONT = "Helvetica, Arial, Liberation Sans, sans-serif"
_TYPE, _SMALL_TYPE = 11.2, 10  # about 8 and 7 points, within a PDF's margins
_CHARACTER, _SMALL_CHARACTER = 6.4, 5.9  # generous mean widths
_LINE = 15
_TALLEST = 670  # which leaves a page room for the caption
# Far enough off, and to one side, that no axis title is cut.
_CAMERA = {"eye": {"x": 1.85, "y": 1.6, "z": 0.85}, "center": {"x": 0.04, "y": -0.05, "z": -0.2}}
_SAMPLE = 26  # the width of a legend's line


class Sheet(Figure):
    """A figure whose size and title are final."""

    def plotly(self) -> Any:
        from plotly.graph_objects import Figure

        return Figure(self.data, self.layout)


def panels(figures: Sequence[Figure], width: str = "text") -> list[Sheet]:
    """One figure of them all, or as many as it takes for each to fit a page. `width` is column, text or page."""
    if width not in WIDTHS:
        raise InputError(f"a figure's width is {', '.join(WIDTHS)}, not {width!r}")
    pixels = floor(WIDTHS[width] * 96 / 72.27)
    room = _TALLEST - _legend(figures, pixels)[2] - _LINE
    grid = _Grid.of(figures, pixels, room)
    rows = ceil(len(figures) / grid.columns)
    each = grid.columns * ceil(rows / ceil(rows / max(1, room // grid.row_height)))
    return [_sheet(figures[start : start + each], grid) for start in range(0, len(figures), each)]


@dataclass(frozen=True)
class _Grid:
    """The size of each panel's plot, and the room on each side of it."""

    width: int
    columns: int
    shared_x: str  # an axis title that all panels have is written once
    shared_y: str
    shared_rows: bool  # and so are the names of their rows
    indent: float  # of the first column
    left: float
    right: float
    top: float
    bottom: float
    plot_width: float
    plot_height: float

    @property
    def row_height(self) -> float:
        return self.top + self.plot_height + self.bottom

    @classmethod
    def of(cls, figures: Sequence[Figure], width: int, height: float) -> "_Grid":
        xs, ys = ([figure.layout[name] for figure in figures] for name in ("xaxis", "yaxis"))
        on_top, in_rows = xs[0].get("side") == "top", _in_rows(ys[0])
        shared_x, shared_y = "" if on_top else _shared(list(map(_title, xs))), _shared(list(map(_title, ys)))
        shared_rows = in_rows and all(y["ticktext"] == ys[0]["ticktext"] for y in ys)
        ticks = max(map(_tick_width, figures)) + _LINE * any(_title(y) and not shared_y for y in ys)
        indent, left = (ticks, 4) if shared_rows else (2 * _LINE * bool(shared_y) * 0.6, ticks)
        right = max(0.85 * figure.layout["margin"]["r"] for figure in figures)
        columns = _columns(len(figures), (width - indent) / (left + figures[0].least_width + right))
        plot_width = (width - indent) / columns - left - right
        title_lines = max(_lines(_wrapped(figure.title, plot_width + right)) for figure in figures)
        x_room = max(_tick_height(x, plot_width) + _LINE * bool(_title(x) and not shared_x) for x in xs)
        top, bottom = _LINE * title_lines + 4 + (x_room + 6) * on_top, 4 + x_room * (not on_top)
        rows = ceil(len(figures) / columns)
        if in_rows:
            plot_height = max(abs(np.diff(y["range"])[0]) * (2 + 13 * row_lines(y["ticktext"])) for y in ys)
            bottom += 4 * on_top * (_lines(*(name for y in ys for name in y["ticktext"][-1:])) - 1)
        elif "scene" in figures[0].layout:
            plot_height = min(0.85 * plot_width, 320)
        else:  # no lower than the title of the y axis is long, if the page allows
            wanted = max(0.45 * plot_width, _CHARACTER * _longest(*map(_title, ys)) / (rows if shared_y else 1) - 40)
            plot_height = np.clip(min(wanted, floor(height / rows - top - bottom)), 90, 190)
        return cls(
            width, columns, shared_x, shared_y, shared_rows, indent, left, right, top, bottom, plot_width, plot_height
        )


def _columns(count: int, most: float) -> int:
    """As many as fit, or somewhat fewer if that leaves fewer gaps in the last row."""
    most = min(count, max(1, floor(most)))
    choices = [columns for columns in range(most, ceil(most / 2) - 1, -1) if count / columns <= 4]
    return min(choices, key=lambda columns: -count % columns, default=most)


def _sheet(figures: Sequence[Figure], grid: _Grid) -> Sheet:
    data, notes, legend_height = _legend(figures, grid.width)
    below = legend_height + grid.row_height * ceil(len(figures) / grid.columns)
    width, height = grid.width, ceil(below + _LINE * bool(grid.shared_x))
    data.append({"type": "scatter", "x": [0], "y": [0], "mode": "none"})  # Plotly drops axes that have no trace
    hidden = {"visible": False, "domain": [0, 1]}
    layout: Spec = {
        "width": width,
        "height": height,
        "margin": dict.fromkeys("lrtb", 0),
        "template": "none",
        "font": {"family": _FONT, "size": _TYPE, "color": INK},
        "showlegend": False,
        "plot_bgcolor": "rgba(0,0,0,0)",
        "xaxis": hidden | {"range": [0, width]},
        "yaxis": hidden | {"range": [height, 0]},  # these count pixels
        **{name: value for name, value in figures[0].layout.items() if name in ("barmode", "bargap")},
    }
    for place, figure in enumerate(figures):
        row, column = divmod(place, grid.columns)
        left = grid.indent + column * (grid.left + grid.plot_width + grid.right) + grid.left
        top = legend_height + row * grid.row_height
        title = _wrapped(figure.title, grid.plot_width + grid.right)
        notes.append(_text(f"<b>{title}</b>", left + grid.plot_width / 2, top + 1, yanchor="top"))
        across = [left / width, (left + grid.plot_width) / width]
        down = [1 - (top + grid.top + grid.plot_height) / height, 1 - (top + grid.top) / height]
        traces, axes, own_notes = _panel(figure, place + 2, across, down, grid, column == 0)
        data, layout, notes = data + traces, layout | axes, notes + own_notes
    if grid.shared_x:
        notes.append(_text(grid.shared_x, (grid.indent + grid.left + width - grid.right) / 2, below + 4))
    if grid.shared_y:
        notes.append(_text(grid.shared_y, _LINE / 2, (legend_height + below) / 2, textangle=-90))
    first = figures[0]
    return Sheet(first.group or first.name, first.title, data, layout | {"annotations": notes})


def _panel(
    figure: Figure, n: int, across: list[float], down: list[float], grid: _Grid, leftmost: bool
) -> tuple[list[Spec], Spec, list[Spec]]:
    """A figure's traces, axes and annotations, moved to the n-th axes."""
    x, y = f"x{n}", f"y{n}"
    small = {"size": _SMALL_TYPE, "color": INK}
    notes = [
        note
        | {"xref": f"{x} domain" if "xref" in note else x, "yref": f"{y} domain" if "yref" in note else y}
        | {"font": small}
        for note in figure.layout.get("annotations", [])
    ]
    if scene := figure.layout.get("scene"):
        tiny = small | {"size": 9}
        fonts = {
            name: scene[name] | {"tickfont": tiny, "nticks": 4, "title": {"text": _title(scene[name]), "font": tiny}}
            for name in ("xaxis", "yaxis", "zaxis")
        }
        corner = {"xref": "paper", "yref": "paper", "x": across[1], "y": down[1], "xanchor": "right", "yanchor": "top"}
        placed = {f"scene{n}": scene | fonts | {"camera": _CAMERA, "domain": {"x": across, "y": down}}}
        return (
            [_finer(trace) | {"scene": f"scene{n}"} for trace in figure.data],
            placed,
            [note | corner for note in notes],
        )

    def restyled(axis: Spec, shared: str, length: float) -> Spec:
        title = {"text": "" if shared else _title(axis), "font": small, "standoff": 3}
        look = {"automargin": False, "tickfont": small, "ticklabelstandoff": 2, "nticks": max(4, round(length / 30))}
        return axis | look | {"title": title}

    x_axis = restyled(figure.layout["xaxis"], grid.shared_x, 0.7 * grid.plot_width) | {"domain": across, "anchor": y}
    y_axis = restyled(figure.layout["yaxis"], grid.shared_y, grid.plot_height) | {"domain": down, "anchor": x}
    x_axis["tickangle"] = -90 if _crowded(x_axis, grid.plot_width) else 0
    if grid.shared_rows and not leftmost:
        y_axis["showticklabels"] = False
    traces = [_finer(trace) | {"xaxis": x, "yaxis": y} for trace in figure.data]
    return traces, {f"xaxis{n}": x_axis, f"yaxis{n}": y_axis}, notes


def _finer(trace: Spec) -> Spec:
    """With the thinner lines and the smaller markers and type that suit a small panel."""
    for part, measure in (("line", "width"), ("marker", "size")):
        if measure in trace.get(part, ()):
            trace = trace | {part: trace[part] | {measure: 0.7 * trace[part][measure]}}
    return trace | ({"textfont": trace["textfont"] | {"size": _SMALL_TYPE}} if "textfont" in trace else {})


def _legend(figures: Sequence[Figure], width: int) -> tuple[list[Spec], list[Spec], float]:
    """Its samples, its words and its height."""
    entries: dict[str, tuple[str, Spec]] = {}
    for trace in (trace for figure in figures if figure.layout.get("showlegend", True) for trace in figure.data):
        if "name" in trace and trace.get("showlegend", True):
            name = html.unescape(trace["name"])
            label = trace.get("legendgroup", name)
            alike = entries.setdefault(label, (name, trace))[0] == name  # a name says how many seeds are missing
            entries[label] = name if alike else f"{label} (seeds missing)", trace
    if not entries:
        return [], [], 0
    names = [_wrapped(name, width - _SAMPLE - 12) for name, _ in entries.values()]
    lengths = np.array([_SAMPLE + 8 + _CHARACTER * _longest(name) for name in names])
    slot = 1 if lengths.sum() <= width else np.quantile(lengths, 0.8, method="lower")  # a long name takes several
    samples: list[Spec] = []
    words: list[Spec] = []
    left, top, line = max(0.0, (width - lengths.sum()) / 2), 2.0, 0.0
    for name, length, (_, trace) in zip(names, lengths, entries.values()):
        if left and left + length > width:
            left, top, line = 0, top + line, 0
        line = max(line, (_LINE - 1) * _lines(name))
        y = top + (_LINE - 1) * _lines(name) / 2
        look = {"type": "scatter", "line": trace.get("line", {}), "hoverinfo": "skip"}
        if "lines" in trace.get("mode", ""):
            samples.append(_finer(look | {"mode": "lines", "x": [left, left + _SAMPLE], "y": [y, y]}))
        sign = {"mode": "markers", "marker": {"symbol": "square"} | trace["marker"] | {"size": 7.5}}
        if trace.get("mode") == "text":
            sign = {part: trace[part] for part in ("mode", "text", "textfont")}
        samples.append(_finer(look | sign | {"x": [left + _SAMPLE / 2], "y": [y]}))
        words.append(_text(name, left + _SAMPLE + 2, y, xanchor="left", align="left"))
        left += slot * ceil(length / slot)
    return samples, words, top + line + 4


def _text(text: str, x: float, y: float, **more: Any) -> Spec:
    return {"text": text, "x": x, "y": y, "showarrow": False, "borderpad": 0, "xanchor": "center", **more}


def _wrapped(text: str, room: float) -> str:
    return plain(text, max(8, floor(room / _CHARACTER)))


def _lines(*texts: str) -> int:
    return 1 + max((text.count("<br>") for text in texts), default=0)


def _longest(*texts: str) -> int:
    """The most characters in a line."""
    lines = (line for text in texts for line in text.split("<br>"))
    return max((len(html.unescape(re.sub("<[^>]*>", "", line))) for line in lines), default=0)


def _title(axis: Spec) -> str:
    return with_arrow(axis.get("title", {}).get("text", ""))


def _shared(titles: list[str]) -> str:
    return titles[0] if len(set(titles)) == 1 else ""


def _in_rows(axis: Spec) -> bool:
    """Whether it is a `row_axis`."""
    return "ticktext" in axis and "range" in axis and axis["range"][0] > axis["range"][1]


def _tick_width(figure: Figure) -> float:
    """The room for the labels of the y axis. Where Plotly chooses them, they have the digits that the range needs."""
    axis = figure.layout["yaxis"]
    if not axis or not axis.get("showticklabels", True):
        return 2
    if "ticktext" in axis:
        return 6 + _SMALL_CHARACTER * _longest(*axis["ticktext"])
    values = np.concatenate([axis["range"]] if "range" in axis else [[], *(trace["y"] for trace in figure.data)])
    values = values[np.isfinite(values)]
    low, high = (values.min(), values.max()) if len(values) else (0, 1)
    decimals = max(0, -floor(log10((high - low or 1) / 4)))
    digits = max(len(f"{end:.{decimals}f}") for end in (low, high))
    return 6 + _SMALL_CHARACTER * (digits if digits < 5 else max(7, min(digits, 12)))


def _crowded(axis: Spec, length: float) -> bool:
    texts = axis.get("ticktext", ())
    return axis.get("type") != "log" and len(texts) * (_SMALL_CHARACTER * _longest(*texts) + 2) > length


def _tick_height(axis: Spec, length: float) -> float:
    texts = axis.get("ticktext", ())
    return 6 + _SMALL_CHARACTER * _longest(*texts) if _crowded(axis, length) else 3 + 12 * _lines(*texts)
