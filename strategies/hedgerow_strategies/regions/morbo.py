"""MORBO (Daulton et al., UAI 2022): several trust regions on the front, which share their data and fill one batch."""

import math
from dataclasses import asdict, dataclass
from typing import Any, cast

import numpy as np
from pydantic import Field
from scipy.spatial.distance import cdist

from hedgerow import Array, Context, Model, ModelBased, Proposal, Setting, Surrogate, numerics, to_avoid
from hedgerow_strategies.regions.box import FIRST_EDGE, Box, sorted_rows
from hedgerow_strategies.regions.greedy import RULES, Pool, greedy_batch
from hedgerow_strategies.regions.record import Record
from hedgerow_strategies.shared.fronts import decline_many_objectives
from hedgerow_strategies.shared.pending import without_pending

_SHORTEST = 0.01
_BARRED_ROUNDS = 100  # for which the centre of a region that has shrunk away cannot be one again
_FEWEST_ROWS, _MOST_ROWS = 250, 2000  # of a region's models
_RESTART = -1  # the owner of a point that no region proposed


@dataclass
class _Region:
    centre: Any = None  # d
    edge: float = FIRST_EDGE
    failures: int = 0  # evaluations in a row

    def box(self, context: Context, times: float = 1) -> Box:
        return Box.around(np.array(self.centre), times * self.edge, context.domain)

    def rows(self, context: Context) -> numerics.Indices:
        """The observations within twice its edge or, if those are too few or too many, the nearest."""
        inside = np.flatnonzero(self.box(context, times=2).holds(context.x))
        count = np.clip(len(inside), min(_FEWEST_ROWS, 2 * context.n_variables), _MOST_ROWS)
        if count == len(inside):
            return inside
        rows = sorted_rows(context.x, np.arange(len(context.x)))
        return np.sort(rows[np.argsort(cdist([self.centre], context.x[rows])[0], kind="stable")[:count]])


