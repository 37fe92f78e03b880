"""The migration from store format 1, whose run ids were made by other rules.

Such a store opens as it is. When a study runs in it, the runs that are still valid are copied to their new ids, and its
simulators' evaluations get the keys by which runs now share them. Nothing old is changed or removed.
"""

import inspect
import json
import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import product
from types import CodeType, FunctionType, ModuleType
from typing import Any, get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel

from hedgerow.contracts.part import Part
from hedgerow.contracts.problem import Problem
from hedgerow.domain.domain import Design
from hedgerow.loop.evaluating.calls import CallNames
from hedgerow.loop.rows import Events, Row, latest, of_kind
from hedgerow.plugins.identity import Describer, all_options, at_built_in_default, digest, fingerprint, identity
from hedgerow.store.manifest import Manifest, PlannedRun, ProblemInfo, StrategyInfo
from hedgerow.store.schema import LOG
from hedgerow.store.store import Store
from hedgerow.study.posing import PosedProblem, simulator_key
from hedgerow.study.study import Study

_SEEDS_NUMPY = re.compile(r"\b(np|numpy)\.random(\.| import .*)seed\b")
# Failures that were that release's doing: extras that were not numbers, and a worker that was told to stop.
_FALSE_FAILURE = re.compile(r"InputError: the function must return a number for |^SystemExit", re.MULTILINE)


def carry_over(store: Store, study: Study, manifest: Manifest) -> None:
    """Bring what the store's format-1 studies have in common with this one into format 2."""
    if not (old_studies := [each for each in store.studies() if each.format == 1]):
        return
    texts = [(store.files.read(path) or b"").decode(errors="replace") for path in store.files.sizes("sources")]
    present = {run_id for table in store.log.scan(["run_id"]) for run_id in table["run_id"].unique().to_pylist()}
    moves: dict[
        str, tuple[PlannedRun, PlannedRun | None, str | None]
    ] = {}  # by old id: the old run, the new one, the simulator
    references = store.references()
    for old_study in old_studies:
        strategies = {old.key: _same_strategy(old, study, manifest, texts) for old in old_study.strategies}
        problems = {old.key: _same_problem(old, study, texts) for old in old_study.problems}
        for cell in old_study.cells():
            (problem, simulator), strategy = problems[cell.problem.key], strategies[cell.strategy.key]
            heir = None
            # A cheap run stays valid only if no built-in code in it has changed.
            if problem and strategy and (simulator or strategy.key == strategy.lasting_key):
                heir = PlannedRun.of(problem, strategy, cell.batch_size, "batch", cell.seed)
            if problem and cell.problem.key in references:
                store.freeze({problem.key: references[cell.problem.key]})
            if cell.run_id in present and (heir or simulator) and _new_id(cell, heir) not in present:
                moves[cell.run_id] = cell, heir, simulator
    wanted = pa.array(list(moves), pa.string())
    old_rows = (
        row for table in store.log.scan() for row in table.filter(pc.is_in(table["run_id"], wanted)).to_pylist()
    )
    if rows := [row for run_id, events in latest(old_rows).items() for row in _moved(events, *moves[run_id])]:
        store.log.append([pa.Table.from_pylist(rows, LOG)])


