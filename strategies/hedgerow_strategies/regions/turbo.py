"""TuRBO-1 (Eriksson et al., NeurIPS 2019): Thompson sampling in a trust region that grows, shrinks and restarts."""

from dataclasses import asdict, dataclass, field
from typing import Any, cast

import numpy as np
from pydantic import Field

from hedgerow import (
    Array,
    Context,
    Count,
    GpModel,
    Model,
    ModelBased,
    Proposal,
    Setting,
    Surrogate,
    numerics,
    resolve_count,
    to_avoid,
)
from hedgerow_strategies.regions.box import FIRST_EDGE, Box, sorted_rows
from hedgerow_strategies.shared.pending import without_pending
from hedgerow_strategies.single.base import one_objective_only

_SHORTEST, _LONGEST = 2**-7, 1.6
_SUCCESSES = 3  # in a row, which double the edge
_LENGTHSCALES = 0.005, 2.0  # the range within which they shape the region


@dataclass
class _Attempt:
    """A region, from one restart to the next."""

    seen: int  # observations that have been judged
    first: int = 0  # the observations before this one belong to earlier attempts
    strays: Any = field(default_factory=list)  # and so do these points, which were pending when it began
    edge: float = FIRST_EDGE
    successes: int = 0  # rounds in a row
    failures: int = 0  # evaluations in a row

    def rows(self, context: Context) -> numerics.Indices:
        return self.first + np.flatnonzero(context.domain.is_new(context.x[self.first :], np.array(self.strays)))

    def judge(self, old: Array, new: Array, n_variables: int) -> None:
        """Resize the region by whether the new values beat the old."""
        if new.min() < old.min():
            self.successes, self.failures = self.successes + 1, 0
        else:
            self.successes, self.failures = 0, self.failures + len(new)
        if self.successes >= _SUCCESSES:
            self.edge, self.successes = min(2 * self.edge, _LONGEST), 0
        if self.failures >= max(4, n_variables):
            self.edge, self.failures = self.edge / 2, 0


class Turbo(ModelBased):
    """Thompson sampling in one trust region around the best point, for one objective of many variables."""

    requires = ("hedgerow.numerics.Paths", "hedgerow.numerics.sobol")

    surrogate: Surrogate = Field(
        cast(Surrogate, {"use": "gp", "kernel": "matern", "output_scale": True}), description="The region's model"
    )
    candidates: Count | None = Field(None, description="For each round; min(100d, 5000) by default")
    restart_points: Count = Field("2d", description="The design with which a restart begins (our choice)")

    def decline(self, setting: Setting) -> str | None:
        return one_objective_only(setting)

    def propose(self, context: Context) -> Proposal:
        n, d = context.x.shape
        attempt = _Attempt(**context.state or {"seen": n})
        rows = attempt.rows(context)
        old, new = rows[rows < attempt.seen], rows[rows >= attempt.seen]
        needed = max(resolve_count(self.restart_points, d), 2) if attempt.first else 2
        if len(old) >= needed and len(new):
            attempt.judge(context.y[old], context.y[new], d)
        attempt.seen = n
        if attempt.edge < _SHORTEST:
            attempt = _Attempt(seen=n, first=n, strays=context.pending)
        if attempt.first == n or len(rows) < needed:
            design = numerics.latin_hypercube(context.q, d, context.rng)
            points, origin = context.domain.adapt(design, context.taken, context.rng), "restart"
        else:
            points, origin = self._batch(attempt, sorted_rows(context.x, rows), context), "region"
        origins = [origin] * len(points) + ["uniform"] * (context.q - len(points))
        return Proposal(context.fill(points), origins, {"edge": attempt.edge}, asdict(attempt))

    def _batch(self, attempt: _Attempt, rows: numerics.Indices, context: Context) -> Array:
        """For each of q draws, the best candidate that is left."""
        d, x = context.n_variables, context.x[rows]
        model = without_pending(context).surrogate(self.surrogate, rows, f"from {attempt.first}")
        centre = x[(model.mean(x) if context.noisy else context.y[rows]).argmin()].clip(0, 1)
        box = Box.around(centre, attempt.edge * _proportions(model), context.domain)
        count = max(resolve_count(self.candidates or min(100 * d, 5000), d), context.q)
        candidates = box.candidates(centre[None], count, to_avoid(context), context)
        if not len(candidates):
            return candidates
        chosen: list[int] = []
        for values in model.paths(min(context.q, len(candidates)), context.rng)(candidates)[..., 0]:
            values[chosen] = np.inf
            chosen.append(int(values.argmin()))
        return candidates[chosen]


def _proportions(model: Model) -> Array | float:
    """The d lengthscales over their geometric mean. The region is a cube for any surrogate but `gp`."""
    if not isinstance(plain := model.plain(), GpModel):
        return 1.0
    logs = np.log(plain.processes[0].hyperparameters.lengthscales.clip(*_LENGTHSCALES))
    return np.exp(logs - logs.mean())
