"""MORBO (Daulton et al., UAI 2022): several trust regions on the front, which share their data and fill one batch."""

from dataclasses import asdict
from typing import Any, cast

import numpy as np
from pydantic import Field

from hedgerow import Array, Context, Model, ModelBased, Proposal, Setting, Surrogate, numerics, to_avoid
from hedgerow_strategies.regions.box import FIRST_EDGE
from hedgerow_strategies.regions.greedy import RULES, Pool, greedy_batch
from hedgerow_strategies.regions.memory import MOST_ROWS, RESTART, Memory
from hedgerow_strategies.regions.record import Record
from hedgerow_strategies.shared.fronts import decline_many_objectives
from hedgerow_strategies.shared.pending import without_pending

_SHORTEST = 0.01
_BARRED_ROUNDS = 100  # for which the centre of a region that has shrunk away cannot be one again


class Morbo(ModelBased):
    """Thompson sampling in several trust regions on the front, for several objectives of many variables."""

    version = 2
    supports = frozenset({"constraints"})
    requires = ("hedgerow.numerics.Paths", "hedgerow.numerics.Region", "hedgerow.numerics.sobol")

    surrogate: Surrogate = Field(
        cast(Surrogate, {"use": "gp", "kernel": "matern", "output_scale": True}), description="Each region's model"
    )
    regions: int = Field(5, ge=1, le=100, description="Trust regions")
    candidates: int = Field(4096, ge=1, le=100_000, description="In each region")
    reuse: int = Field(50, ge=1, le=1000, description="Points of a batch that share their candidates; the paper has 1")
    share_above: int = Field(
        300, ge=0, description="Regions with more points use one model of all theirs; 2000 keeps the paper's own models"
    )

    def decline(self, setting: Setting) -> str | None:
        if setting.n_objectives < 2:
            return "it needs at least two objectives; `turbo` takes one"
        return decline_many_objectives(setting)

    def propose(self, context: Context) -> Proposal:
        memory, record, observed = Memory.of(context, self.regions), Record(context), without_pending(context)
        memory.judge(record)
        decay, batch = memory.decay(context), context.x[:0]
        owners: list[int] = []
        origins: list[str] = []
        for region in [region for region in memory.regions if region.edge < _SHORTEST][: context.q]:
            memory.barred.append((region.centre, context.round + _BARRED_ROUNDS))
            models = self._models(observed, [*range(memory.initial), *memory.restart_rows], "restarts")
            region.centre = self._restart_point(models, batch, record)
            region.edge = _SHORTEST + decay * (FIRST_EDGE - _SHORTEST)
            batch, owners, origins = np.vstack([batch, region.centre]), [*owners, RESTART], [*origins, "restart"]
        memory.recentre(record)
        fitted = [self._models(observed, rows, name) for rows, name in self._training_rows(memory, context)]

        while count := min(self.reuse, context.q - len(batch)):
            avoid, pools = np.vstack([to_avoid(context), batch]), []
            for region, models in zip(memory.regions, fitted):
                box = region.box(context)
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

    def _training_rows(self, memory: Memory, context: Context) -> list[tuple[numerics.Indices, str]]:
        """Each region's rows, and its models' name.

        Large regions hold much the same data, and fitting those again for each would take most of the time.
        """
        own = [region.rows(context) for region in memory.regions]
        joint = np.array(sorted({row for rows in own if len(rows) > self.share_above for row in rows.tolist()}))
        return [
            (joint, "shared") if len(rows) > self.share_above and len(joint) <= MOST_ROWS else (rows, f"region {k}")
            for k, rows in enumerate(own)
        ]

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
