"""Ask and tell, over the same round logic that studies use."""

import json
import re
from collections.abc import Mapping, Sequence
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field

from hedgerow import numerics
from hedgerow.contracts.count import Count, resolve_count
from hedgerow.contracts.part import OPTIONS, explained
from hedgerow.contracts.strategy import Setting, Strategy, why_declined
from hedgerow.contracts.streams import stream
from hedgerow.domain.space import Space
from hedgerow.errors import InputError
from hedgerow.loop.isolation import one_thread
from hedgerow.loop.proposing import propose
from hedgerow.loop.workers import Workers
from hedgerow.numerics.arrays import Array
from hedgerow.optimizer.columns import aligned, as_matrix

FORMAT = 1
_ROUNDING = 0.01  # a told point within this share of every range answers the nearest pending one
_MAX_BATCH = 10_000


def _near(points: Array, point: Array) -> bool:
    """Whether one of n × d points of the unit cube is this one, up to rounding."""
    return bool((np.abs(points - point).max(axis=1) <= _ROUNDING).any())


class _Setup(BaseModel):
    model_config = OPTIONS

    space: Space
    strategy: Strategy
    seed: int = Field(ge=0)
    initial: Count
    budget: int | None = Field(ge=1)


class Optimizer:
    """Proposes points for an experiment that you run yourself. Everything is in your names, units and directions.

    `variables` maps names to `[low, high]`, and `objectives` maps names to "minimize" or "maximize". Until `initial`
    points are known or pending, `ask` gives a Sobol design. `reference` holds the worst value of interest of each
    objective. `budget`, the number of evaluations that you plan, is only a hint to strategies that plan ahead.
    """

    def __init__(
        self,
        variables: Mapping[str, Sequence[float]],
        objectives: Mapping[str, str],
        strategy: Any = "auto",
        seed: int = 0,
        *,
        reference: Sequence[float] | None = None,
        initial: int | str = "2d+2",
        budget: int | None = None,
    ) -> None:
        with explained():
            space = Space.model_validate({"variables": variables, "objectives": objectives, "reference": reference})
            options = {"strategy": strategy, "seed": seed, "initial": initial, "budget": budget}
            self._setup = _Setup.model_validate({"space": space, **options})
        self.space, self.strategy = self._setup.space, self._setup.strategy
        self._variables, self._objectives = list(self.space.variables), list(self.space.objectives)
        if shared := set(self._variables) & set(self._objectives):
            raise InputError(f"'{min(shared)}' names both a variable and an objective")
        self._x, self._y = np.empty((0, len(variables))), np.empty((0, len(objectives)))  # in the user's units
        self._unit = self._pending = self._x  # in the unit cube
        self._designed, self._round, self._state = 0, 0, ""
        self.fallbacks: list[str] = []  # each time that the strategy could not do what it normally does
        self.strategy.check_installed()
        self._check_setting(1)

    def ask(self, q: int = 1) -> pd.DataFrame:
        """q new points, one column per variable. They stay pending, and are avoided, until they are told."""
        if not isinstance(q, int | np.integer) or not 1 <= q <= _MAX_BATCH:
            raise InputError(f"q is a whole number from 1 to {_MAX_BATCH:,}, not {q!r}")
        setup, d, known = self._setup, len(self._variables), len(self._x) + len(self._pending)
        enough = np.isfinite(self._y).all(axis=1).sum() >= 2
        points, designed = self._design(min(max(resolve_count(setup.initial, d) - known, 0), q) if enough else q)
        if rest := int(q) - len(points):
            self._check_setting(rest)
            Workers().prepare(self.strategy)
            with one_thread():
                proposal, self._state, services = propose(
                    self.strategy,
                    self.space,
                    self._unit,
                    self._y,
                    q=rest,
                    seed=setup.seed,
                    round=self._round + 1,
                    state=self._state,
                    pending=np.vstack([self._pending, points]),
                    remaining=setup.budget and max(setup.budget - known - len(points), rest),
                )
            self._round += 1
            self.fallbacks += services.accounts.fallbacks
            points = np.vstack([points, proposal.points])
        self._designed, self._pending = designed, np.vstack([self._pending, points])
        return pd.DataFrame(self.space.to_native(points), columns=self._variables)

    def tell(self, x: Any, y: Any = None) -> None:
        """Record results, of points that were asked for or of any others. NaN or None marks a failed evaluation.

        Give arrays, DataFrames or mappings, or one DataFrame that has both the variables and the objectives.
        """
        if y is None and not isinstance(x, pd.DataFrame | Mapping):
            raise InputError("give `y`, or one DataFrame with both the variables and the objectives")
        points = self._points(x)
        values = as_matrix(x if y is None else aligned(y, x), self._objectives, "objective", len(points))
        if len(values) != len(points):
            raise InputError(f"there are {len(points)} points but {len(values)} results")
        values[~np.isfinite(values).all(axis=1)] = np.nan
        self._unit = np.vstack([self._unit, *map(self._take_pending, points)])
        self._x, self._y = np.vstack([self._x, points]), np.vstack([self._y, values])

    def forget(self, x: Any = None) -> None:
        """Give up pending points, by default all, without counting them as failed."""
        for point in self.space.to_native(self._pending) if x is None else self._points(x):
            if not _near(self._pending, self.space.to_unit(point)):
                raise InputError(f"no pending point lies within {_ROUNDING:.0%} of the ranges of {point.tolist()}")
            self._take_pending(point)

    @property
    def observations(self) -> pd.DataFrame:
        """All that has been told, in order. Failed evaluations have NaN objectives."""
        return pd.DataFrame(np.hstack([self._x, self._y]), columns=self._variables + self._objectives)

    @property
    def pending(self) -> pd.DataFrame:
        return pd.DataFrame(self.space.to_native(self._pending), columns=self._variables)

    def front(self) -> pd.DataFrame:
        """The observations that no other beats, from the best to the worst in the first objective."""
        rows = np.flatnonzero(~np.isnan(self._y[:, 0]))
        values = self._y[rows] * self.space.signs
        best = numerics.nondominated(values) if len(rows) else rows
        return self.observations.iloc[rows[best][np.argsort(values[best, 0], kind="stable")]]

    def save(self, path: str | PathLike[str]) -> None:
        """As JSON, replacing the file only once the new one is whole."""
        if re.search("<lambda>|<locals>", json.dumps(self.strategy.spec())):
            raise InputError("a lambda or local strategy could not be loaded again; define it at a file's top level")
        options = self._setup.model_dump(exclude={"space", "strategy"})
        data = {
            "format": FORMAT,
            "setup": self.space.model_dump() | {"strategy": self.strategy.spec()} | options,
            "x": self._x.tolist(),
            "y": [[None if np.isnan(value) else value for value in row] for row in self._y.tolist()],
            "unit": self._unit.tolist(),
            "pending": self._pending.tolist(),
            "designed": self._designed,
            "round": self._round,
            "state": self._state,
            "fallbacks": self.fallbacks,
        }
        draft = Path(path).with_name(f".{Path(path).name}.draft")
        draft.write_text(json.dumps(data))
        draft.replace(path)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """An optimizer that goes on exactly as the saved one would. It imports the plugin that the file names."""
        try:
            data = json.loads(Path(path).read_bytes())
            if data["format"] > FORMAT:
                raise InputError(f"it has format {data['format']}; upgrade Hedgerow")
            loaded = cls(**data["setup"])
            d, m = len(loaded._variables), len(loaded._objectives)
            loaded._x, loaded._unit, loaded._pending = (
                np.reshape(data[key], (-1, d)) for key in ("x", "unit", "pending")
            )
            loaded._y = np.array(data["y"], dtype=float).reshape(-1, m)
            loaded._designed, loaded._round, loaded._state = data["designed"], data["round"], data["state"]
            loaded.fallbacks = data["fallbacks"]
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"cannot load an optimizer from {path}: {error}") from error
        return loaded

    def _design(self, count: int) -> tuple[Array, int]:
        """Up to `count` further points of the design, and how far along it they reach.

        Earlier data may hold its points already, if they come from an optimizer with the same seed.
        """
        if not count:
            return self._pending[:0], self._designed
        rng, start = stream(self._setup.seed, 0, "design"), self._designed
        points = numerics.sobol(start + count + len(self._x), len(self._variables), rng)[start:]
        new = (k for k, point in enumerate(points) if not _near(self._unit, point))
        rows = list(islice(new, count))
        return points[rows], start + max(rows, default=-1) + 1

    def _check_setting(self, q: int) -> None:
        setting = Setting(len(self._variables), len(self._objectives), q, budget=len(self._x) + len(self._pending))
        if reason := why_declined(self.strategy, setting):
            raise InputError(f"{self.strategy.name} declines: {reason}")

    def _points(self, x: Any) -> Array:
        points = as_matrix(x, self._variables, "variable")
        for row, column in np.argwhere(~(np.abs(self.space.to_unit(points) - 0.5) <= 0.5 + 1e-6)):
            low, high = self.space.bounds[:, column]
            raise InputError(
                f"{self._variables[column]} = {points[row, column]} in row {row} is outside [{low:g}, {high:g}]"
            )
        return points

    def _take_pending(self, point: Array) -> Array:
        """The point in the unit cube: to the bit as proposed, if it comes back unchanged."""
        unit = self.space.to_unit(point).clip(0, 1)
        distances = np.abs(self._pending - unit).max(axis=1)
        if distances.min(initial=np.inf) <= _ROUNDING:
            asked, self._pending = self._pending[distances.argmin()], np.delete(self._pending, distances.argmin(), 0)
            return asked if np.array_equal(self.space.to_native(asked), point) else unit
        return unit
