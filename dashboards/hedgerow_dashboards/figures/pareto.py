"""Figures of fronts, in the user's units and directions."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hedgerow import Array, InputError, ProblemInfo, analysis
from hedgerow_dashboards.figures.base import (
    Figure,
    Spec,
    axis,
    band,
    groups,
    layout,
    only,
    only_problem,
    plain,
    series,
    subject,
    with_arrow,
    with_seeds,
)
from hedgerow_dashboards.style import CHARACTERS, MUTED, Style, styles
from hedgerow_dashboards.text import is_noisy, noise_free

_BEST = Style("#b4bcb7", "solid", "circle")
_HOVERED_LINES, _HOVERED_INPUTS = 12, 48  # Plotly drops a label that is taller than its plot
_NUMBERED_DESIGNS = 60
_SIZES_IN_3D = {"x": 0.3, "cross": 0.9}  # Plotly draws symbols far larger there, and not alike


def front(source: analysis.Source, observed: bool = False, unfinished: bool = False) -> Figure:
    """One seed's final fronts beside the best one: in 2-D, in 3-D, or beyond that in parallel coordinates.

    Infeasible points that no feasible one dominates are drawn pale.
    """
    about, looks = subject(source), styles(source)
    problem, seed = about.problem, only(about.selection.seeds, "seed")
    frame = analysis.fronts(about.selection, observed, unfinished, infeasible=True)
    best, canvas = _stage(problem, list(frame["values"]))
    backdrop = _backdrop(problem, canvas, best)
    data, history = [*backdrop], [*backdrop]
    for final, whole in _traces(frame, problem, canvas, looks) if len(frame) else ():
        data.append(final)
        history.append(whole)
    frames = canvas.layout(problem)
    _crop(frames, problem, np.vstack([best[:0], *frame["values"][np.isinf(frame["left"]) & frame["feasible"]]]), best)
    if not frame["feasible"].all():
        _mind_the_infeasible(frames, np.stack(frame["values"]), frame["feasible"].to_numpy(), best)
    kind = "observed " if observed else "noise-free " if noise_free(problem) else "scored "
    kind = kind if is_noisy(problem) else ""
    name, group = f"{kind}front {about.name} seed {seed}", f"{kind}fronts {canvas.name} {about.tag} seed {seed}"
    shown = frame["strategy"].unique().tolist()
    more: Spec = {"group": group, "least_width": canvas.least_width, "history": history}
    return Figure(name, f"{problem.label}: {kind}front", data, frames, legend=shown, **more)


def _traces(
    frame: pd.DataFrame, problem: ProblemInfo, canvas: "_Cartesian | _Parallel", looks: dict[str, Style]
) -> Iterator[tuple[Spec, Spec]]:
    """Of rows of `analysis.fronts`, the infeasible ones first: each strategy's final points, and all that it had."""
    values, template = np.stack(frame["values"]), _hover(problem, "round {}")
    unknown = np.isnan(x := np.stack(frame["x"]))  # imported results need not have inputs
    inputs = problem.space.frame(np.where(unknown, problem.space.bounds[0], x))
    details = _details(problem, frame["entered"].to_numpy(), values, inputs)
    details[unknown[:, 0], 1 + values.shape[1] :] = "unknown"
    for feasible in (False, True):
        some = frame[frame["feasible"] == feasible].reset_index()
        for label, rows in groups(some, columns=["index", "entered", "left"]):
            look = series(label, looks[label], hovertemplate=template)
            look = look if feasible else _infeasible(look)
            every, final = rows["index"], rows["index"][np.isinf(rows["left"])]
            lifetimes = {"entered": rows["entered"], "left": np.minimum(rows["left"], 1e9)}
            meta = {name: canvas.per_vertex(rounds) for name, rounds in lifetimes.items()}
            whole = canvas.trace(look, values[every], details[every]) | {"meta": meta}
            yield canvas.trace(look, values[final], details[final]), whole


def designs(source: analysis.Source, found: pd.DataFrame | None = None) -> Figure:
    """One problem's best designs, `found` by `analysis.designs`, with the numbers that they have in its order."""
    selection, looks = analysis.select(source), styles(source)
    problem, found = only_problem(selection), analysis.designs(selection) if found is None else found
    space, places = problem.space, numbered(len(found))
    first = list(found).index(our_column(found, "round")) + 1 + len(space.variables)
    values = found.iloc[:, first : first + len(space.objectives)].to_numpy(float)
    best, canvas = _stage(problem, list(values))
    data = _backdrop(problem, canvas, best)
    details = _details(problem, places + 1, values[places], found[list(space.variables)].iloc[places])
    owners = found[our_column(found, "strategy")].to_numpy()[places]
    for label in (shown := [label for label in selection.strategies if label in owners]):
        look = series(label, looks[label], 8, hovertemplate=_hover(problem, "design {}"))
        trace = canvas.trace(look, values[places[owners == label]], details[owners == label])
        if len(space.objectives) == 2 and len(places) <= 25:
            trace |= {"mode": "markers+text", "texttemplate": "%{customdata[0]}", "textposition": "top center"}
        data.append(trace)
    more: Spec = {
        "group": f"designs {canvas.name}",
        "least_width": canvas.least_width,
        "table": f"designs {problem.label}",
    }
    return Figure(f"designs {problem.label}", problem.label, data, canvas.layout(problem), legend=shown, **more)