@dataclass
class _Memory:
    """What outlives a round."""

    regions: list[_Region]
    initial: int  # how many observations the first round had
    seen: int  # how many have been judged
    restart_rows: list[int]  # the observations that restarts proposed
    awaited: list[Any]  # (point, owner) for each proposal that has no result yet
    barred: list[Any]  # (point, last round)

    @classmethod
    def of(cls, context: Context, regions: int) -> "_Memory":
        if context.state is None:
            return cls([_Region() for _ in range(regions)], len(context.x), len(context.x), [], [], [])
        return cls(**context.state | {"regions": [_Region(**region) for region in context.state["regions"]]})

    def judge(self, record: Record) -> None:
        """Halve the regions that keep failing. A result answers the nearest proposal, since users round settings."""
        context, is_new = record.context, record.context.domain.is_new
        if self.awaited and len(context.x) > self.seen:
            points, owners = map(np.array, zip(*self.awaited))
            owner = owners[cdist(context.x[self.seen :], points).argmin(axis=1)]
            self.restart_rows += (self.seen + np.flatnonzero(owner == _RESTART)).tolist()
            for k, region in enumerate(self.regions):
                if len(new := self.seen + np.flatnonzero(owner == k)):
                    region.failures = 0 if record.is_progress(new, self.seen) else region.failures + len(new)
                if region.failures >= max(context.n_variables // 3, 10):
                    region.edge, region.failures = region.edge / 2, 0
        points = np.reshape([point for point, _ in self.awaited], (-1, context.n_variables))
        running = ~is_new(points, context.taken) & is_new(points, np.vstack([context.x, context.failed]))
        self.awaited, self.seen = [self.awaited[row] for row in np.flatnonzero(running)], len(context.x)
        self.barred = [(point, last) for point, last in self.barred if last >= context.round]

    def recentre(self, record: Record) -> None:
        """Each region takes the first leader that is free: within its box if there is one, or else anywhere."""
        context, leaders = record.context, record.leaders
        for region in self.regions:
            others = [other.centre for other in self.regions if other is not region and other.centre is not None]
            free = context.domain.is_new(leaders, np.array(others + [point for point, _ in self.barred]))
            near = free if region.centre is None else free & region.box(context).holds(leaders)
            region.centre = leaders[(near if near.any() else free).argmax()]

    def decay(self, context: Context) -> float:
        """From 1 to ½ over the budget, with the logarithm of the evaluations made (Regis and Shoemaker, 2013)."""
        made, remaining = max(len(context.x) - self.initial, 0), context.remaining
        return 1.0 if remaining is None else 1 - 0.5 * math.log1p(made) / math.log1p(made + remaining)


def shared_rows(own: list[numerics.Indices], overlap: float) -> list[tuple[int, numerics.Indices]]:
    """For each region, the first of those that it shares a model with, and their joint rows.

    Large regions hold nearly the same data, and fitting those again for each would take most of the time.
    """
    joint: dict[int, numerics.Indices] = {}
    firsts: list[int] = []
    for k, rows in enumerate(own):
        for first, theirs in joint.items():
            union = np.union1d(rows, theirs)
            fewest = min(len(rows), *(len(own[j]) for j in range(k) if firsts[j] == first))
            if len(union) <= min(fewest / overlap, _MOST_ROWS):
                break
        else:
            first, union = k, rows
        joint[first] = union
        firsts.append(first)
    return [(first, joint[first]) for first in firsts]


class Morbo(ModelBased):
    """Thompson sampling in several trust regions on the front, for several objectives of many variables."""

    supports = frozenset({"constraints"})
    requires = ("hedgerow.numerics.Paths", "hedgerow.numerics.Region", "hedgerow.numerics.sobol")

    surrogate: Surrogate = Field(
        cast(Surrogate, {"use": "gp", "kernel": "matern", "output_scale": True}), description="Each region's model"
    )
    regions: int = Field(5, ge=1, le=100, description="Trust regions")
    candidates: int = Field(4096, ge=1, le=100_000, description="In each region")
    reuse: int = Field(50, ge=1, le=1000, description="Points of a batch that share their candidates; the paper has 1")
    overlap: float = Field(
        0.75, gt=0, le=1, description="Regions that each hold this share of their joint data use one model (our choice)"
    )

    def decline(self, setting: Setting) -> str | None:
        if setting.n_objectives < 2:
            return "it needs at least two objectives; `turbo` takes one"
        return decline_many_objectives(setting)

    def propose(self, context: Context) -> Proposal:
        memory, record, observed = _Memory.of(context, self.regions), Record(context), without_pending(context)
        memory.judge(record)
        decay, batch = memory.decay(context), context.x[:0]
        owners: list[int] = []
        origins: list[str] = []
        for region in [region for region in memory.regions if region.edge < _SHORTEST][: context.q]:
            memory.barred.append((region.centre, context.round + _BARRED_ROUNDS))
            models = self._models(observed, [*range(memory.initial), *memory.restart_rows], "restarts")
            region.centre = self._restart_point(models, batch, record)
            region.edge = _SHORTEST + decay * (FIRST_EDGE - _SHORTEST)
            batch, owners, origins = np.vstack([batch, region.centre]), [*owners, _RESTART], [*origins, "restart"]
        memory.recentre(record)
        shared = shared_rows([region.rows(context) for region in memory.regions], self.overlap)

        while count := min(self.reuse, context.q - len(batch)):
            avoid, pools = np.vstack([to_avoid(context), batch]), []
            for region, (first, rows) in zip(memory.regions, shared):
                box, models = region.box(context), self._models(observed, rows, f"region {first}")
                parents = record.leaders[box.holds(record.leaders)]
                candidates = box.candidates(parents, self.candidates, avoid, context, decay)
                pools.append(Pool.drawn(box, candidates, models, count, context))
            if not (picks := greedy_batch(pools, count, np.vstack([context.pending, batch]), record)):
                break
            for point, owner, rule in picks:
                batch, owners = np.vstack([batch, point]), [*owners, owner]
                origins.append(f"region {owner + 1}: {RULES[rule]}")

        memory.awaited += zip(batch, owners)
        origins += ["uniform"] * (context.q - len(batch))
        edges = {"edges": [region.edge for region in memory.regions]}
        return Proposal(context.fill(batch), origins, edges, asdict(memory))

    def _models(self, context: Context, rows: Any, name: str) -> list[Model]:
        fits = [context.surrogate, context.constraint_model] if context.violations.shape[1] else [context.surrogate]
        return [fit(self.surrogate, rows, name) for fit in fits]

    def _restart_point(self, models: list[Model], batch: Array, record: Record) -> Array:
        """The feasible point of the whole domain that is best under one draw and a random hypervolume scalarisation.

        That is max min_m (r_m − f_m) / w_m, for weights w on the unit sphere (Golovin and Zhang, 2020).
        """
        context, m = record.context, record.context.n_objectives
        points = context.domain.sample_new(self.candidates, np.vstack([to_avoid(context), batch]), context.rng)
        values = np.hstack([model.paths(1, context.rng)(points)[0] for model in models])
        weights = np.abs(context.rng.standard_normal(m)) * models[0].scale()
        scores = ((record.reference - values[:, :m]) / weights).min(axis=1)
        return points[np.lexsort([-scores, record.total_violation(values[:, m:])])[0]]
