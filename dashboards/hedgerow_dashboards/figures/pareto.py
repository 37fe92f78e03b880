"""Figures of fronts, in the user's units and directions."""

from collections.abc import Sequence

import numpy as np

from hedgerow import Array, InputError, ProblemInfo, analysis
from hedgerow_dashboards.figures.base import (
    Figure,
    Spec,
    axis,
    band,
    groups,
    layout,
    only,
    plain,
    series,
    subject,
    with_seeds,
)
from hedgerow_dashboards.style import MUTED, Style, styles

_BEST = Style("#b4bcb7", "solid", "circle")
_HOVERED_INPUTS = 12


def front(source: analysis.Source, observed: bool = False, unfinished: bool = False) -> Figure:
    """One seed's final fronts beside the best one: in 2-D, in 3-D, or beyond that in parallel coordinates."""
    about, looks = subject(source), styles(source)
    problem, seed = about.problem, only(about.selection.seeds, "seed")
    width = len(problem.space.objectives)
    if width == 1:
        raise InputError(f"{problem.label} has one objective, and so no front")
    frame = analysis.fronts(about.selection, observed, unfinished)
    found = dict(groups(frame))
    best = _best_front(problem, 400 if width <= 3 else 60)
    canvas = _Parallel(np.vstack([best, *frame["values"]])) if width > 3 else _Cartesian()
    backdrop = _backdrop(problem, canvas, best)
    data, history = [*backdrop], [*backdrop]
    for label, rows in found.items():
        final = np.isinf(rows["left"])
        x, values = np.stack(rows["x"])[:, :_HOVERED_INPUTS], np.stack(rows["values"])
        details = np.column_stack([rows["entered"], values, x])
        look = series(label, looks[label], hovertemplate=_hover(problem))
        lifetimes = {"entered": rows["entered"], "left": np.where(final, 1e9, rows["left"])}
        meta = {name: canvas.per_vertex(rounds) for name, rounds in lifetimes.items()}
        data.append(canvas.trace(look, values[final]) | {"customdata": canvas.per_vertex(details[final])})
        history.append(canvas.trace(look, values) | {"customdata": canvas.per_vertex(details), "meta": meta})
    kind = "observed" if observed else "noise-free"
    title = f"{problem.label}: {kind} front" if problem.noise else f"{problem.label}: front"
    name = f"front {kind} {about.name} seed {seed}"
    frames = canvas.layout(problem)
    if width <= 3:
        _crop(
            frames, problem, list(range(width)), np.vstack([best[:0], *frame["values"][np.isinf(frame["left"])]]), best
        )
    return Figure(name, title, data, frames, legend=list(found), history=history)


def attainment(source: analysis.Source, objectives: Sequence[str] | None = None) -> Figure:
    """The staircase that half of each strategy's seeds reached, in a band from a quarter to three quarters of them."""
    about, looks = subject(source), styles(source)
    names = list(about.problem.space.objectives)
    frame = analysis.attainment(about.selection, objectives)
    pair = [names.index(name) for name in objectives or names[:2]]
    signs, best = about.problem.space.signs[pair], _best_front(about.problem, 400 * (len(names) - 1))[:, pair]
    best = best[np.argsort(best[:, 0] * signs[0])]
    best = best[best[:, 1] * signs[1] <= np.minimum.accumulate(best[:, 1] * signs[1])]  # its edge, seen from this side
    everything = np.vstack([best, frame[["first", "second"]].to_numpy()]) * signs
    worst = everything.max(axis=0, initial=-np.inf) * signs
    surfaces = dict(groups(frame))
    bands, lines = [], []
    for label, rows in surfaces.items():
        corners = np.column_stack([rows["first"], rows["second"]])
        outer, median, inner = (_stairs(corners[rows["percentile"] == level], worst) for level in (25, 50, 75))
        if rows["seeds"][0] > 1:
            x, y = np.vstack([outer, inner[::-1] if len(inner) else worst]).T
            bands.append(band(label, looks[label], x, y, len(surfaces)))
        line = series(label, looks[label], x=median[:, 0], y=median[:, 1], mode="lines", hoverinfo="x+y+name")
        lines.append(line | {"name": plain(with_seeds(label, rows["seeds"][0], about.selection))})
    titles = [_titles(about.problem)[m] for m in pair]
    title = about.problem.label + (f": {names[pair[0]]} and {names[pair[1]]}" if len(names) > 2 else "")
    data = [*bands, *_backdrop(about.problem, _Cartesian(), best), *lines]
    name = f"attainment {about.name} {names[pair[0]]} {names[pair[1]]}"
    frames = layout(axis(titles[0]), axis(titles[1]), height=380)
    _crop(frames, about.problem, pair, frame[["first", "second"]].to_numpy(), best)
    return Figure(name, title, data, frames, legend=list(surfaces))


