"""Figures of final scores, ranks and tests."""

from collections.abc import Mapping, Sequence

import numpy as np

from hedgerow import InputError, analysis
from hedgerow_dashboards.figures.base import (
    Figure,
    axis,
    groups,
    layout,
    only_batching,
    plain,
    row_axis,
    rows_height,
    scaled_axis,
    subject,
    with_seeds,
)
from hedgerow_dashboards.style import INK, styles
from hedgerow_dashboards.text import METRICS, batching_label, batching_tag, number, time_unit

# Green and red as in the literature, in shades that colour-blind readers can tell apart, and with a sign as well.
VERDICTS = {
    "worse": ("#e8895b", "−"),
    "equal": ("#e3e7e4", ""),
    "better": ("#4cbfa0", "+"),
    "too few seeds": ("#f7f8f7", "?"),
}
_TILES = {
    "type": "heatmap",
    "showscale": False,
    "xgap": 2,
    "ygap": 2,
    "texttemplate": "%{text}",
    "hoverinfo": "text",
    "textfont": {"size": 11, "color": INK},
}


def final_scores(source: analysis.Source, metric: str) -> Figure:
    """A box per strategy, of any metric of `analysis.summary`."""
    about, looks = subject(source), styles(source)
    frame = analysis.final_values(about.selection, metric)
    values = frame["value"].to_numpy()
    x_axis, floor = scaled_axis(METRICS[metric].axis if metric in METRICS else metric, values, log=metric == "regret")
    boxes = dict(groups(frame, columns=["seed", "value"]))
    data = [
        {
            "type": "box",
            "name": plain(label),
            "legendgroup": label,
            "orientation": "h",
            "y0": row,
            "x": np.maximum(rows["value"], floor),
            "customdata": rows["value"],
            "text": [str(seed) for seed in rows["seed"]],
            "boxpoints": "all" if len(rows["value"]) <= 30 else "outliers",
            "pointpos": 0,
            "jitter": 0.4,
            "width": 0.62,
            "marker": {"color": looks[label].color, "size": 4},
            "line": {"width": 1.3},
            "fillcolor": looks[label].faded(0.18),
            "hoveron": "points",
            "hovertemplate": "seed %{text}: %{customdata:.6g}",
        }
        for row, (label, rows) in enumerate(boxes.items())
    ]
    labels = [with_seeds(label, len(rows["seed"]), about.selection) for label, rows in boxes.items()]
    frames = layout(x_axis, row_axis(labels), rows_height(labels), showlegend=False)
    return Figure(
        f"final {metric} {about.name}", about.problem.label, data, frames, group=f"final {metric} {about.tag}"
    )


def rank_map(source: analysis.Source, order: Sequence[str] | None = None) -> Figure:
    """Each strategy's rank on each problem, at one batch size; by default with the best overall on top."""
    selection = analysis.select(source)
    at, problems = only_batching(selection), [case.problem.label for case in selection.cases]
    order = order or analysis.ranking(selection).query("runs > 0")["strategy"].tolist()
    ranks = analysis.ranks(selection).pivot(index="strategy", columns="problem", values="rank")
    z = ranks.reindex(index=order, columns=problems).to_numpy()
    text = [["×" if np.isnan(rank) else f"{rank:g}" for rank in row] for row in z]
    hover = [
        [
            f"{plain(label)}<br>{plain(name)}" + "<br>no finished run" * (cell == "×")
            for name, cell in zip(problems, row)
        ]
        for label, row in zip(order, text)
    ]
    shades = {"colorscale": [[0, "#58b385"], [0.4, "#c0e2cd"], [1, "#f5f7f5"]], "zmin": 1, "zmax": max(len(order), 2)}
    trace = _TILES | shades | {"z": np.nan_to_num(z, nan=len(order)), "text": text, "hovertext": hover}
    ticks = {"tickvals": list(range(len(problems))), "ticktext": [plain(name, 12) for name in problems]}
    x_axis = axis("", side="top", showgrid=False, fixedrange=True, autotickangles=[0, -90], **ticks)
    frames = layout(x_axis, row_axis(order), rows_height(order) + 60)
    name, title = f"ranks {batching_tag(*at)}", f"Ranks, {batching_label(*at)}"
    return Figure(name, title, [trace], frames, wide=len(problems) > 12, group="ranks", least_width=24 * len(problems))


