"""The fronts of one seed round by round, and attainment surfaces over all seeds."""

from itertools import combinations, pairwise

from hedgerow import analysis
from hedgerow_dashboards import figures
from hedgerow_dashboards.page import Heading, Note, Page, Slider
from hedgerow_dashboards.text import is_noisy
from hedgerow_dashboards.views.common import choose_batch_size, unfinished, without_results, yardsticks

# A report cannot hold every evaluation of a large study, so it holds the first seeds; the dashboard has them all.
_REPORTED_EVALUATIONS, _REPORTED_SEEDS = 50_000, 3


def applies(selection: analysis.Selection) -> bool:
    return bool(_problems(selection))


def fill(page: Page) -> None:
    label = page.choose("problem", "Problem", {label: label for label in _problems(page.selection)})
    several = [name for name in page.selection.problems if len(page.selection.results.problems[name].space.signs) > 1]
    page.add(*without_results(analysis.select(page.selection, problem=several)))
    selection = choose_batch_size(page, analysis.select(page.selection, problem=label))
    (case,) = selection.cases
    backdrop = "the best front found" if case.problem.best_is_found else "the best known front"
    if page.choose("show", "Show", {"seed": "One seed", "attainment": "All seeds"}) == "attainment":
        detail = (
            "Half of the seeds reached each line, and between a quarter and three quarters reached its band. "
            f"Grey is {backdrop}."
        )
        names = list(case.problem.space.objectives)
        page.add(Heading("Attainment surfaces", detail), *unfinished(selection), *yardsticks(selection))
        pairs = combinations(names, 2) if len(names) <= 4 else pairwise(names)
        page.add(*(figures.attainment(selection, pair) for pair in pairs))
        return
    seeds = [seed for seed, runs in zip(selection.seeds, case.finished.T) if runs.any()]
    per_seed = sum(each.problem.budget * len(each.strategies) for each in page.selection.cases)
    offered = seeds if page.live else seeds[: min(max(_REPORTED_EVALUATIONS // per_seed, 1), _REPORTED_SEEDS)]
    one = analysis.select(selection, seed=page.choose("seed", "Seed", {seed: str(seed) for seed in offered}, vary=True))
    detail = f"Grey is {backdrop}. Hover over a point for its inputs."
    if case.problem.space.n_constraints:
        detail += " Only feasible points count; the pale ones are infeasible, and would otherwise be undominated."
    page.add(Heading("Fronts", detail), *unfinished(one), *yardsticks(one), Slider(case.evaluations.tolist()))
    page.add(figures.front(one), *([figures.front(one, observed=True)] if is_noisy(case.problem) else []))
    if len(offered) < len(seeds):
        page.add(Note(f"This report holds the fronts of {len(offered)} of {len(seeds)} seeds; the dashboard has all."))


def _problems(selection: analysis.Selection) -> list[str]:
    return [case.problem.label for case in selection.cases if case.score == "hypervolume"]
