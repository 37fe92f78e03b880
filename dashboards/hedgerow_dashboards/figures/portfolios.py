"""Figures of a portfolio's members."""

from typing import Any

from hedgerow import analysis
from hedgerow_dashboards.figures.base import (
    Figure,
    axis,
    groups,
    layout,
    legend_below,
    only,
    plain,
    row_axis,
    rows_height,
    series,
    subject,
)
from hedgerow_dashboards.style import Style, nth_style, styles

_UNOWNED = "#c9d0cc"  # points of the initial design, and those that filled a batch


def member_probabilities(source: analysis.Source) -> Figure:
    """Each member's mean probability in each round of one portfolio."""
    about = subject(source)
    portfolio = only(about.selection.strategies, "strategy")
    members = dict(groups(analysis.member_probabilities(about.selection), "member"))
    looks = _member_styles(source, list(members))
    data: list[dict[str, Any]] = [
        series(member, looks[member], 6, x=rows["round"], y=rows["probability"], mode="lines+markers")
        | {"hovertemplate": "%{y:.2f} in round %{x}"}
        for member, rows in members.items()
    ]
    for trace in data:
        trace["marker"]["maxdisplayed"] = 5
    frames = layout(axis("Round"), axis("Probability (mean)", range=[0, 1.02]), legend=legend_below(), showlegend=True)
    return Figure(
        f"probabilities {portfolio} {about.name}",
        about.problem.label,
        data,
        frames,
        group=f"probabilities {portfolio} {about.tag}",
    )


def front_shares(source: analysis.Source) -> Figure:
    """Where the points of one portfolio's final front came from."""
    about = subject(source)
    portfolio = only(about.selection.strategies, "strategy")
    members = analysis.member_probabilities(about.selection)["member"].unique().tolist()
    shares = dict.fromkeys([*members, "initial"], 0.0) | dict(
        analysis.front_shares(about.selection)[["origin", "share"]].to_numpy()
    )
    looks = _member_styles(source, members)
    trace = {
        "type": "bar",
        "orientation": "h",
        "y": list(range(len(shares))),
        "x": list(shares.values()),
        "marker": {"color": [looks[origin].color if origin in looks else _UNOWNED for origin in shares]},
        "texttemplate": "%{x:.0%}",
        "textposition": "outside",
        "cliponaxis": False,
        "hovertext": [plain(origin) for origin in shares],
        "hovertemplate": "%{hovertext}: %{x:.1%}<extra></extra>",
    }
    x_axis = axis("Share of the final front (mean)", range=[0, 1.1], tickformat=".0%", fixedrange=True)
    frames = layout(x_axis, row_axis(list(shares)), rows_height(list(shares)), bargap=0.35)
    return Figure(
        f"front shares {portfolio} {about.name}",
        about.problem.label,
        [trace],
        frames,
        group=f"front shares {portfolio} {about.tag}",
    )


def _member_styles(source: analysis.Source, members: list[str]) -> dict[str, Style]:
    """A member that also runs alone keeps that look; the others get ones that no strategy has."""
    looks = styles(source)
    strangers = [member for member in members if member not in looks]
    return looks | {member: nth_style(place) for place, member in enumerate(strangers, len(looks))}
