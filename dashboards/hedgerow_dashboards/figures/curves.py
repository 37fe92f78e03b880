"""Figures over the course of the runs."""

from typing import Literal

import numpy as np
import pandas as pd

from hedgerow import Array, InputError, analysis
from hedgerow_dashboards.figures.base import (
    Figure,
    Spec,
    axis,
    band,
    groups,
    layout,
    only,
    plain,
    scaled_axis,
    series,
    subject,
    with_seeds,
)
from hedgerow_dashboards.style import MUTED, Style, styles
from hedgerow_dashboards.text import METRICS, Metric, time_unit

Average = Literal["mean", "median"]
AXES = {"evaluations": "Evaluations", "round": "Round", "cpu_seconds": "CPU seconds (mean)", "clock": "Clock ({})"}
CURVES = METRICS | {
    "shortfall": Metric("Shortfall so far", "Mean distance below the ceiling"),
    "best_value": Metric("Best value", "Best value (objective units)"),
}
_CEILING_DECADES = 2  # below the lowest curve
_BAND = ["center", "low", "high"]


def convergence(
    source: analysis.Source, metric: str | None = None, x: str = "evaluations", average: Average = "mean"
) -> Figure:
    """Any metric against `evaluations`, `round`, `cpu_seconds` or `clock`.

    The default is the log hypervolume gap, or regret. Hypervolume and its gap come with the ceiling, where the x axis
    counts points.
    """
    about = subject(source)
    if x not in AXES:
        raise InputError(f"curves are drawn against {', '.join(AXES)}, not {x!r}")
    metric = metric or ("regret" if len(about.problem.space.objectives) == 1 else "log_hv_gap")
    frame = (analysis.clock_curves if x == "clock" else analysis.curves)(about.selection, metric, average)
    frame = frame.dropna(subset=x) if x == "cpu_seconds" else frame
    title = CURVES[metric].axis if metric in CURVES else metric
    y_axis, floor = scaled_axis(title, frame[_BAND].to_numpy(), log=metric == "regret")
    x_values = frame[x].to_numpy()
    x_axis, _ = scaled_axis(AXES[x].format(time_unit(about.problem)), x_values[x_values > 0], log=x == "cpu_seconds")
    data, shown = _lines(frame, x, about.selection, floor)
    if metric in ("hypervolume", "log_hv_gap") and x in ("evaluations", "round"):
        ceiling = analysis.ceiling_curves(about.selection, metric, average)
        if metric == "log_hv_gap" and len(frame):  # a front of few points closes its gap, which would flatten the rest
            ceiling = ceiling[ceiling["center"] >= frame["center"].min() - _CEILING_DECADES]
        data += _ceiling(ceiling, x, metric == "hypervolume")
    kind = f"convergence {average} {metric} against {x}"  # a page keeps the zoom of a figure as long as its name stays
    frames, group = layout(x_axis, y_axis), f"{kind} {about.tag}"
    return Figure(f"{kind} {about.name}", about.problem.label, data, frames, legend=shown, group=group)


def log_loss(source: analysis.Source, objective: str, average: Average = "median") -> Figure:
    """How well each strategy's surrogate predicts an objective at held-out points. Below 0 it beats a constant."""
    about = subject(source)
    frame = analysis.log_loss(about.selection, average)
    data, shown = _lines(frame[frame["objective"] == objective], "evaluations", about.selection)
    y_axis = axis("Standardised log loss (nats)", zeroline=True, zerolinecolor="#aab3ae")
    title = f"{about.problem.label}: log loss of {objective}"
    frames, group = layout(axis("Evaluations"), y_axis), f"log loss {about.tag}"
    return Figure(f"log loss {about.name} {objective}", title, data, frames, legend=shown, group=group)


def run_history(source: analysis.Source, metric: str) -> Figure:
    """One run's metric, finished or not."""
    about = subject(source)
    label, rounds = only(about.selection.strategies, "strategy"), about.selection.table("rounds")
    seed = only(about.selection.seeds, "seed")
    values = rounds[metric].to_numpy()
    y_axis, floor = scaled_axis(METRICS[metric].axis, values, log=metric == "regret")
    trace = _line(label, styles(source)[label], rounds["evaluations"].to_numpy(), values, floor)
    trace["line"]["shape"] = "hv"
    frames = layout(axis("Evaluations"), y_axis, showlegend=False)
    return Figure(f"{metric} {about.name} {label} seed {seed}", METRICS[metric].name, [trace], frames)


def _ceiling(frame: pd.DataFrame, x: str, above: bool) -> list[Spec]:
    """A thin line that names itself, since a page's legend holds only strategies."""
    line = {"type": "scatter", "x": frame[x].to_numpy(), "y": frame["center"].to_numpy(), "showlegend": False}
    line |= {"mode": "lines+text", "line": {"color": MUTED, "width": 1}, "name": "Ceiling", "cliponaxis": False}
    line |= {"text": [""] * (len(frame) - 1) + ["ceiling"], "textposition": "top left" if above else "bottom left"}
    line |= {"textfont": {"size": 11, "color": MUTED}, "hovertemplate": "%{y:.5g} at %{x}"}
    return [line] if len(frame) else []


def _lines(
    frame: pd.DataFrame, x: str, selection: analysis.Selection, floor: float = -np.inf
) -> tuple[list[Spec], list[str]]:
    """All bands, then all lines on top of them; and whose they are."""
    curves, looks = dict(groups(frame, columns=[x, "seeds", *_BAND])), styles(selection)
    bands, lines = [], []
    for label, rows in curves.items():
        if (seeds := rows["seeds"][0]) > 1:
            outline = np.maximum(np.append(rows["high"], rows["low"][::-1]), floor)
            bands.append(band(label, looks[label], np.append(rows[x], rows[x][::-1]), outline, len(curves)))
        line = _line(label, looks[label], rows[x], rows["center"], floor)
        lines.append(line | {"name": plain(with_seeds(label, seeds, selection))})
    return bands + lines, list(curves)


def _line(label: str, style: Style, x: Array, y: Array, floor: float) -> Spec:
    line = series(label, style, 6, x=x, y=y, mode="lines+markers", hovertemplate="%{y:.5g} at %{x:.4~g}")
    line["marker"]["maxdisplayed"] = 5
    if (y < floor).any():
        line |= {"y": np.maximum(y, floor), "customdata": y, "hovertemplate": "%{customdata:.5g} at %{x:.4~g}"}
    return line
