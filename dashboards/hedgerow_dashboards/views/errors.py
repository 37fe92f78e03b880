"""What raised within runs that went on: evaluations, and members of portfolios."""

from collections.abc import Iterator

from hedgerow import analysis
from hedgerow_dashboards.page import Block, Heading, Listing, Note
from hedgerow_dashboards.text import counted

_MOST_CAUSES = 10


def members(selection: analysis.Selection) -> Iterator[Block]:
    frame = analysis.failed_members(selection)
    for (portfolio, member), causes in frame.groupby(["strategy", "member"], sort=False):
        rounds = counted(causes["count"].sum(), "round")
        yield Note(f"The member {member} of {portfolio} raised in {rounds}, where its probability is 0.", warning=True)
        for row in causes.head(_MOST_CAUSES).to_dict("records"):
            yield Listing(f"{member}, {counted(row['count'], 'round')}: {row['cause']}", row["error"])
        yield from _more(len(causes), "the members column of the rounds table")


def evaluations(selection: analysis.Selection) -> Iterator[Block]:
    frame = analysis.failed_evaluations(selection)
    if len(frame):
        yield Heading("Failed evaluations", "The first error for each problem and cause.")
    for row in frame.head(_MOST_CAUSES).to_dict("records"):
        inputs = ", ".join(f"{name} = {value!r}" for name, value in row["inputs"].items())
        summary = f"{row['problem']}, {counted(row['count'], 'evaluation')}: {row['cause']}"
        yield Listing(summary, f"At {inputs}\n\n{row['error']}")
    yield from _more(len(frame), "the error column of the evaluations table")


def _more(causes: int, where: str) -> list[Note]:
    return [Note(f"See {where} for {counted(causes - _MOST_CAUSES, 'other cause')}.")] * (causes > _MOST_CAUSES)