def numbered(count: int) -> NDArray[np.intp]:
    """Which of so many designs a page shows."""
    return _evenly(count, _NUMBERED_DESIGNS)


def our_column(found: pd.DataFrame, name: str) -> str:
    """In `analysis.designs`, where it gives way to a user's of the same name."""
    return f"run.{name}" if f"run.{name}" in found else name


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
        line = series(label, looks[label], x=median[:, 0], y=median[:, 1], mode="lines+markers", hoverinfo="x+y+name")
        line["marker"]["maxdisplayed"] = 4
        lines.append(line | {"name": plain(with_seeds(label, rows["seeds"][0], about.selection))})
    titles = [_titles(about.problem)[m] for m in pair]
    title = about.problem.label + (f": {names[pair[0]]} and {names[pair[1]]}" if len(names) > 2 else "")
    data = [*bands, *_backdrop(about.problem, _Cartesian(2), best), *lines]
    name = f"attainment {about.name} {names[pair[0]]} {names[pair[1]]}"
    frames = layout(axis(titles[0]), axis(titles[1]), height=380)
    _crop(frames, about.problem, frame[["first", "second"]].to_numpy(), best, pair)
    return Figure(name, title, data, frames, legend=list(surfaces), group=f"attainment {about.tag}", least_width=130)


class _Cartesian:
    def __init__(self, dimensions: int) -> None:
        self.name, self.least_width = f"{dimensions}d", 130 if dimensions == 2 else 240

    def per_vertex(self, per_point: Array) -> Array:
        return per_point

    def trace(self, look: Spec, values: Array, details: Array | None = None) -> Spec:
        trace = look | {"mode": "markers"} | dict(zip("xyz", values.T))
        if details is not None:
            trace["customdata"] = details.tolist()
        if values.shape[1] == 2:
            return trace
        color, symbol, size = (look["marker"][name] for name in ("color", "symbol", "size"))
        size = min(size, 7) * _SIZES_IN_3D.get(symbol, 0.5)
        trace |= {"type": "scatter3d", "marker": {"color": color, "size": size}}
        if symbol in CHARACTERS:
            return trace | {
                "mode": "text",
                "text": CHARACTERS[symbol],
                "textposition": "middle center",
                "textfont": {"color": color, "size": 11},
            }
        return trace | {"marker": {"color": color, "size": size, "symbol": symbol}}

    def layout(self, problem: ProblemInfo) -> Spec:
        titles = _titles(problem)
        if len(titles) == 2:
            return layout(axis(titles[0]), axis(titles[1]), height=440)
        scene: Spec = {
            f"{name}axis": {
                "title": {"text": plain(with_arrow(title)), "font": {"size": 11}},
                "tickfont": {"size": 10},
                "nticks": 5,
            }
            for name, title in zip("xyz", titles)
        }
        camera = {"eye": {"x": 1.85, "y": 1.55, "z": 0.9}, "center": {"x": 0, "y": 0, "z": -0.2}}
        return layout({}, {}, height=500, scene=scene | {"aspectmode": "cube", "camera": camera})


class _Parallel:
    """A line per point, each objective scaled to its range. Unlike Plotly's own, these keep the legend and hovering."""

    name, least_width = "parallel", 260

    def __init__(self, values: Array) -> None:
        filled = values if len(values) else np.zeros((1, values.shape[1]))
        self.low, self.high = filled.min(axis=0), filled.max(axis=0)

    def per_vertex(self, per_point: Array) -> Array:
        return np.repeat(per_point, len(self.low) + 1, axis=0)  # one more for the gap between lines

    def trace(self, look: Spec, values: Array, details: Array | None = None) -> Spec:
        scaled = (values - self.low) / np.where(self.high > self.low, self.high - self.low, 1)
        y = np.column_stack([scaled, np.full(len(values), np.nan)]).ravel()
        x = np.tile(np.arange(len(self.low) + 1), len(values))
        trace = {"opacity": 0.7} | look | {"x": x, "y": y, "mode": "lines", "line": look["line"] | {"width": 1.1}}
        if details is None:
            return trace
        return trace | {"mode": "lines+markers", "customdata": self.per_vertex(details).tolist()}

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


def _crop(frames: Spec, problem: ProblemInfo, values: Array, best: Array, pair: list[int] | None = None) -> None:
    """Stops an axis near the reference point where a few points far beyond it, which score nothing, would flatten the
    rest; and says so."""
    if problem.reference is None or len(values) == 0 or values.shape[1] > 3:
        return
    objectives = pair or list(range(values.shape[1]))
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
        _remark(frames, "Cropped near the reference")


