"""One proposal: the services behind a context, and the checks on what a strategy returns."""

import json
import sys
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from hedgerow.contracts.context import Advice, Context, Item, Result, stream
from hedgerow.contracts.proposal import Proposal, to_json
from hedgerow.contracts.strategy import ModelBased, Strategy
from hedgerow.contracts.surrogate import Model, Surrogate
from hedgerow.domain.space import Space
from hedgerow.loop.isolation import one_thread, seeded
from hedgerow.loop.workers import Ledger, Workers, cpu_clock
from hedgerow.numerics.arrays import Array, frozen
from hedgerow.plugins.identity import digest, identity

REPEATED = "repeated a pending, failed or chosen point: sampled uniformly"


@dataclass
class Bench:
    """Serves one context, and keeps its fitted models and its accounts."""

    workers: Workers
    budget_left: int | None
    warm: dict[str, Any]  # warm starts, by surrogate
    models: dict[str, Model] = field(default_factory=dict)
    ledger: Ledger = field(default_factory=Ledger)

    def surrogate(self, context: Context, spec: Surrogate) -> Model:
        key = digest(identity(spec))[:8]
        if key not in self.models:
            spec.prepare()
            start = cpu_clock()
            x = np.vstack([context.x, context.failed])
            y = np.vstack([context.y, np.tile(context.y.max(axis=0), (len(context.failed), 1))])
            rng = stream(context.seed, context.round, "fit")
            model, warm = seeded(rng, partial(spec.fit, x, y, context.bounds, self.warm.get(key), rng))
            self.models[key] = model.believe(context.pending) if len(context.pending) else model
            self.warm[key] = warm
            self.ledger.fit_seconds += cpu_clock() - start
        return self.models[key]

    def map(self, context: Context, function: Callable[[Item], Result], items: list[Item]) -> list[Result]:
        seed = int(context.rng.integers(2**63))
        calls = [partial(_mapped, function, item, seed, position) for position, item in enumerate(items)]
        inner = getattr(function, "func", function)
        kind = f"{getattr(inner, '__qualname__', '')} {context.path}"
        return self.workers.map(calls, self.ledger, kind)

    def consult(self, context: Context, members: Sequence[Strategy], states: Sequence[Any]) -> list[Advice]:
        for member in members:
            for part in member.parts():
                if isinstance(part, ModelBased):
                    self.surrogate(context, part.surrogate)
        calls = []
        for k, (member, state) in enumerate(zip(members, states, strict=True)):
            bench = Bench(Workers(), self.budget_left, dict(self.warm), dict(self.models))
            calls.append(
                partial(_advise, member, replace(context, state=state, path=(*context.path, k), services=bench))
            )
        advice = []
        for member, answer in zip(members, self.workers.consult(members, calls, self.ledger)):
            if isinstance(answer, str):
                answer = Advice(None, answer, 0.0), Ledger(), {}
            advice.append(answer[0])
            self.ledger.absorb(answer[1])
            self.warm.update(answer[2])
            if answer[0].error:
                self.fallback(f"{member.name} failed and sat out")
        return advice

    def fallback(self, reason: str) -> None:
        self.ledger.fallbacks.append(reason)

    def remaining(self) -> int | None:
        self.ledger.read_budget = True
        return self.budget_left


def _mapped(function: Callable[[Item], Result], item: Item, seed: int, position: int) -> Result:
    return seeded(stream(seed, position), partial(function, item))


def _advise(member: Strategy, context: Context, workers: Workers) -> tuple[Advice, Ledger, dict[str, Any]]:
    bench = context.services
    assert isinstance(bench, Bench)
    bench.workers, shared, start = workers, set(bench.models), cpu_clock()
    try:
        proposal, error = _checked_proposal(member, context), None
    except Exception:
        proposal, error = None, traceback.format_exc()
    advice = Advice(proposal, error, cpu_clock() - start + bench.ledger.remote_seconds)
    return advice, bench.ledger, {key: bench.warm[key] for key in bench.models.keys() - shared}


def propose(
    strategy: Strategy,
    space: Space,
    x: Array,
    y: Array,
    *,
    q: int,
    seed: int,
    round: int,
    state: str | None,
    pending: Array | None = None,
    remaining: int | None = None,
    workers: Workers | None = None,
) -> tuple[Proposal, str, Bench]:
    """One round: the proposal, the state to hand to the next round, and the bench that served it.

    x (n × d) is in the unit cube; y (n × M) is in the user's directions, and not finite where evaluations failed.
    """
    last = json.loads(state) if state else {"strategy": None, "warm": {}}
    bench = Bench(workers or Workers(), remaining, last["warm"])
    observed = np.isfinite(y).all(axis=1)
    context = Context(
        x=frozen(x[observed]),
        y=frozen(y[observed] * space.signs),
        pending=frozen(x[:0] if pending is None else pending),
        failed=frozen(x[~observed]),
        q=q,
        bounds=space.bounds,
        reference=space.minimized_reference,
        state=last["strategy"],
        round=round,
        seed=seed,
        path=(),
        services=bench,
    )
    if observed.sum() < 2:
        context.fallback("fewer than two observations: sampled uniformly")
        proposal = Proposal(context.rng.random((q, x.shape[1])), ["uniform"] * q, state=context.state)
    else:
        proposal = _checked_proposal(strategy, context)
    return proposal, to_json({"strategy": proposal.state, "warm": bench.warm}), bench


def _checked_proposal(strategy: Strategy, context: Context) -> Proposal:
    had_torch = "torch" in sys.modules
    untouched = json.loads(to_json(context.state)) if not had_torch else None
    rng = stream(context.seed, context.round, *context.path, "globals")
    answer = seeded(rng, partial(strategy.propose, context))
    if not had_torch and "torch" in sys.modules:  # it arrived too late to be seeded
        assert isinstance(context.services, Bench)
        context.services.ledger.fallbacks.clear()
        with one_thread():
            return _checked_proposal(strategy, replace(context, state=untouched))
    proposal = answer if isinstance(answer, Proposal) else Proposal(answer)
    points, expected = np.array(proposal.points, dtype=float), (context.q, context.n_variables)
    if points.shape != expected:
        raise ValueError(f"{strategy.name} must propose an array of shape (q, d) = {expected}, not {points.shape}")
    if not (np.abs(points - 0.5) <= 0.5 + 1e-9).all():
        raise ValueError(f"{strategy.name} must propose finite points of the unit cube [0, 1]^d, not {points.tolist()}")
    origins = ["strategy"] * context.q if proposal.origins is None else [str(each) for each in proposal.origins]
    if len(origins) != context.q:
        raise ValueError(f"{strategy.name} must give one origin per point, not {len(origins)} for {context.q}")
    points = points.clip(0, 1)
    taken = np.vstack([context.pending, context.failed, points])
    for j in range(context.q):
        before = len(taken) - context.q + j
        if before and (np.abs(taken[:before] - points[j]).max(axis=1) < 1e-9).any():
            context.fallback(REPEATED)
            points[j], origins[j] = context.rng.random(context.n_variables), "uniform"
    return replace(proposal, points=points, origins=origins)
