"""The tabs of the report and the dashboard. Each fills a page from a selection of the results."""

from hedgerow import analysis
from hedgerow_dashboards.page import View
from hedgerow_dashboards.views import (
    convergence,
    finals,
    fronts,
    overview,
    portfolios,
    runs,
    runtime,
    statistics,
    surrogates,
)


def _has_results(selection: analysis.Selection) -> bool:
    return bool(selection.cases)


REPORTED = [
    View("overview", "Overview", overview.fill, lambda selection: True),
    View("convergence", "Convergence", convergence.fill, _has_results),
    View("finals", "Final scores", finals.fill, _has_results),
    View("fronts", "Fronts", fronts.fill, fronts.applies),
    View("runtime", "Runtime", runtime.fill, _has_results),
    View("portfolios", "Portfolios", portfolios.fill, portfolios.applies),
    View("statistics", "Statistics", statistics.fill, statistics.applies),
    View("surrogates", "Surrogates", surrogates.fill, surrogates.applies),
]
LIVE = [*REPORTED, View("runs", "Runs", runs.fill, lambda selection: True)]