def _moved(events: Events, old: PlannedRun, heir: PlannedRun | None, simulator: str | None) -> Iterator[Row]:
    names = CallNames(simulator or "", old.problem.space, old.seed, noisy=False)
    proposals = {row["position"]: row["points"] for row in of_kind(events, "proposal")}
    for (kind, index), row in sorted(events.items()):
        if kind == "evaluation" and _FALSE_FAILURE.search(row["error"] or ""):
            continue
        if simulator and kind == "evaluation":
            later = index - old.problem.initial
            round, place = (0, index) if later < 0 else (later // old.batch_size + 1, later % old.batch_size)
            if round in proposals:
                x = old.problem.space.to_native(np.array(proposals[round][place])).tolist()
                row = row | {"x": x, "call": names.next(x)[0], "duration": row["cpu_seconds"]}
        if heir or row["call"]:
            yield row | {"run_id": _new_id(old, heir), "lineage": heir.lineage if heir and kind == "start" else None}


def _new_id(old: PlannedRun, heir: PlannedRun | None) -> str:
    """A run that the study lacks leaves only its calls, under an id of their own."""
    return heir.run_id if heir else digest(["calls", old.run_id])


def _same_strategy(old: StrategyInfo, study: Study, manifest: Manifest, texts: list[str]) -> StrategyInfo | None:
    for new in manifest.strategies:
        if digest([1, _Format1(old.spec, texts).describe(study.strategies[new.label].part)]) == old.key:
            return new
    return None


def _same_problem(old: ProblemInfo, study: Study, texts: list[str]) -> tuple[ProblemInfo | None, str | None]:
    """The entry that poses the same problem, at the old budget, and the simulator's key where its code is the same."""
    simulator = None
    for posed in study.problems.values():
        describer = _Format1(old.spec, texts)
        if (then := _as_it_was(posed, old, describer)) is None:
            continue
        if describer.seeds_numpy:
            warning = "%s seeds NumPy's global generator, which gave other numbers in format 1, so it is run again"
            logging.getLogger("hedgerow").warning(warning, old.label)
            break
        problem, posing = then
        simulator = simulator_key(problem)
        protocol = posed.protocol
        is_plain = not (protocol.noise_std or protocol.durations or protocol.earlier or posed.problem.raised_versions())
        now = [protocol.initial, protocol.noise, protocol.design, protocol.log_loss]
        if is_plain and posing == now and identity(problem) == identity(posed.problem):
            return posed.info.model_copy(update={"budget": old.budget}), simulator
    return None, simulator


def _as_it_was(posed: PosedProblem, old: ProblemInfo, describer: "_Format1") -> tuple[Problem, list[Any]] | None:
    """Today's code with the old options, and the old protocol, if together they give the old key."""
    problem, kind = posed.problem, type(posed.problem)
    if old.spec["use"].rpartition(":")[2] != problem.spec()["use"].rpartition(":")[2]:
        return None
    code = {kind.option_key(key): value for key, value in problem if callable(value) or isinstance(value, Part)}
    candidates = [problem]
    with suppress(ValueError):
        candidates.append(
            kind.model_validate({key: code.get(key, each) for key, each in old.spec.items() if key != "use"})
        )
    for candidate, design in product(candidates, get_args(Design)):
        posing = [old.initial, old.noise, design, posed.protocol.log_loss]
        if digest([describer.describe(candidate), old.space.model_dump(), posing]) == old.key:
            return candidate, posing
    return None


class _Format1(Describer):
    """Identity as format 1 had it: every option of that time, built-in versions, and source as text."""

    def __init__(self, spec: Mapping[str, Any], stored_texts: list[str]) -> None:
        super().__init__(None)
        self.spec, self.stored_texts, self.seeds_numpy = json.dumps(spec), stored_texts, False

    def options(self, model: BaseModel) -> dict[str, Any]:
        existed = {key: f'"{field.alias or key}":' in self.spec for key, field in type(model).model_fields.items()}
        return {
            key: value
            for key, value in all_options(model).items()
            if existed[key] or not at_built_in_default(model, key)
        }

    def built_in(self, code: type | FunctionType) -> Any:
        is_part = isinstance(code, type) and issubclass(code, Part)
        return [code.__name__, [2, 1] if code.__name__ == "Auto" else [1] if is_part else []]

    def compiled(self, code: CodeType) -> Any:
        self.seeds_numpy |= "seed" in code.co_names and not {"np", "numpy"}.isdisjoint(code.co_names)
        return [code.co_code.hex(), code.co_names, self.describe(code.co_consts)]

    def is_defined(self, code: type | FunctionType, module: ModuleType) -> bool:
        return inspect.unwrap(getattr(module, code.__qualname__, code)) is inspect.unwrap(code)

    def adds_nothing(self, wrapper: Any) -> bool:
        return True

    def source(self, text: str) -> str:
        """The stored text with the same code, in case its comments have changed since."""
        self.seeds_numpy |= bool(_SEEDS_NUMPY.search(text))
        if text in self.stored_texts:
            return text
        return next((stored for stored in self.stored_texts if _fingerprint(stored) == fingerprint(text)), text)


def _fingerprint(text: str) -> str | None:
    try:
        return fingerprint(text)
    except (SyntaxError, ValueError):  # a damaged file
        return None
