"""How well the surrogates predict, beside whether catalysts helped."""

from hedgerow import analysis
from hedgerow_dashboards import figures
from hedgerow_dashboards.page import Heading, Note, Page
from hedgerow_dashboards.text import listed
from hedgerow_dashboards.views.common import choose_batch_size, each_problem, unfinished
from hedgerow_dashboards.views.statistics import MAP_KEY, tally, too_few_seeds

_LOG_LOSS = "Log loss is the median on held-out points, with its 95% interval; below 0 the surrogate beats a constant."


def applies(selection: analysis.Selection) -> bool:
    losses = selection.results.arrow["rounds"]["log_loss"]
    return bool(selection.cases and (losses.null_count < len(losses) or _criteria(selection)))


def fill(page: Page) -> None:
    selection = choose_batch_size(page, page.selection)
    pairs = _criteria(selection)
    tests, losses = analysis.compare(selection, pairs), analysis.log_loss(selection)
    if len(tests):
        page.add(Heading("Catalysts and log loss", f"Each catalyst against its base criterion. {MAP_KEY} {_LOG_LOSS}"))
    else:
        page.add(Heading("Log loss", _LOG_LOSS))
    page.add(*unfinished(selection), *too_few_seeds(tests))
    if alone := [label for label in _catalysts(selection) if label in selection.strategies and label not in pairs]:
        page.add(Note(f"No strategy here is the base criterion of {listed(alone)} with the same options."))
    if losses.empty:
        page.add(Note("These runs have no log loss. The study key log_loss sets the number of held-out points."))
    for one in each_problem(selection):
        (problem,) = one.problems
        curves = [figures.log_loss(one, name) for name in losses["objective"][losses["problem"] == problem].unique()]
        if (tests["problem"] == problem).any():
            tiles = figures.significance_map(one, pairs)
            tiles.layout["height"] = max(each.layout["height"] for each in [tiles, *curves])
            page.add(Heading(problem), tiles)
        page.add(*curves)
    if len(tests):
        page.add(tally(analysis.tally(selection, pairs), "its criterion", selection))


def _catalysts(selection: analysis.Selection) -> list[str]:
    return [each.label for each in selection.results.study.strategies if each.spec.get("use") == "catalyst"]


def _criteria(selection: analysis.Selection) -> dict[str, str]:
    """Each catalyst's label, and that of its criterion run alone."""
    catalysts = _catalysts(selection)
    return {outer: inner for outer, inner in analysis.inner_strategies(selection).items() if outer in catalysts}
