"""Single runs, evaluation by evaluation, in terms that need no best front."""

from hedgerow import ProblemInfo, analysis
from hedgerow_dashboards.figures.base import Figure, axis, groups, layout, only_problem, series
from hedgerow_dashboards.style import styles
from hedgerow_dashboards.text import batching_label


def best_so_far(source: analysis.Source, status: str | None = None) -> Figure:
    """A line for each run of one problem, or each with this status: its hypervolume, or its best value."""
    selection, looks = analysis.select(source), styles(source)
    problem, frame = only_problem(selection), analysis.best_so_far(selection, status)
    data, shown = [], []
    for _, rows in groups(frame, "run_id"):
        label, run = rows["strategy"][0], batching_label(rows["batch_size"][0], rows["schedule"][0])
        line = series(label, looks[label], 5, x=rows["evaluations"], y=rows["best"], mode="lines+markers")
        line["line"]["shape"], line["marker"]["maxdisplayed"] = "hv", 30
        hover = f"%{{y:.6g}} at %{{x}}<br>{run}, seed {rows['seed'][0]}"
        data.append(line | {"hovertemplate": hover, "showlegend": label not in shown})
        shown.append(label)
    frames = layout(axis("Evaluations", range=[0, 1.02 * problem.budget]), axis(best_name(problem)))
    name = f"best so far {problem.label} {status or 'all'}"
    return Figure(name, f"{problem.label}: so far", data, frames, legend=list(dict.fromkeys(shown)))


def best_name(problem: ProblemInfo) -> str:
    first, *others = problem.space.objectives
    return "Hypervolume" if others else f"Best {first}"
