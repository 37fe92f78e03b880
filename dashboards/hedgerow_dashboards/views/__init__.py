"""The tabs of the report and the dashboard. Each fills a page from a selection of the results."""

from hedgerow import analysis
from hedgerow_dashboards.page import Page, View
from hedgerow_dashboards.views import (
    convergence,
    designs,
    errors,
    finals,
    fronts,
    overview,
    portfolios,
    runs,
    runtime,
    statistics,
    surrogates,
    targets,
    underway,
)


def _has_results(selection: analysis.Selection) -> bool:
    return bool(selection.cases)


def _overview(page: Page) -> None:
    """Its first block holds the counts. What needs the reader's attention follows at once."""
    overview.fill(page)
    progress = [] if page.selection.cases else underway.blocks(page)
    page.blocks[1:1] = [*errors.members(page.selection), *progress]
    page.add(*errors.evaluations(page.selection))


REPORTED = [
    View("overview", "Overview", _overview, lambda selection: True),
    View("convergence", "Convergence", convergence.fill, convergence.applies),
    View("finals", "Final scores", finals.fill, _has_results),
    View("targets", "Targets", targets.fill, targets.applies),
    View("fronts", "Fronts", fronts.fill, fronts.applies),
    View("designs", "Designs", designs.fill, designs.applies),
    View("runtime", "Runtime", runtime.fill, _has_results),
    View("portfolios", "Portfolios", portfolios.fill, portfolios.applies),
    View("statistics", "Statistics", statistics.fill, statistics.applies),
    View("surrogates", "Surrogates", surrogates.fill, surrogates.applies),
]
LIVE = [*REPORTED, View("runs", "Runs", runs.fill, lambda selection: True)]
