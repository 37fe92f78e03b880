"""Ask and tell: the state that studies use, in the user's names and units."""

import json
import logging
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field

from hedgerow import numerics
from hedgerow.contracts.context import Subject
from hedgerow.contracts.count import Count, resolve_count
from hedgerow.contracts.part import OPTIONS, explained
from hedgerow.contracts.strategy import Setting, Strategy, why_declined
from hedgerow.contracts.streams import stream
from hedgerow.contracts.surrogate import Model, Surrogate
from hedgerow.domain.space import Space
from hedgerow.errors import InputError
from hedgerow.loop.isolation import one_thread
from hedgerow.loop.proposing.observations import Observations
from hedgerow.loop.proposing.services import RoundServices
from hedgerow.loop.state import State
from hedgerow.loop.workers import Workers
from hedgerow.numerics.arrays import Array
from hedgerow.optimizer.insight import total_effects
from hedgerow.optimizer.matching import answered, changes
from hedgerow.optimizer.reading import read_points, read_told
from hedgerow.parts.surrogates.denoising import DENOISING
from hedgerow.store.files import write_whole

FORMAT = 2
_MAX_BATCH = 10_000
_RECENT = 8  # observations from which the user's way of rounding is read

logger = logging.getLogger("hedgerow")


class _Options(BaseModel):
    model_config = OPTIONS

    strategy: Strategy
    seed: int = Field(ge=0)
    initial: Count
    budget: int | None = Field(ge=1)
    noisy: bool


