"""Each portfolio's members."""

from hedgerow import analysis
from hedgerow_dashboards import figures
from hedgerow_dashboards.figures.base import only_batching
from hedgerow_dashboards.page import Heading, Page
from hedgerow_dashboards.tables import Table
from hedgerow_dashboards.text import batching, batching_tag
from hedgerow_dashboards.views import errors
from hedgerow_dashboards.views.common import choose_batch_size, each_problem, unfinished


def applies(selection: analysis.Selection) -> bool:
    return bool(analysis.portfolio_labels(selection))


def fill(page: Page) -> None:
    label = page.choose("portfolio", "Portfolio", {label: label for label in analysis.portfolio_labels(page.selection)})
    selection = choose_batch_size(page, analysis.select(page.selection, strategy=label))
    detail = "How likely each member was to be drawn in each round, as a mean over seeds."
    page.add(Heading(f"Members of {label}", detail), *unfinished(selection), *errors.members(selection))
    page.add(*(figures.member_probabilities(one) for one in each_problem(selection)))
    page.add(Heading("Shares of the final front", "Where the points on the final front came from."))
    page.add(*(figures.front_shares(one) for one in each_problem(selection)))
    frame = analysis.front_shares(selection)
    shares = frame.set_index(["problem", "origin"])["share"].to_dict()
    origins = list(dict.fromkeys([*analysis.member_probabilities(selection)["member"], "initial", *frame["origin"]]))
    rows = [
        [problem, *(f"{shares.get((problem, origin), 0):.0%}" for origin in origins)]
        for problem in frame["problem"].unique()
    ]
    caption = f"The mean share of each origin in the final front of {label}, at {batching(*only_batching(selection))}."
    name = f"front shares {label} {batching_tag(*only_batching(selection))}"
    page.add(Table(name, "Shares of the final front", caption, ["Problem", *origins], rows, frame))
