"""Figures over the course of the runs."""

from typing import Literal

import numpy as np
import pandas as pd

from hedgerow import analysis
from hedgerow_dashboards.figures.base import Figure, Spec, axis, band, groups, layout, log_floor, only, series, subject
from hedgerow_dashboards.style import Style, styles
from hedgerow_dashboards.text import METRICS, counted

Average = Literal["mean", "median"]
AXES = {"evaluations": "Evaluations", "round": "Round", "cpu_seconds": "CPU seconds (mean)"}


def convergence(
    source: analysis.Source, metric: str | None = None, x: str = "evaluations", average: Average = "mean"
) -> Figure:
    """A metric against `evaluations`, `round` or `cpu_seconds`; by default the log hypervolume gap, or regret."""
    about = subject(source)
    metric = metric or ("regret" if len(about.problem.space.objectives) == 1 else "log_hv_gap")
    frame = analysis.curves(about.selection, metric, average)
    y_axis = axis(METRICS[metric].axis, log=metric == "regret")
    if metric == "regret" and len(frame):
        floor = log_floor(frame["center"].to_numpy())
        frame = frame.assign(**{name: frame[name].clip(lower=floor) for name in ("center", "low", "high")})
    data, shown = _lines(frame, x, styles(source))
    frames = layout(axis(AXES[x], log=x == "cpu_seconds"), y_axis)
    return Figure(f"convergence {metric} {about.name}", about.problem.label, data, frames, legend=shown)


def log_loss(source: analysis.Source, objective: str, average: Average = "median") -> Figure:
    """How well each strategy's surrogate predicts an objective at held-out points. Below 0 it beats a constant."""
    about = subject(source)
    frame = analysis.log_loss(about.selection, average)
    data, shown = _lines(frame[frame["objective"] == objective], "evaluations", styles(source))
    y_axis = axis("Standardised log loss (nats)", zeroline=True, zerolinecolor="#aab3ae")
    title = f"{about.problem.label}: log loss of {objective}"
    return Figure(f"log loss {about.name} {objective}", title, data, layout(axis("Evaluations"), y_axis), legend=shown)


def run_history(source: analysis.Source, metric: str) -> Figure:
    """One run's metric, finished or not."""
    about = subject(source)
    label, rounds = only(about.selection.strategies, "strategy"), about.selection.table("rounds")
    seed = only(about.selection.seeds, "seed")
    y = rounds[metric].to_numpy()
    if metric == "regret":
        y = np.maximum(y, log_floor(y))
    trace = series(label, styles(source)[label], x=rounds["evaluations"].to_numpy(), y=y, mode="lines+markers")
    trace["marker"]["size"], trace["line"]["shape"] = 5, "hv"
    frames = layout(axis("Evaluations"), axis(METRICS[metric].axis, log=metric == "regret"), showlegend=False)
    return Figure(f"{metric} {about.name} {label} seed {seed}", METRICS[metric].name, [trace], frames)


def _lines(frame: pd.DataFrame, x: str, looks: dict[str, Style]) -> tuple[list[Spec], list[str]]:
    """All bands, then all lines on top of them; and whose they are."""
    curves = dict(groups(frame[["strategy", x, "seeds", "center", "low", "high"]]))
    bands, lines = [], []
    for label, rows in curves.items():
        seeds = rows["seeds"][0]
        if seeds > 1:
            outline = np.append(rows[x], rows[x][::-1]), np.append(rows["high"], rows["low"][::-1])
            bands.append(band(label, looks[label], *outline, len(curves)))
        hover = f"%{{y:.5g}} at %{{x:.4~g}}<br>{counted(seeds, 'seed')}"
        line = series(label, looks[label], x=rows[x], y=rows["center"], mode="lines+markers", hovertemplate=hover)
        line["marker"] |= {"maxdisplayed": 5, "size": 6}
        lines.append(line)
    return bands + lines, list(curves)
