"""The resolved study as a store keeps it: all that is needed to read results without the study's code."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from pydantic import BaseModel

from hedgerow.domain.space import Space
from hedgerow.plugins.identity import digest
from hedgerow.store.schema import FORMAT


class ProblemInfo(BaseModel):
    """A problem entry. Values are in the user's units and directions."""

    label: str
    key: str  # its identity with the protocol, the budget aside
    spec: dict[str, Any]  # `use` and options
    space: Space
    initial: int
    budget: int
    noise: float
    reference: list[float] | None  # the one used for scoring
    reference_derived: bool = False  # from an initial design, because the problem declares none
    best_front: list[list[float]] | None
    best_hypervolume: float | None
    best_is_found: bool = False  # no best front is known, so the best found in this store stands in
    hypervolume_approximate: bool = False


class StrategyInfo(BaseModel):
    label: str
    key: str
    spec: dict[str, Any]
    engine: str


class Declined(BaseModel):
    problem: str
    strategy: str
    batch_size: int
    reason: str


class Published(BaseModel):
    """A figure from a paper, shown beside ours."""

    problem: str
    strategy: str
    metric: str  # a column of `runs`
    value: float
    spread: float | None = None
    statistic: str = "mean"
    batch_size: int | None = None
    source: str = ""


class Cell(NamedTuple):
    """One run of the grid."""

    run_id: str
    lineage: str  # shared by runs that differ only in their budget
    problem: ProblemInfo
    strategy: StrategyInfo
    batch_size: int
    seed: int


class Manifest(BaseModel):
    format: int = FORMAT
    name: str
    description: str = ""
    problems: list[ProblemInfo]
    strategies: list[StrategyInfo]
    batch_sizes: list[int]
    seeds: list[int]
    added: dict[str, list[int]] = {}  # seeds and batch sizes that only the command line asked for
    declined: list[Declined] = []
    published: list[Published] = []
    baseline: str | None = None  # the label of the strategy that the others are compared with

    def cells(self) -> Iterator[Cell]:
        """The planned runs, in the order of the tables."""
        declined = {(each.problem, each.strategy, each.batch_size) for each in self.declined}
        for problem in self.problems:
            for strategy in self.strategies:
                for q in self.batch_sizes:
                    if (problem.label, strategy.label, q) not in declined:
                        for seed in self.seeds:
                            lineage = digest([problem.key, strategy.key, q, seed])
                            yield Cell(digest([lineage, problem.budget]), lineage, problem, strategy, q, seed)