def significance_map(
    source: analysis.Source, baseline: str | Mapping[str, str], equal: analysis.Equal = "evaluations"
) -> Figure:
    """Where each strategy is significantly better (+) or worse (−) than its baseline, as the budget is spent."""
    about = subject(source)
    frame = analysis.significance(about.selection, baseline, equal=equal)
    tests = dict(groups(frame, columns=[equal, "baseline", "verdict", "p_holm", "seeds"]))
    moments: list[float] = next((rows[equal].tolist() for rows in tests.values()), [])
    marks = [str(each) if equal == "evaluations" else number(each, 2) for each in moments]
    unit = "evaluations" if equal == "evaluations" else time_unit(about.problem)
    hover = [
        [
            f"{plain(label)} against {plain(rows['baseline'][0])}<br>{unit} {mark}: {verdict}"
            f"<br>Holm's p {number(p, 2)}, {seeds} seeds"
            for mark, verdict, p, seeds in zip(marks, rows["verdict"], rows["p_holm"], rows["seeds"])
        ]
        for label, rows in tests.items()
    ]
    verdicts = list(VERDICTS)
    trace = _TILES | {
        "z": [[verdicts.index(verdict) for verdict in rows["verdict"]] for rows in tests.values()],
        "text": [[VERDICTS[verdict][1] for verdict in rows["verdict"]] for rows in tests.values()],
        "hovertext": hover,
        "colorscale": [[place / (len(verdicts) - 1), color] for place, (color, _) in enumerate(VERDICTS.values())],
        "zmin": 0,
        "zmax": len(verdicts) - 1,
    }
    ticks = {"tickvals": list(range(len(marks))), "ticktext": marks}
    x_axis = axis(unit.capitalize(), showgrid=False, fixedrange=True, **ticks)
    against = baseline if isinstance(baseline, str) else "base criterion"
    frames = layout(x_axis, row_axis(list(tests)), rows_height(list(tests)))
    kind = "significance" if equal == "evaluations" else "significance at equal time"
    title, group = f"{about.problem.label}: against {against}", f"{kind} {against} {about.tag}"
    return Figure(f"{kind} {against} {about.name}", title, [trace], frames, group=group, least_width=130)


def critical_difference(source: analysis.Source) -> Figure:
    """Demšar's diagram: mean ranks over problems, with a bar joining strategies that cannot be told apart."""
    selection, looks = analysis.select(source), styles(source)
    at, test = only_batching(selection), analysis.friedman(selection)
    if test is None:
        raise InputError("a critical-difference diagram needs two strategies that have both finished two problems")
    labels, ranks, k = test.ranks["strategy"].tolist(), test.ranks["mean_rank"].to_numpy(), len(test.ranks)
    # Nemenyi's test follows only a significant Friedman test.
    reach = test.critical_difference if test.p_value <= analysis.LEVEL else np.inf
    last = np.searchsorted(ranks, ranks + reach) - 1
    cliques = [(first, end) for first, end in enumerate(last) if end > first and (not first or end > last[first - 1])]
    top = -0.9 - 0.35 * len(cliques)  # the bars lie between the ruler and the first row
    line = {"type": "scatter", "mode": "lines", "hoverinfo": "skip"}
    data = [
        line | {"x": [rank, rank, 0.9], "y": [top, row, row], "line": {"color": looks[label].color, "width": 1.6}}
        for row, (label, rank) in enumerate(zip(labels, ranks))
    ]
    for place, (first, end) in enumerate(cliques):
        bar = {"x": [ranks[first] - 0.01 * k, ranks[end] + 0.01 * k], "y": [top + 0.4 + 0.35 * place] * 2}
        data.append(line | bar | {"line": {"color": INK, "width": 4}})
    names = [f"{label} ({rank:.2f})" for label, rank in zip(labels, ranks)]
    ruler = {"side": "top", "showline": True, "linecolor": INK, "ticks": "outside", "showgrid": False}
    x_axis = axis("Mean rank (1 is best)", range=[0.9, k + 0.1], tick0=1, dtick=1 + k // 10, fixedrange=True, **ruler)
    height = round(rows_height(names) * (k - top) / k)
    frames = layout(x_axis, row_axis(names) | {"range": [k - 0.5, top]}, height, showlegend=False)
    title = f"Critical difference {test.critical_difference:.2f}"
    return Figure(f"critical difference {batching_tag(*at)}", title, data, frames)