class _Cartesian:
    def per_vertex(self, per_point: Array) -> Array:
        return per_point

    def trace(self, look: Spec, values: Array) -> Spec:
        trace = look | {"mode": "markers"} | dict(zip("xyz", values.T))
        if values.shape[1] == 3:
            # Plotly has few symbols in 3-D, and draws them far larger.
            marker = look["marker"] | {"size": min(look["marker"]["size"], 7) * 0.45}
            marker["symbol"] = marker["symbol"] if marker["symbol"] in ("square", "diamond") else "circle"
            trace |= {"type": "scatter3d", "marker": marker}
        return trace

    def layout(self, problem: ProblemInfo) -> Spec:
        titles = _titles(problem)
        if len(titles) == 2:
            return layout(axis(titles[0]), axis(titles[1]), height=440)
        scene: Spec = {
            f"{name}axis": {"title": {"text": plain(title)}, "nticks": 6} for name, title in zip("xyz", titles)
        }
        camera = {"eye": {"x": 1.75, "y": 1.45, "z": 0.85}, "center": {"x": 0, "y": 0, "z": -0.15}}
        return layout({}, {}, height=500, scene=scene | {"aspectmode": "cube", "camera": camera})


class _Parallel:
    """A line per point, each objective scaled to its range. Unlike Plotly's own, these keep the legend and hovering."""

    def __init__(self, values: Array) -> None:
        filled = values if len(values) else np.zeros((1, values.shape[1]))
        self.low, self.high = filled.min(axis=0), filled.max(axis=0)

    def per_vertex(self, per_point: Array) -> Array:
        return np.repeat(per_point, len(self.low) + 1, axis=0)  # one more for the gap between lines

    def trace(self, look: Spec, values: Array) -> Spec:
        scaled = (values - self.low) / np.where(self.high > self.low, self.high - self.low, 1)
        y = np.column_stack([scaled, np.full(len(values), np.nan)]).ravel()
        x = np.tile(np.arange(len(self.low) + 1), len(values))
        return look | {"x": x, "y": y, "mode": "lines", "opacity": 0.6, "line": look["line"] | {"width": 1.1}}

    def layout(self, problem: ProblemInfo) -> Spec:
        places, titles = (
            list(range(len(self.low))),
            ["<br>".join(plain(title).rsplit(", ", 1)) for title in _titles(problem)],
        )
        ends = [
            {"x": m, "y": y, "text": f"{values[m]:.4g}", "yanchor": anchor, "showarrow": False, "bgcolor": "white"}
            for y, values, anchor in ((0, self.low, "top"), (1, self.high, "bottom"))
            for m in places
        ]
        x_axis = axis("", tickvals=places, ticktext=titles, gridcolor="#8b958f", range=[-0.3, len(places) - 0.7])
        y_axis = axis(
            "Value, from the least to the greatest", showticklabels=False, showgrid=False, range=[-0.07, 1.07]
        )
        return layout(x_axis, y_axis, height=440, annotations=ends)


def _crop(frames: Spec, problem: ProblemInfo, objectives: list[int], values: Array, best: Array) -> None:
    """Stops an axis near the reference point where a few points far beyond it, which score nothing, would flatten the
    rest; and says so."""
    if problem.reference is None or len(values) == 0:
        return
    signs = problem.space.signs[objectives]
    values, reference = values * signs, np.take(problem.reference, objectives) * signs
    ideal = np.vstack([values, best * signs]).min(axis=0)
    span = reference - ideal
    edge = reference + span / 2
    cropped = (span > 0) & (values.max(axis=0) > ideal + 4 * span) & ((values <= edge).mean(axis=0) >= 0.25)
    for m in np.flatnonzero(cropped):
        limits = np.sort(np.array([ideal[m] - span[m] / 20, edge[m]]) * signs[m])
        frames.get("scene", frames)[f"{'xyz'[m]}axis"]["range"] = limits.tolist()
    if cropped.any():
        corner = {"x": 1, "y": 1, "xref": "paper", "yref": "paper", "showarrow": False, "bgcolor": "white"}
        text = "Cropped: some points lie far beyond the reference"
        frames["annotations"] = [corner | {"text": text, "font": {"size": 10, "color": MUTED}}]


def _best_front(problem: ProblemInfo, most: int) -> Array:
    """An even sample of it, which is enough for a backdrop."""
    known = problem.best_front or []
    places = np.linspace(0, len(known) - 1, min(len(known), most)).round().astype(int)
    return np.reshape([known[place] for place in places], (-1, len(problem.space.objectives)))


def _backdrop(problem: ProblemInfo, canvas: _Cartesian | _Parallel, best: Array) -> list[Spec]:
    look = series("Best front found" if problem.best_is_found else "Best known front", _BEST, 3.5, hoverinfo="name")
    del look["legendgroup"]
    return [canvas.trace(look, best)] if len(best) else []


def _titles(problem: ProblemInfo) -> list[str]:
    return [f"{name}, {direction[:3]}imised" for name, direction in problem.space.objectives.items()]


def _hover(problem: ProblemInfo) -> str:
    space = problem.space
    names = [*space.objectives, *list(space.variables)[:_HOVERED_INPUTS]]
    lines = [f"{plain(name)} = %{{customdata[{place}]:.5~g}}" for place, name in enumerate(names, 1)]
    width, more = len(space.objectives), ["…"] * (len(space.variables) > _HOVERED_INPUTS)
    return "<br>".join([*(f"<b>{line}</b>" for line in lines[:width]), *lines[width:], *more, "round %{customdata[0]}"])


def _stairs(corners: Array, worst: Array) -> Array:
    """The outline of what k × 2 corners dominate, from one edge of the picture to the other."""
    if len(corners) == 0:
        return corners
    x, y = np.repeat(corners, 2, axis=0).T
    return np.column_stack([np.append(x, worst[0]), np.append(worst[1], y)])
