"""A study, resolved: its parts built and identified, and its grid checked."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import product
from os import PathLike
from typing import Any

import numpy as np

from hedgerow.contracts.count import resolve_count
from hedgerow.contracts.part import brief
from hedgerow.contracts.problem import Problem
from hedgerow.contracts.search import Search
from hedgerow.contracts.strategy import Setting, Strategy, why_declined
from hedgerow.contracts.surrogate import Surrogate
from hedgerow.loop.job import Job, Protocol
from hedgerow.loop.provenance import versions
from hedgerow.plugins.identity import NUMERICS_VERSION, digest, identity
from hedgerow.plugins.sources import Snapshot
from hedgerow.store.manifest import Cell, Declined, Manifest, ProblemInfo, Published, StrategyInfo
from hedgerow.store.schema import RUNS
from hedgerow.study import form as limits
from hedgerow.study.document import read
from hedgerow.study.entries import Entry, find_label, read_entries, settle
from hedgerow.study.form import Posing, Running, StudyForm

StudySource = str | PathLike[str] | Mapping[str, Any]


class Study:
    def __init__(self, source: StudySource) -> None:
        self.document = document = read(source)
        self.sources: Snapshot = {}  # of all plugins
        with document.at():
            self.form = form = StudyForm.model_validate(document.data)
        context: dict[str, Any] = {"folder": document.folder, "defaults": {}}
        for name, base in (("surrogate", Surrogate), ("search", Search)):
            if (written := getattr(form, name)) is not None:
                with document.at(name):
                    context["defaults"][name] = base.model_validate(written, context={"folder": document.folder})

        problems = read_entries(document, form, "problems", Problem, Posing, context)
        posed = {}
        for problem in problems:
            with document.at(*problem.place):
                posed[id(problem)] = info, protocol = _pose(problem, self.sources)
            problem.key = digest([info.key, protocol.budget])
        self.problem_labels = settle(document, problems)
        self.problems = {entry.label: Posed(entry.part, *posed[id(entry)]) for entry in problems}

        strategies = read_entries(document, form, "strategies", Strategy, Running, context)
        for strategy in strategies:
            with document.at(*strategy.place):
                strategy.key = digest([NUMERICS_VERSION, identity(strategy.part, self.sources)])
        self.strategy_labels = settle(document, strategies)
        self.strategies = {entry.label: entry for entry in strategies}
        self._shared: dict[tuple[str, str], tuple[str, str]] = {}

    def manifest(self, added: Mapping[str, list[int]]) -> Manifest:
        """`added` are seeds and batch sizes beyond the file's."""
        form, document = self.form, self.document
        added = {name: sorted(set(values) - set(getattr(form, name))) for name, values in added.items()}
        seeds, batch_sizes = (getattr(form, name) + added.get(name, []) for name in ("seeds", "batch_sizes"))
        each = len(self.strategies) * len(batch_sizes) * len(seeds)
        if (runs := each * len(self.problems)) > limits.MAX_RUNS:
            raise document.error((), f"the grid has {runs:,} runs, and the limit is {limits.MAX_RUNS:,}; split it")
        if (total := each * sum(posed.protocol.budget for posed in self.problems.values())) > limits.MAX_EVALUATIONS:
            raise document.error((), f"the grid has {total:,} evaluations; the limit is {limits.MAX_EVALUATIONS:,}")
        with document.at("baseline"):
            baseline = form.baseline and find_label(form.baseline, self.strategy_labels, "strategy")
        return Manifest(
            name=form.name or document.name,
            description=form.description,
            problems=[posed.info.model_copy(update={"label": label}) for label, posed in self.problems.items()],
            strategies=[
                StrategyInfo(label=label, key=entry.key, spec=_plain(entry.part.spec()), engine=_engine(entry.part))
                for label, entry in self.strategies.items()
            ],
            batch_sizes=batch_sizes,
            seeds=seeds,
            added={name: values for name, values in added.items() if values},
            declined=self._declined(batch_sizes),
            published=self._published,
            baseline=baseline,
        )

    def job(self, cell: Cell) -> Job:
        posed, strategy = self.problems[cell.problem.label], self.strategies[cell.strategy.label].part
        if (pair := (cell.problem.label, cell.strategy.label)) not in self._shared:
            specs = {"problem": cell.problem.spec, "strategy": cell.strategy.spec}
            settings = {kind: {k: v for k, v in spec.items() if k != "label"} for kind, spec in specs.items()}
            self._shared[pair] = json.dumps(settings | asdict(posed.protocol)), versions(posed.problem, strategy)
        identifiers = cell.run_id, cell.lineage
        return Job(
            *identifiers, posed.problem, posed.protocol, strategy, cell.batch_size, cell.seed, *self._shared[pair]
        )

    def _declined(self, batch_sizes: list[int]) -> list[Declined]:
        declined = []
        for (name, posed), (label, entry), q in product(self.problems.items(), self.strategies.items(), batch_sizes):
            space, budget = posed.info.space, posed.protocol.budget
            with self.document.at(*entry.place):
                reason = why_declined(
                    entry.part, Setting(len(space.variables), len(space.objectives), q, budget=budget)
                )
            if reason:
                declined.append(Declined(problem=name, strategy=label, batch_size=q, reason=reason))
        return declined

    @cached_property
    def _published(self) -> list[Published]:
        """A published strategy need not be among ours."""
        published = []
        for position, entry in enumerate(self.form.published):
            with self.document.at("published", position):
                if entry.metric not in RUNS.names:
                    raise ValueError(
                        f"the metric must be a column of `runs`, such as hypervolume, not '{entry.metric}'"
                    )
                labels = {
                    "problem": find_label(entry.problem, self.problem_labels, "problem"),
                    "strategy": self.strategy_labels.get(entry.strategy, entry.strategy),
                }
            published.append(Published(**dict(entry) | labels))
        return published


