"""The resolved study as a store keeps it: all that is needed to read results without the study's code."""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

from pydantic import BaseModel

from hedgerow.domain.space import Space
from hedgerow.loop.schedules import ScheduleName
from hedgerow.plugins.identity import digest
from hedgerow.store.schema import FORMAT


class ProblemInfo(BaseModel):
    """A problem entry. Values are in the user's units and directions."""

    label: str
    key: str  # its identity with the protocol, the budget aside
    spec: dict[str, Any]  # `use` and options
    space: Space
    simulator: str | None = None  # for an expensive problem, the identity under which its evaluations are kept
    initial: int  # earlier results included
    budget: int  # likewise
    earlier: int = 0  # results that every run starts from
    exhausted: bool = False  # the budget was cut to the number of points that the space has
    noise: float  # the study's, as a share of each objective's mean over the initial design, or
    noise_std: list[float] | None = None  # in the objectives' own units
    noise_of_range: float | None = None  # what `noise_std` was derived from, if anything
    noise_free: bool | None = None  # whether `f` is free of noise; None if that is not known
    noisy: bool = False  # the problem has noise of its own
    durations: str | None = None  # their distribution, where the clock is simulated
    reference: list[float] | None  # the one used for scoring
    reference_derived: bool = False  # from an initial design, because the problem declares none
    best_front: list[list[float]] | None
    best_hypervolume: float | None
    best_is_found: bool = False  # no best front is known, so the best found in this store stands in
    hypervolume_approximate: bool = False


class StrategyInfo(BaseModel):
    label: str
    key: str
    lasting_key: str = ""  # without the versions of built-in code, which an expensive run outlives
    spec: dict[str, Any]
    engine: str
    imported: bool = False  # its runs were made elsewhere, from their own initial designs
    imported_runs: dict[str, str] = {}  # the digest of each one's results, by `place`

    @staticmethod
    def place(problem: str, batch_size: int, seed: int) -> str:
        return f"{batch_size} {seed} {problem}"


class Declined(BaseModel):
    problem: str
    strategy: str
    batch_size: int
    schedule: str = "batch"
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


class PlannedRun(NamedTuple):
    """One run of the grid."""

    run_id: str
    lineage: str  # shared by runs that differ only in their budget
    problem: ProblemInfo
    strategy: StrategyInfo
    batch_size: int
    schedule: ScheduleName
    seed: int

    @classmethod
    def of(
        cls, problem: ProblemInfo, strategy: StrategyInfo, q: int, schedule: ScheduleName, seed: int
    ) -> "PlannedRun":
        strategy_key = strategy.lasting_key if problem.simulator else strategy.key
        if strategy.imported:
            strategy_key = digest([strategy.key, strategy.imported_runs[strategy.place(problem.label, q, seed)]])
        lineage = digest([problem.key, strategy_key, q, seed, *([] if schedule == "batch" else [schedule])])
        return cls(digest([lineage, problem.budget]), lineage, problem, strategy, q, schedule, seed)


class Manifest(BaseModel):
    format: int = FORMAT
    name: str
    description: str = ""
    problems: list[ProblemInfo]
    strategies: list[StrategyInfo]
    batch_sizes: list[int]
    schedules: list[ScheduleName] = ["batch"]
    seeds: list[int]
    added: dict[str, list[int]] = {}  # seeds and batch sizes that only the command line asked for
    declined: list[Declined] = []
    published: list[Published] = []
    baseline: str | None = None  # the label of the strategy that the others are compared with

    def cells(self) -> Iterator[PlannedRun]:
        """The planned runs, in the order of the tables."""
        declined = {(each.problem, each.strategy, each.batch_size, each.schedule) for each in self.declined}
        for problem, strategy, q, schedule in product(self.problems, self.strategies, self.batch_sizes, self.schedules):
            if (problem.label, strategy.label, q, schedule) not in declined:
                for seed in self.seeds:
                    if not strategy.imported or strategy.place(problem.label, q, seed) in strategy.imported_runs:
                        yield PlannedRun.of(problem, strategy, q, schedule, seed)
