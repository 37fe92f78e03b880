"""What a context does for its strategy in one round: fitting models, fanning work out, and keeping accounts."""

import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hedgerow.contracts.context import Context, Item, Nomination, Result, Subject
from hedgerow.contracts.strategy import ModelBased, Strategy
from hedgerow.contracts.streams import stream
from hedgerow.contracts.surrogate import Model, Surrogate
from hedgerow.loop.clocks import cpu_clock
from hedgerow.loop.isolation import seeded
from hedgerow.loop.modelling.fitting import fit_model, penalised_values
from hedgerow.loop.proposing.checking import checked_proposal
from hedgerow.loop.proposing.observations import Observations
from hedgerow.loop.workers import Accounts, Workers
from hedgerow.numerics.arrays import Array, Indices
from hedgerow.plugins.identity import digest, identity


@dataclass
class RoundServices:
    observations: Observations
    seed: int
    round: int
    budget_left: int | None
    warm: dict[str, Any]  # where each model's last fit ended
    workers: Workers
    path: tuple[int, ...] = ()
    models: dict[str, Model] = field(default_factory=dict)
    accounts: Accounts = field(default_factory=Accounts)

    def model(self, spec: Surrogate, subject: Subject, rows: Indices | None, name: str | None) -> Model:
        warm_key = key = f"{subject} {_key_of(_Same(spec))}"
        if rows is not None:
            warm_key, key = f"{key} {self.path} {name}", f"{key} {name} {digest(rows.tolist())}"
        if key not in self.models:
            spec.prepare()
            start, space = cpu_clock(), self.observations.space
            x, values, chosen = self.observations.training_data(subject, rows)
            rng, warm = stream(self.seed, self.round, "fit"), self.warm.get(warm_key)
            fit = partial(
                fit_model, spec, x, values, space.domain, warm, rng, self.fallback, chosen, subject == "violations"
            )
            self.models[key], warm = seeded(stream(self.seed, self.round, "fit", "globals"), fit)
            if rows is None or name is not None:
                self.warm[warm_key] = warm
            self.accounts.fit_seconds += cpu_clock() - start
        return self.models[key]

    def ordinary_rows(self, x: Array, y: Array) -> NDArray[np.bool_]:
        """Those without a penalty, unless fewer than two would be left."""
        ordinary = ~penalised_values(x, y, self.observations.space.domain).any(axis=1)
        return ordinary | (ordinary.sum() < 2)

    def objective_model(self) -> Model | None:
        """The first that this round fitted."""
        return next((model for key, model in self.models.items() if key.startswith("objectives")), None)

    def map(self, function: Callable[[Item], Result], items: list[Item], seed: int) -> list[Result]:
        calls = [partial(_mapped, function, item, seed, position) for position, item in enumerate(items)]
        inner = getattr(function, "func", function)
        return self.workers.map(calls, self.accounts, f"{getattr(inner, '__qualname__', '')} {self.path}")

    def consult(self, members: Sequence[Strategy], contexts: Sequence[Context]) -> list[Nomination]:
        """Models are fitted here, once, and travel with each member's own services."""
        for part in (part for member in members for part in member.parts() if isinstance(part, ModelBased)):
            self.model(part.surrogate, "objectives", None, None)
            if self.observations.space.n_constraints:
                self.model(part.surrogate, "violations", None, None)
        calls = []
        for member, context in zip(members, contexts, strict=True):
            own = replace(self, path=context.path, workers=Workers(), accounts=Accounts())
            own.warm, own.models = dict(self.warm), dict(self.models)
            calls.append(partial(own.nominate, member, replace(context, services=own)))
        nominations = []
        for member, answer in zip(members, self.workers.consult(members, calls, self.accounts)):
            if isinstance(answer, str):  # its process was lost
                answer = Nomination(None, answer, 0.0), Accounts(), {}
            nomination, accounts, warm = answer
            nominations.append(nomination)
            self.accounts.absorb(accounts)
            self.warm.update(warm)
            if nomination.error:
                self.fallback(f"{member.name} failed and sat out")
        return nominations

    def nominate(
        self, member: Strategy, context: Context, workers: Workers
    ) -> tuple[Nomination, Accounts, dict[str, Any]]:
        """A member's round, in whichever process: its answer, its accounts and the warm starts that it changed."""
        self.workers, before, start = workers, dict(self.warm), cpu_clock()
        try:
            proposal, error = checked_proposal(member, context), None
        except Exception:
            proposal, error = None, traceback.format_exc()
        nomination = Nomination(proposal, error, cpu_clock() - start + self.accounts.remote_seconds)
        return nomination, self.accounts, {key: warm for key, warm in self.warm.items() if warm is not before.get(key)}

    def fallback(self, reason: str) -> None:
        self.accounts.fallbacks.append(reason)

    def remaining(self) -> int | None:
        self.accounts.read_budget = True
        return self.budget_left


@dataclass(frozen=True, eq=False)
class _Same:
    """Equal only for the very same part, whose options need not be hashable."""

    spec: Surrogate

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.spec is self.spec

    def __hash__(self) -> int:
        return id(self.spec)


@lru_cache(maxsize=64)
def _key_of(same: _Same) -> str:
    """Remembered, since it takes a thirtieth of a quick round."""
    return digest([identity(same.spec), same.spec.raised_versions()])[:8]


def _mapped(function: Callable[[Item], Result], item: Item, seed: int, position: int) -> Result:
    return seeded(stream(seed, position), partial(function, item))