class Optimizer:
    """Proposes points for an experiment that you run yourself. Everything is in your names, units and directions.

    `variables`, `objectives`, `constraints` and `reference` are written as in a study file. `candidates` is a table of
    the only points that may be proposed. Until `initial` points are known or pending, `ask` gives a Sobol design.
    `budget`, the number of evaluations that you plan, is only a hint to strategies that plan ahead. With `noisy`, a
    point may be proposed again.
    """

    def __init__(
        self,
        variables: Mapping[str, Any],
        objectives: Mapping[str, str],
        strategy: Any = "auto",
        seed: int = 0,
        *,
        constraints: Sequence[str] = (),
        reference: Sequence[float | None] | Mapping[str, float | None] | None = None,
        candidates: Any = None,
        initial: int | str = "2d+2",
        budget: int | None = None,
        noisy: bool = False,
    ) -> None:
        with explained():
            space = Space(variables=variables, objectives=objectives, reference=reference, constraints=constraints)
            self._options = _Options(strategy=strategy, seed=seed, initial=initial, budget=budget, noisy=noisy)
        if shared := set(space.variables) & set(space.objectives):
            raise InputError(f"'{min(shared)}' names both a variable and an objective")
        self._candidates = None if candidates is None else read_points(candidates, space)
        self.space = space if self._candidates is None else space.with_candidates(self._candidates)
        self.strategy = self._options.strategy
        self.fallbacks: list[str] = []  # each time that the strategy could not do what it normally does
        self._state = State(self.strategy, self.space, seed, budget, noisy)
        self._x = self._state.x  # the observations' native rows, as they were told
        self._extras: list[dict[str, Any]] = []
        self._models: RoundServices | None = None  # for the data as they stand
        self.strategy.check_installed()
        self._check_setting(1)

    def ask(self, q: int = 1) -> pd.DataFrame:
        """q new points, one column per variable. They stay pending, and are avoided, until they are told.

        A finite space gives fewer once it runs out.
        """
        if not isinstance(q, int | np.integer) or not 1 <= q <= _MAX_BATCH:
            raise InputError(f"q is a whole number from 1 to {_MAX_BATCH:,}, not {q!r}")
        state, before = self._state, (self._state.pending, self._state.designed)
        q = self._room(int(q))
        wanted = resolve_count(self._options.initial, len(self.space.variables)) - len(state.x) - len(state.pending)
        try:
            state.expect(state.design(min(max(wanted, 0), q) if self._known().whole.sum() >= 2 else q))
            if rest := q - (len(state.pending) - len(before[0])):
                self._propose(rest)
        except BaseException:
            state.pending, state.designed = before
            raise
        return self.space.frame(self.space.to_native(state.pending[len(before[0]) :]))

    def tell(self, x: Any, y: Any = None) -> None:
        """Record results, of points that were asked for or of any others.

        Give the points and their results as arrays, DataFrames or mappings; NaN or None marks what is missing, and a
        point without any result has failed. Or give one DataFrame or CSV file with both, as often as it grows: each
        row counts once, a row without results is pending, and the word "failed" marks a failure.
        """
        state, told = self._state, read_told(x, y, self.space)
        points, values = told.records.x, np.hstack([told.records.y, told.records.outcomes])
        # A table of nothing but points that were asked for is news, even if it repeats what earlier ones gave.
        may_be_sheet = told.is_table and not self._are_pending(points)
        changed = changes(points, values, self._x, np.hstack([state.y, state.outcomes]), may_be_sheet)
        for old, row in changed.replacing.items():
            state.y[old], state.outcomes[old] = told.records.y[row], told.records.outcomes[row]
            self._extras[old] |= told.extras[row]

        # Results claim pending points before waiting rows do.
        results, waiting = ([row for row in changed.new if told.waiting[row] == flag] for flag in (False, True))
        unit, answers = self._match(points[results])
        state.tell(unit, told.records.y[results], told.records.outcomes[results], answers[answers >= 0].tolist())
        unit_waiting, answers = self._match(points[waiting])
        state.expect(unit_waiting[answers < 0])
        self._x, self._models = np.vstack([self._x, points[results]]), None
        self._extras += [told.extras[row] for row in results]
        counts = {
            "differ from what was told before, and replace it": changed.corrected,
            "that were told before are not in this sheet, and still count": changed.absent,
            'have no result and are pending; write "failed" where an evaluation failed': len(waiting),
            "lie outside the bounds; they inform the model, and proposals stay inside": (np.abs(unit - 0.5) > 0.5)
            .any(axis=1)
            .sum(),
        }
        for what, count in counts.items():
            if count:
                logger.warning("%d rows %s", count, what)

    def forget(self, x: Any = None) -> None:
        """Give up pending points, by default all, without counting them as failed."""
        points = self.space.to_native(self._state.pending) if x is None else read_points(x, self.space)
        answers = self._match(points)[1]
        if (answers < 0).any():
            raise InputError(f"no pending point lies near {self.space.named(points[answers.argmin()])}")
        self._state.pending = np.delete(self._state.pending, answers, axis=0)

    @property
    def observations(self) -> pd.DataFrame:
        """All that has been told, in order: variables, objectives, outcomes and further outputs. NaN is missing."""
        state, names = self._state, [*self.space.objectives, *self.space.outcomes]
        values = pd.DataFrame(np.hstack([state.y, state.outcomes]), columns=names)
        return pd.concat([self.space.frame(self._x), values, pd.DataFrame(self._extras)], axis=1)

    @property
    def pending(self) -> pd.DataFrame:
        return self.space.frame(self.space.to_native(self._state.pending))

    def front(self, denoised: bool = False) -> pd.DataFrame:
        """The feasible observations that no other beats, from the best to the worst in the first objective.

        With `denoised`, the model's means stand in for the observed objectives, so that no point wins by its noise.
        """
        known, table = self._known(), self.observations
        values, violations = known.minimized, known.violations
        if denoised:
            values = self._model("objectives", DENOISING).mean(known.x)
            violations = self._model("violations", DENOISING).mean(known.x) if self.space.n_constraints else violations
            table[list(self.space.objectives)] = values * self.space.signs
        rows = np.flatnonzero(known.whole & (violations <= 0).all(axis=1) & self.space.meets_known_constraints(self._x))
        if denoised:
            rows = rows[self.space.domain.is_first(known.x[rows])]
        if len(rows):
            distinct, copy_of = np.unique(values[rows], axis=0, return_inverse=True)
            rows = rows[numerics.nondominated(distinct)[copy_of]]
        return table.iloc[rows[np.argsort(values[rows, 0], kind="stable")]]

    def predict(self, points: Any) -> pd.DataFrame:
        """The model's mean of each objective at these points and, as `NAME_std`, its deviation without the noise."""
        unit = self.space.to_unit(read_points(points, self.space))
        with one_thread():
            mean, std = self._model("objectives").predict(unit)
        names = [*self.space.objectives, *(f"{name}_std" for name in self.space.objectives)]
        keeps_index = isinstance(points, pd.DataFrame) and len(points) == len(unit)
        return pd.DataFrame(np.hstack([mean * self.space.signs, std]), points.index if keeps_index else None, names)

    def importance(self) -> pd.DataFrame:
        """For each variable and objective, the share of the model's variation that it causes, alone or with others."""
        with one_thread():
            effects = total_effects(
                self._model("objectives"), self.space.domain, stream(self._state.seed, 0, "effects")
            )
        return pd.DataFrame(effects, list(self.space.variables), list(self.space.objectives))

    def save(self, path: str | PathLike[str]) -> None:
        """As JSON, replacing the file only once the new one is whole."""
        if re.search("<lambda>|<locals>", json.dumps(self.strategy.spec())):
            raise InputError("a lambda or local strategy could not be loaded again; define it at a file's top level")
        state, options = self._state, self._options.model_dump(exclude={"strategy"})
        data = {
            "format": FORMAT,
            "setup": self.space.model_dump() | {"strategy": self.strategy.spec()} | options,
            "candidates": None if self._candidates is None else self._candidates.tolist(),
            "x": self._x.tolist(),
            "y": np.where(np.isnan(state.y), None, state.y).tolist(),  # type: ignore[call-overload]
            "outcomes": np.where(np.isnan(state.outcomes), None, state.outcomes).tolist(),  # type: ignore[call-overload]
            "extras": self._extras,
            "unit": state.x.tolist(),
            "pending": state.pending.tolist(),
            "designed": state.designed,
            "round": state.round,
            "state": state.memory,
            "fallbacks": self.fallbacks,
        }
        write_whole(path, json.dumps(data).encode())

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """An optimizer that goes on exactly as the saved one would. It imports the plugin that the file names."""
        try:
            data = json.loads(Path(path).read_bytes())
            if data["format"] > FORMAT:
                raise InputError(f"it has format {data['format']}; upgrade Hedgerow")
            loaded = cls(**data["setup"])
            loaded._restore(data)
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"cannot load an optimizer from {path}: {error}") from error
        return loaded

    def _restore(self, data: dict[str, Any]) -> None:
        """Format 1 has no candidates, outcomes or extras."""
        state, d, n = self._state, len(self.space.variables), len(data["x"])
        if data.get("candidates"):
            self._candidates = np.array(data["candidates"])
            self.space = state.space = self.space.with_candidates(self._candidates)
        self._x, state.x, state.pending = (np.reshape(data[key], (-1, d)) for key in ("x", "unit", "pending"))
        state.y = np.array(data["y"], dtype=float).reshape(n, len(self.space.objectives))
        state.outcomes = np.array(data.get("outcomes", []), dtype=float).reshape(n, len(self.space.outcomes))
        state.designed, state.round, state.memory = data["designed"], data["round"], data["state"]
        self._extras, self.fallbacks = data.get("extras") or [{} for _ in range(n)], data["fallbacks"]

    def _known(self) -> Observations:
        return Observations(self.space, self._state.x, self._state.y, self._state.outcomes)

    def _room(self, q: int) -> int:
        """How many of q new points the space has left."""
        state, domain = self._state, self.space.domain
        if (
            domain.size is None
            or domain.size >= len(state.taken) + q
            or (state.noisy and self._known().whole.sum() >= 2)
        ):
            return q
        if not (left := len(domain.sample_new(q, state.taken, np.random.default_rng(0)))):
            raise InputError("every point of the space is observed or pending; pass noisy=True to allow replicates")
        if left < q:
            logger.warning("the space has only %d points left", left)
        return left

    def _propose(self, q: int) -> None:
        self._check_setting(q)
        Workers().prepare(self.strategy)
        with one_thread():
            proposal, memory, services = self._state.propose(q, Workers())
        self._state.record(proposal.points, memory)
        self.fallbacks += services.accounts.fallbacks

    def _check_setting(self, q: int) -> None:
        state = self._state
        if reason := why_declined(self.strategy, Setting.of(self.space, q, len(state.pending) > 0, len(state.taken))):
            raise InputError(f"{self.strategy.name} declines: {reason}")

    def _are_pending(self, points: Array) -> bool:
        asked = Counter(map(tuple, self.space.to_native(self._state.pending).tolist()))
        return Counter(map(tuple, points.tolist())) <= asked

    def _match(self, points: Array) -> tuple[Array, Any]:
        """The points in the unit cube, and the pending rows that they answer. One that is unchanged keeps its bits."""
        pending, unit = self._state.pending, self.space.to_unit(points)
        answers = answered(points, pending, self.space, self._x[-_RECENT:])
        for row in np.flatnonzero(answers >= 0):
            if np.array_equal(self.space.to_native(pending[answers[row]]), points[row]):
                unit[row] = pending[answers[row]]
        return np.where(np.abs(unit - 0.5) <= 0.5 + 1e-6, unit.clip(0, 1), unit), answers

    def _model(self, subject: Subject, spec: Surrogate | None = None) -> Model:
        """By default of the strategy's surrogate or, if it has none, `gp`. Fitting it changes no later proposal."""
        known = self._known()
        if known.whole.sum() < 2:
            raise InputError("a model needs at least two complete observations")
        spec = spec or next(
            (part for part in self.strategy.parts() if isinstance(part, Surrogate)), Surrogate.built("gp")
        )
        self._models = self._models or RoundServices(known, self._state.seed, 0, None, {}, Workers())
        with one_thread():
            return self._models.model(spec, subject, None, None)