@dataclass(frozen=True)
class Posed:
    problem: Problem
    info: ProblemInfo
    protocol: Protocol


def _pose(entry: Entry[Problem, Posing], sources: Snapshot) -> tuple[ProblemInfo, Protocol]:
    problem, keys, space = entry.part, entry.keys, entry.part.space()
    if keys.budget is None:
        raise ValueError("there is no `budget`; give the study or this problem its number of evaluations")
    initial, budget = (resolve_count(count, len(space.variables)) for count in (keys.initial, keys.budget))
    if not 1 <= initial <= budget:
        raise ValueError(f"`budget` ({budget}) counts all evaluations, so `initial` ({initial}) must be from 1 to that")
    if budget > limits.MAX_BUDGET:
        raise ValueError(f"`budget` is {budget:,}, and the limit is {limits.MAX_BUDGET:,}")
    if keys.log_loss and not problem.is_cheap():
        raise ValueError("`log_loss` evaluates points outside the budget, so it needs a problem that is marked cheap")
    if (front := problem.best_front()) is not None:
        front = np.asarray(front, dtype=float)
        if front.shape[1:] != (len(space.objectives),) or not len(front) or not np.isfinite(front).all():
            raise ValueError(f"best_front() must give finite k × {len(space.objectives)} values, not {front.shape}")
    posing = [initial, keys.noise, keys.design, keys.log_loss]
    info = ProblemInfo(
        label=entry.label,
        key=digest([identity(problem, sources), space.model_dump(), posing]),
        spec=_plain(problem.spec()),
        space=space,
        initial=initial,
        budget=budget,
        noise=keys.noise,
        reference=None if space.reference is None else list(space.reference),
        best_front=None if front is None else front.tolist(),
        best_hypervolume=None if space.reference is None else problem.best_hypervolume(),
    )
    return info, Protocol(initial, budget, keys.noise, keys.design, keys.log_loss)


def _plain(spec: dict[str, Any]) -> dict[str, Any]:
    """As JSON data, whatever a plugin's options hold."""
    return json.loads(json.dumps(spec, default=repr))


def _engine(strategy: Strategy) -> str:
    """Its kinds of surrogate and search, which decide how its run time may be compared."""
    kinds = (brief(type(part)) for base in (Surrogate, Search) for part in strategy.parts() if isinstance(part, base))
    return " + ".join(dict.fromkeys(kinds)) or "none"
