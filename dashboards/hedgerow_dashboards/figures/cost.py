"""Figures of what runs cost. Each shows one kind of hardware and parallelism; a strategy has one engine."""

import numpy as np
import pandas as pd

from hedgerow import InputError, analysis
from hedgerow_dashboards.figures.base import (
    Figure,
    Spec,
    axis,
    groups,
    layout,
    legend_below,
    only,
    only_problem,
    per_selection,
    plain,
    row_axis,
    rows_height,
    scaled_axis,
    series,
    subject,
)
from hedgerow_dashboards.style import styles
from hedgerow_dashboards.text import CLOCKS, METRICS, number

Setup = tuple[str, str]  # hardware and parallelism, as in `runs`
_PARTS = {
    "fit_seconds": ("Fitting", "#1f4f3a"),
    "propose_seconds": ("Proposing", "#6fb08f"),
    "evaluate_seconds": ("Evaluating", "#d5ddd8"),
}
_runtime = per_selection(analysis.runtime)


def runtime(source: analysis.Source, clock: str = "cpu_seconds", setup: Setup | None = None) -> Figure:
    """Mean seconds per run against the batch size, on one problem."""
    selection, looks = analysis.select(source), styles(source)
    problem, schedule = only_problem(selection), only(selection.schedules, "schedule")
    frame, suffix = _timed(selection, setup)
    title = problem.label + ", asynchronous" * (schedule == "async")
    suffix = " async" * (schedule == "async") + suffix
    lines = dict(groups(frame.sort_values("batch_size", kind="stable")))
    data = [
        series(label, looks[label], x=rows["batch_size"], y=rows[clock], mode="lines+markers")
        | {"hovertemplate": f"%{{y:.3g}} s at q = %{{x}}<br>{plain(rows['engine'][0])}"}
        for label, rows in lines.items()
    ]
    x_axis = axis(
        "Evaluations in flight" if schedule == "async" else "Batch size (points per round)",
        type="log",
        tickvals=sorted(selection.batch_sizes),
    )
    frames = layout(x_axis, _seconds_axis(frame, clock))
    return Figure(
        f"runtime {clock} {problem.label}{suffix}",
        title,
        data,
        frames,
        legend=list(lines),
        group=f"runtime {clock}{suffix}",
    )


def runtime_split(source: analysis.Source, setup: Setup | None = None) -> Figure:
    """The shares of CPU time that go to fitting, proposing and evaluating, with the total beside each bar."""
    about = subject(source)
    frame, suffix = _timed(about.selection, setup)
    labels, total, rows = frame["strategy"].tolist(), frame["cpu_seconds"].to_numpy(), np.arange(len(frame))
    data = [
        {
            "type": "bar",
            "orientation": "h",
            "name": name,
            "y": rows,
            "x": frame[column].to_numpy() / np.where(total > 0, total, np.nan),
            "customdata": frame[column].to_numpy(),
            "marker": {"color": color},
            "hovertemplate": "%{customdata:.3g} s (%{x:.0%})",
        }
        for column, (name, color) in _PARTS.items()
    ]
    totals = [
        {"x": 1, "y": row, "text": f"{number(seconds)} s", "xanchor": "left", "xshift": 3, "showarrow": False}
        for row, seconds in enumerate(total)
    ]
    x_axis = axis("Share of CPU time", range=[0, 1], tickformat=".0%", fixedrange=True)
    frames = layout(x_axis, row_axis(labels), rows_height(labels) + 30, barmode="stack", bargap=0.3, annotations=totals)
    frames |= {"legend": legend_below(), "margin": frames["margin"] | {"r": 70}}
    group = f"runtime split {about.tag}{suffix}"
    return Figure(f"runtime split {about.name}{suffix}", about.problem.label, data, frames, group=group)


def quality_against_cost(source: analysis.Source, clock: str = "cpu_seconds", setup: Setup | None = None) -> Figure:
    """Mean final gap (or regret) against mean seconds per run: the lower left corner is best."""
    about, looks = subject(source), styles(source)
    frame, suffix = _timed(about.selection, setup)
    metric = "regret" if len(about.problem.space.objectives) == 1 else "log_hv_gap"
    y_axis, floor = scaled_axis(METRICS[metric].axis, frame[metric].to_numpy(), log=metric == "regret")
    data = []
    for label, rows in groups(frame):
        point = series(label, looks[label], 11, x=rows[clock], y=np.maximum(rows[metric], floor), mode="markers")
        hover = f"{number(rows[metric][0])} in %{{x:.3g}} s<br>{plain(rows['engine'][0])}"
        data.append(point | {"hovertemplate": hover})
    frames = layout(_seconds_axis(frame, clock), y_axis)
    name, group = (f"quality against {clock} {each}{suffix}" for each in (about.name, about.tag))
    return Figure(name, about.problem.label, data, frames, legend=frame["strategy"].tolist(), group=group)


def _seconds_axis(frame: pd.DataFrame, clock: str) -> Spec:
    return scaled_axis(f"{CLOCKS[clock]} per run", frame[clock][frame[clock] > 0].to_numpy(), log=True)[0]


def _timed(selection: analysis.Selection, setup: Setup | None) -> tuple[pd.DataFrame, str]:
    """The rows of one setup, and words for a figure's name where one was asked for."""
    frame = _runtime(selection)
    setups = list(zip(frame["hardware"], frame["parallelism"]))
    if setup is None and len(set(setups)) > 1:
        raise InputError(f"these runs were timed unalike; choose a setup from {sorted(set(setups))}")
    return (frame, "") if setup is None else (frame.loc[[each == setup for each in setups]], f" {' '.join(setup)}")
