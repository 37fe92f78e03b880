"""A study, resolved: its parts built and identified, and its grid checked."""

import json
from collections.abc import Mapping
from itertools import product
from os import PathLike
from typing import Any

from hedgerow.contracts.part import brief
from hedgerow.contracts.problem import Problem
from hedgerow.contracts.search import Search
from hedgerow.contracts.strategy import Setting, Strategy, why_declined
from hedgerow.contracts.surrogate import Surrogate
from hedgerow.domain.records import Records
from hedgerow.loop.job import Job
from hedgerow.loop.provenance import versions
from hedgerow.loop.schedules import SCHEDULES
from hedgerow.plugins import registry
from hedgerow.plugins.identity import digest, identity
from hedgerow.plugins.sources import OURS, Snapshot
from hedgerow.store.manifest import Declined, Manifest, PlannedRun, StrategyInfo
from hedgerow.study import form as limits
from hedgerow.study.document import read
from hedgerow.study.entries import Entry, find_label, read_entries, settle
from hedgerow.study.form import ProblemKeys, Resources, StrategyKeys, StudyForm
from hedgerow.study.imported import Imported, read_runs
from hedgerow.study.posing import as_json_data, pose
from hedgerow.study.published import read_published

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

        problems = read_entries(document, form, "problems", Problem, ProblemKeys, context)
        posed = {}
        for problem in problems:
            with document.at(*problem.place):
                posed[id(problem)] = own = pose(problem, document.folder, self.sources)
                if "async" in form.schedules and problem.part.is_cheap() and not problem.keys.durations:
                    raise ValueError("a cheap problem takes no time, so `async` needs `durations`, such as half-normal")
            problem.key = digest([own.info.key, own.protocol.budget])
        self.problem_labels = settle(document, problems)
        self.problems = {entry.label: posed[id(entry)] for entry in problems}

        strategies = read_entries(document, form, "strategies", Strategy, StrategyKeys, context)
        for strategy in strategies:
            with document.at(*strategy.place):
                strategy.key = digest(identity(strategy.part, self.sources))
        self.strategy_labels = settle(document, strategies)
        self.strategies = {entry.label: entry for entry in strategies}
        self._imported = {
            label: self._read_imported(entry, entry.part.file)
            for label, entry in self.strategies.items()
            if isinstance(entry.part, Imported)
        }
        self._published = read_published(document, form.published, self.problem_labels, self.strategy_labels)
        self._shared: dict[tuple[str, str], dict[str, Any]] = {}

    def manifest(self, added: Mapping[str, list[int]]) -> Manifest:
        """`added` are seeds and batch sizes beyond the file's."""
        form, document = self.form, self.document
        added = {name: sorted(set(values) - set(getattr(form, name))) for name, values in added.items()}
        seeds, batch_sizes = (getattr(form, name) + added.get(name, []) for name in ("seeds", "batch_sizes"))
        each = len(self.strategies) * len(batch_sizes) * len(form.schedules) * len(seeds)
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
            strategies=[self._describe(label) for label in self.strategies],
            schedules=form.schedules,
            batch_sizes=batch_sizes,
            seeds=seeds,
            added={name: values for name, values in added.items() if values},
            declined=self._declined(batch_sizes),
            published=self._published,
            baseline=baseline,
        )

    def job(self, cell: PlannedRun) -> Job:
        if (pair := (cell.problem.label, cell.strategy.label)) not in self._shared:
            self._shared[pair] = self._common_to_jobs(cell)
        own: dict[str, Any] = {"batch_size": cell.batch_size, "schedule_name": cell.schedule, "seed": cell.seed}
        if cell.strategy.imported:
            place = cell.strategy.place(cell.problem.label, cell.batch_size, cell.seed)
            own["imported"] = self._imported[cell.strategy.label][place]
        return Job(cell.run_id, cell.lineage, **own, **self._shared[pair])

    def resources(self, cell: PlannedRun) -> tuple[Resources, Resources]:
        """What the run reserves, and what each of its evaluations does.

        An entry's own `resources` go to what it stands for. The study's go to the evaluations of an expensive problem,
        and otherwise to the run. A run that waits lends its CPUs, but nothing else.
        """
        problem, strategy = self.problems[cell.problem.label].entry, self.strategies[cell.strategy.label]
        if problem.part.is_cheap():
            both = (strategy if "resources" in strategy.own else problem).keys.resources
            return both, both
        run = strategy.keys.resources if "resources" in strategy.own else Resources()
        if "resources" in problem.own or "resources" in self.form.model_fields_set:
            return run, problem.keys.resources
        return run, Resources(cpus=run.cpus)

    def _common_to_jobs(self, cell: PlannedRun) -> dict[str, Any]:
        posed, strategy = self.problems[cell.problem.label], self.strategies[cell.strategy.label].part
        specs = {"problem": cell.problem.spec, "strategy": cell.strategy.spec}
        settings = {kind: {k: v for k, v in spec.items() if k != "label"} for kind, spec in specs.items()}
        run, evaluation = self.resources(cell)
        return {
            "problem": posed.problem,
            "simulator": posed.info.simulator,
            "protocol": posed.protocol,
            "strategy": strategy,
            "settings": json.dumps(settings | vars(posed.protocol) | {"earlier": posed.info.earlier}),
            "versions": versions(posed.problem, strategy),
            "run_cpus": run.cpus,
            "evaluation_resources": evaluation.bundle(),
        }

    def _declined(self, batch_sizes: list[int]) -> list[Declined]:
        declined = []
        grid = product(self.problems.items(), self.strategies.items(), batch_sizes, self.form.schedules)
        for (name, posed), (label, entry), q, schedule_name in grid:
            schedule = SCHEDULES[schedule_name](q)
            setting = Setting.of(posed.info.space, schedule.step, schedule.overlapping and q > 1, posed.protocol.budget)
            with self.document.at(*entry.place):
                reason = (
                    self._why_absent(label, name, q, schedule_name)
                    if label in self._imported
                    else why_declined(entry.part, setting)
                )
            if reason:
                cell = {"problem": name, "strategy": label, "batch_size": q, "schedule": schedule_name}
                declined.append(Declined(**cell, reason=reason))
        return declined

    def _why_absent(self, label: str, problem: str, q: int, schedule: str) -> str | None:
        places = (StrategyInfo.place(problem, q, seed) for seed in self.form.seeds)
        is_there = schedule == "batch" and any(place in self._imported[label] for place in places)
        return None if is_there else "its file has no such runs"

    def _describe(self, label: str) -> StrategyInfo:
        entry = self.strategies[label]
        info: dict[str, Any] = {"label": label, "spec": as_json_data(entry.part.spec()), "engine": _engine(entry.part)}
        if label in self._imported:
            runs = {place: digest(identity(vars(records))) for place, records in self._imported[label].items()}
            return StrategyInfo(**info, key=digest(label), imported=True, imported_runs=runs)
        raised = _raised_versions(entry.part)
        return StrategyInfo(**info, key=digest([entry.key, raised]) if raised else entry.key, lasting_key=entry.key)

    def _read_imported(self, entry: Entry[Strategy, StrategyKeys], file: str) -> dict[str, Records]:
        with self.document.at(*entry.place):
            runs = read_runs(file, self.problems, self.problem_labels, self.form.batch_sizes, self.form.seeds)
            return {StrategyInfo.place(run.problem, run.batch_size, run.seed): run.records for run in runs}


def _raised_versions(strategy: Strategy) -> dict[str, int]:
    """A plugin may ask its context for any surrogate, without an option that names it."""
    raised = strategy.raised_versions()
    for surrogate in [] if strategy.is_built_in() else registry.registered("surrogate"):
        if surrogate.module.partition(".")[0] in OURS:
            raised |= surrogate.load()().raised_versions()
    return dict(sorted(raised.items()))


def _engine(strategy: Strategy) -> str:
    """Its kinds of surrogate and search, which decide how its run time may be compared."""
    kinds = (brief(type(part)) for base in (Surrogate, Search) for part in strategy.parts() if isinstance(part, base))
    return " + ".join(dict.fromkeys(kinds)) or "none"