def _mind_the_infeasible(frames: Spec, values: Array, feasible: NDArray[np.bool_], best: Array) -> None:
    """Says what the pale points are, and stops an axis where far ones would flatten the fronts."""
    if not feasible.any():
        _remark(frames, "No point is feasible")
        return
    fronts, cropped = np.vstack([values[feasible], best]), False
    for name, own, every in zip("xyz", fronts.T, values.T) if values.shape[1] <= 3 else ():
        low, high, span = own.min(), own.max(), np.ptp(own)
        if 0 < 3 * span < np.ptp(np.append(own, every)):
            limits = [low - span / 2, high + span / 2]
            frames.get("scene", frames)[f"{name}axis"].setdefault("range", limits)
            cropped = True
    _remark(frames, "Pale: infeasible" + " (far ones cropped)" * cropped)


def _remark(frames: Spec, text: str) -> None:
    """Writes in the top right corner, under what is there already."""
    notes = frames.setdefault("annotations", [])
    corner = {"x": 1, "y": 1, "xref": "paper", "yref": "paper", "showarrow": False}
    shift = -14 * sum("xref" in note for note in notes)
    notes.append(corner | {"text": text, "yshift": shift, "font": {"size": 10, "color": MUTED}})


def _stage(problem: ProblemInfo, values: list[Array]) -> tuple[Array, _Cartesian | _Parallel]:
    """The best front, and what suits a drawing of these values beside it."""
    width = len(problem.space.objectives)
    if width == 1:
        raise InputError(f"{problem.label} has one objective, and so no front")
    best = _best_front(problem, 400 if width <= 3 else 60)
    return best, _Parallel(np.vstack([best, *values])) if width > 3 else _Cartesian(width)


def _best_front(problem: ProblemInfo, most: int) -> Array:
    """An even sample of it, which is enough for a backdrop."""
    known = problem.best_front or []
    return np.reshape([known[place] for place in _evenly(len(known), most)], (-1, len(problem.space.objectives)))


def _evenly(count: int, most: int) -> NDArray[np.intp]:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def _infeasible(look: Spec) -> Spec:
    words = f"<b>infeasible</b><br>{look['hovertemplate']}"
    return look | {"opacity": 0.22, "showlegend": False, "hovertemplate": words}


def _backdrop(problem: ProblemInfo, canvas: _Cartesian | _Parallel, best: Array) -> list[Spec]:
    look = series("Best front found" if problem.best_is_found else "Best known front", _BEST, 3.5, hoverinfo="skip")
    del look["legendgroup"]
    return [canvas.trace(look, best)] if len(best) else []


def _titles(problem: ProblemInfo) -> list[str]:
    return [f"{name}, {direction[:3]}imised" for name, direction in problem.space.objectives.items()]


def _hover(problem: ProblemInfo, tag: str) -> str:
    """The template for a row of `_details`."""
    space = problem.space
    names = [*space.objectives, *list(space.variables)[:_HOVERED_INPUTS]]
    items = [f"{plain(name)} = %{{customdata[{place}]}}" for place, name in enumerate(names, 1)]
    objectives, inputs = items[: len(space.objectives)], items[len(space.objectives) :]
    across = -(-len(inputs) // _HOVERED_LINES)
    lines = [", ".join(inputs[start : start + across]) for start in range(0, len(inputs), across)]
    more = ["… the Designs view has all inputs"] * (len(space.variables) > _HOVERED_INPUTS)
    return "<br>".join([*(f"<b>{line}</b>" for line in objectives), *lines, *more, tag.format("%{customdata[0]}")])


def _details(problem: ProblemInfo, tags: NDArray[np.intp], values: Array, inputs: pd.DataFrame) -> Array:
    """What hovering shows of n points: a whole number, then the values and the inputs as text. n × (1 + M + d)."""
    columns = [tags.tolist(), *(_readable(column, column.min(), column.max()) for column in values.T)]
    for (_, column), bounds in zip(inputs.iloc[:, :_HOVERED_INPUTS].items(), problem.space.bounds.T):
        exact = column.dtype.kind != "f"
        columns.append([plain(str(each)) for each in column] if exact else _readable(column.to_numpy(), *bounds))
    return np.array(columns, object).T


def _readable(numbers: Array, low: float, high: float) -> list[str]:
    """With five digits beyond those that everything from `low` to `high` has in common."""
    common = int(np.log10(max(-low, high) / (high - low) + 1)) if high > low else 2
    form = f".{min(5 + common, 17)}g"
    return [format(number, form) for number in numbers.tolist()]


def _stairs(corners: Array, worst: Array) -> Array:
    """The outline of what k × 2 corners dominate, from one edge of the picture to the other."""
    if len(corners) == 0:
        return corners
    x, y = np.repeat(corners, 2, axis=0).T
    return np.column_stack([np.append(x, worst[0]), np.append(worst[1], y)])
