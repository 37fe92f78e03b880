"""How soon strategies reach targets, over all problems."""

from collections.abc import Iterable

from hedgerow import analysis
from hedgerow_dashboards.figures.base import Figure, axis, groups, layout, only_batching, series
from hedgerow_dashboards.style import styles
from hedgerow_dashboards.text import batching_tag


def target_ecdf(source: analysis.Source, targets: float | Iterable[float] = analysis.TARGETS) -> Figure:
    """The share of the targets that each strategy has reached, over problems and seeds, at one batch size."""
    selection, looks = analysis.select(source), styles(source)
    name = f"targets reached {batching_tag(*only_batching(selection))}"
    curves = dict(groups(analysis.target_ecdf(selection, targets)))
    data = []
    for label, rows in curves.items():
        line = series(label, looks[label], 6, x=rows["evaluations"], y=rows["share"], mode="lines+markers")
        line["line"]["shape"], line["marker"]["maxdisplayed"] = "hv", 5
        data.append(line | {"hovertemplate": "%{y:.1%} by %{x}"})
    frames = layout(axis("Evaluations"), axis("Share of targets reached", tickformat=".0%", rangemode="tozero"), 380)
    return Figure(name, "Targets reached", data, frames, legend=list(curves))
