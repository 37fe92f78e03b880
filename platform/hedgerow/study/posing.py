"""A problem entry, resolved: its protocol, its identity and what the store keeps of it."""

import json
import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from hedgerow.contracts.count import resolve_count
from hedgerow.contracts.problem import Problem
from hedgerow.contracts.streams import stream
from hedgerow.domain.records import Records, read_records
from hedgerow.domain.space import Space
from hedgerow.loop.evaluating.measuring import measure
from hedgerow.loop.job import Protocol
from hedgerow.plugins.identity import digest, identity
from hedgerow.plugins.sources import Snapshot
from hedgerow.store.manifest import ProblemInfo
from hedgerow.study.entries import Entry
from hedgerow.study.form import MAX_BUDGET, Noise, ProblemKeys

_RANGE_POINTS = 1024


@dataclass(frozen=True)
class PosedProblem:
    entry: Entry[Problem, ProblemKeys]
    info: ProblemInfo
    protocol: Protocol

    @property
    def problem(self) -> Problem:
        return self.entry.part


def pose(entry: Entry[Problem, ProblemKeys], folder: Path, sources: Snapshot) -> PosedProblem:
    problem, keys, space = entry.part, entry.keys, entry.part.space()
    if keys.log_loss and not problem.is_cheap():
        raise ValueError("`log_loss` evaluates points outside the budget, so it needs a problem that is marked cheap")
    earlier = None if keys.earlier is None else _earlier_results(folder / Path(keys.earlier).expanduser(), space)
    noise_std = _noise_std(keys.noise, problem, space)
    noisy = problem.noise_free() is False
    initial, budget, exhausted = _counts(
        keys, space, earlier, may_repeat=bool(noisy or keys.noise.of_mean or noise_std)
    )
    protocol = Protocol(
        initial, budget, keys.design, keys.noise.of_mean, noise_std, keys.log_loss, keys.durations, earlier
    )
    # Keys at their defaults stay out of the identity, so that adding one changes none.
    posing = keys.model_dump(include={"design", "log_loss", "durations"}, exclude_defaults=True)
    posing |= keys.noise.model_dump(exclude_defaults=True)
    posing |= {"initial": initial} | ({} if earlier is None else {"earlier": identity(vars(earlier))})
    reference = None if space.reference is None or None in space.reference else list(space.reference)
    info = ProblemInfo(
        label=entry.label,
        key=digest([identity(problem, sources), problem.raised_versions(), space.model_dump(), posing]),
        spec=as_json_data(problem.spec()),
        space=space,
        simulator=simulator_key(problem),
        initial=initial,
        budget=budget,
        earlier=len(earlier or ()),
        exhausted=exhausted,
        noise=keys.noise.of_mean,
        noise_std=noise_std,
        noise_of_range=keys.noise.of_range or None,
        noise_free=True if noisy and problem.knows_truth() else problem.noise_free(),
        noisy=noisy,
        durations=keys.durations,
        reference=reference,
        best_front=_best_front(problem, space),
        best_hypervolume=None if reference is None else problem.best_hypervolume(),
    )
    return PosedProblem(entry, info, protocol)


def simulator_key(problem: Problem) -> str | None:
    """The identity under which an expensive problem's evaluations are kept."""
    return None if problem.is_cheap() else digest([identity(problem.evaluation_identity()), problem.raised_versions()])


def as_json_data(spec: dict[str, Any]) -> dict[str, Any]:
    """Whatever a plugin's options hold."""
    return json.loads(json.dumps(spec, default=repr))


def _counts(keys: ProblemKeys, space: Space, earlier: Records | None, may_repeat: bool) -> tuple[int, int, bool]:
    """The points of round 0 and of the whole run, and whether the space has fewer than the budget.

    Earlier results count towards `initial`, and cost nothing of the budget.
    """
    if keys.budget is None:
        raise ValueError("there is no `budget`; give the study or this problem its number of evaluations")
    initial, budget = (resolve_count(count, len(space.variables)) for count in (keys.initial, keys.budget))
    known, domain = len(earlier or ()), space.domain
    design = max(initial - known, 0)
    if initial < 1 or design > budget:
        raise ValueError(f"`budget` ({budget}) counts all evaluations, so `initial` ({initial}) must be from 1 to that")
    if known + budget > MAX_BUDGET:
        raise ValueError(f"`budget` is {known + budget:,}, and the limit is {MAX_BUDGET:,}")
    if domain.size is None:
        return known + design, known + budget, False
    used = space.to_unit(earlier.x) if earlier else np.empty((0, len(space.variables)))
    left = domain.size - int((domain.contains(used) & domain.is_first(used)).sum())
    exhausted = budget > left and not may_repeat
    return known + min(design, left), known + (left if exhausted else budget), exhausted


def _earlier_results(path: Path, space: Space) -> Records:
    records, waiting, _ = read_records(path, space)
    if waiting.any():
        logging.getLogger("hedgerow").warning("%s: %d rows have no results yet, and are left out", path, waiting.sum())
    if waiting.all():
        raise ValueError(f"{path} holds no results")
    warn_of_illegal_rows(records[~waiting], space, path)
    return records[~waiting]


def warn_of_illegal_rows(records: Records, space: Space, file: Any) -> None:
    if illegal := int((~space.admits(records.x)).sum()):
        message = "%s: %d rows lie outside the bounds or break a constraint on the variables, and are not scored"
        logging.getLogger("hedgerow").warning(message, file, illegal)


def _noise_std(noise: Noise, problem: Problem, space: Space) -> tuple[float, ...] | None:
    """An objective's range is taken over a fixed Sobol design and the corners nearest to it, whatever the seed."""
    objectives = len(space.objectives)
    if noise.std and len(noise.std) not in (1, objectives):
        raise ValueError(f"`noise` needs a `std` for each of the {objectives} objectives, or one for all")
    if not noise.of_range:
        return tuple(noise.std * (objectives // len(noise.std))) if any(noise.std) else None
    if not problem.is_cheap():
        raise ValueError("`noise: {of_range: ...}` evaluates points outside the budget; give `std` for this problem")
    own = problem.fresh_copy()
    own.prepare()
    design = space.domain.design("sobol", _RANGE_POINTS, stream(0, 0, "range"))
    corners = space.domain.project(np.unique(design.round(), axis=0))
    points = space.to_native(np.vstack([design, corners]))
    rows = measure(own, points, objectives, 0, range(len(points)))
    if not (values := [row["f"] for row in rows if not row.get("error")]):
        raise ValueError(f"`noise` needs the objectives' ranges, but every evaluation failed:\n{rows[0]['error']}")
    return tuple((noise.of_range * np.ptp(values, axis=0)).tolist())


def _best_front(problem: Problem, space: Space) -> list[list[float]] | None:
    if (front := problem.best_front()) is None:
        return None
    front = np.asarray(front, dtype=float)
    if front.shape[1:] != (len(space.objectives),) or not len(front) or not np.isfinite(front).all():
        raise ValueError(f"best_front() must give finite k × {len(space.objectives)} values, not {front.shape}")
    return front.tolist()
