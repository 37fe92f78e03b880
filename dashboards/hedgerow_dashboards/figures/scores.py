"""Figures of final scores, ranks and tests."""

from collections.abc import Mapping

import numpy as np

from hedgerow import InputError, analysis
from hedgerow_dashboards.figures.base import (
    Figure,
    Spec,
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
from hedgerow_dashboards.style import INK, MUTED, styles
from hedgerow_dashboards.text import METRICS, batching_label, batching_tag, number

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
    """A box per strategy, of a column of `runs` or of an extra metric."""
    about, looks = subject(source), styles(source)
    if metric in about.selection.done:
        frame = about.selection.done[["strategy", "seed", metric]].dropna()
    else:
        extras = analysis.extra_metrics(about.selection)
        frame = extras[extras["metric"] == metric]
    values = frame[metric if metric in about.selection.done else "value"].to_numpy()
    x_axis, floor = scaled_axis(METRICS[metric].axis if metric in METRICS else metric, values, log=metric == "regret")
    boxes = dict(groups(frame[["strategy", "seed"]].assign(value=values)))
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
    return Figure(f"final {metric} {about.name}", about.problem.label, data, frames)


def rank_map(source: analysis.Source) -> Figure:
    """Each strategy's rank in each case, the best overall on top."""
    selection = analysis.select(source)
    order = analysis.ranking(selection).query("runs > 0")["strategy"].tolist()
    cases = [tuple(case.keys.values()) for case in selection.cases]
    ranks = analysis.ranks(selection).pivot(
        index="strategy", columns=["problem", "batch_size", "schedule"], values="rank"
    )
    z = ranks.reindex(index=order, columns=cases).to_numpy()
    text = [["" if np.isnan(rank) else f"{rank:g}" for rank in row] for row in z]
    hover = [
        [f"{plain(label)}<br>{plain(problem)}, {batching_label(*at)}" for problem, *at in cases] for label in order
    ]
    shades = {"colorscale": [[0, "#58b385"], [0.4, "#c0e2cd"], [1, "#f5f7f5"]], "zmin": 1, "zmax": max(len(order), 2)}
    trace = _TILES | shades | {"z": z, "text": text, "hovertext": hover, "hoverongaps": False}
    places = {problem: [x for x, case in enumerate(cases) if case[0] == problem] for problem, *_ in cases}
    ticks = {
        "tickvals": [(xs[0] + xs[-1]) / 2 for xs in places.values()],
        "ticktext": [plain(name, 14) for name in places],
    }
    x_axis = axis("", side="top", showgrid=False, fixedrange=True, **ticks)
    frames = layout(x_axis, row_axis(order), rows_height(order) + (60 if len(places) > 7 else 0))
    if len(selection.batch_sizes) * len(selection.schedules) > 1:
        foot = {"y": 0, "yref": "paper", "yanchor": "top", "showarrow": False, "font": {"size": 10, "color": MUTED}}
        frames["annotations"] = [
            foot | {"x": x, "text": batching_label(*at).replace(" = ", "=").replace(", ", "<br>")}
            for x, (_, *at) in enumerate(cases)
        ]
        frames["margin"]["b"] = 12 + 12 * len(selection.schedules)
    return Figure("ranks", "Rank in each case", [trace], frames, wide=True)


def significance_map(source: analysis.Source, baseline: str | Mapping[str, str]) -> Figure:
    """Where each strategy is significantly better (+) or worse (−) than its baseline, as the budget is spent."""
    about = subject(source)
    tests = dict(groups(analysis.significance(about.selection, baseline)))
    marks: list[int] = next((rows["evaluations"].tolist() for rows in tests.values()), [])
    hover = [
        [
            f"{plain(label)} against {plain(rows['baseline'][0])}<br>after {mark} evaluations: {verdict}"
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
    ticks = {"tickvals": list(range(len(marks))), "ticktext": [str(mark) for mark in marks]}
    x_axis = axis("Evaluations", showgrid=False, fixedrange=True, **ticks)
    against = baseline if isinstance(baseline, str) else "base criterion"
    frames = layout(x_axis, row_axis(list(tests)), rows_height(list(tests)))
    return Figure(f"significance {against} {about.name}", f"{about.problem.label}: against {against}", [trace], frames)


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
    top, half = 1 + 0.4 * len(cliques), (k + 1) // 2
    data: list[Spec] = []
    notes: list[Spec] = []
    for place, (label, rank) in enumerate(zip(labels, ranks)):
        left = place < half
        edge, depth = 0.9 if left else k + 0.1, top + (place if left else k - 1 - place)
        elbow = {"x": [rank, rank, edge], "y": [0, depth, depth], "line": {"color": looks[label].color, "width": 1.6}}
        data.append({"type": "scatter", "mode": "lines", "hoverinfo": "skip", **elbow})
        text = f"{plain(label, 26)} <span style='color:{MUTED}'>{rank:.2f}</span>"
        anchor = "right" if left else "left"
        notes.append(
            {
                "x": edge,
                "y": depth,
                "text": text,
                "xanchor": anchor,
                "align": anchor,
                "xshift": -4 if left else 4,
                "showarrow": False,
            }
        )
    for row, (first, end) in enumerate(cliques):
        bar = {"x": [ranks[first] - 0.01 * k, ranks[end] + 0.01 * k], "y": [0.5 + 0.4 * row] * 2}
        data.append(
            {"type": "scatter", "mode": "lines", "hoverinfo": "skip", "line": {"color": INK, "width": 4}, **bar}
        )
    ruler = {"side": "top", "showline": True, "linecolor": INK, "ticks": "outside", "showgrid": False}
    title = f"Mean rank (1 is best); critical difference {test.critical_difference:.2f}"
    x_axis = axis(title, range=[0.9, k + 0.1], dtick=1, fixedrange=True, **ruler)
    y_axis = {"visible": False, "range": [top + half - 0.4, 0], "fixedrange": True}
    side = 60 + 7 * max(min(len(label), max(26, len(label) * 2 // 3)) for label in labels)
    frames = layout(x_axis, y_axis, round(70 + 30 * (top + half)), annotations=notes, showlegend=False)
    frames["margin"] |= {"l": side, "r": side, "t": 50}
    return Figure(f"critical difference {batching_tag(*at)}", "Critical-difference diagram", data, frames, wide=True)
