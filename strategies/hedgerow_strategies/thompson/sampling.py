"""Thompson sampling (Kandasamy et al., 2018), on random scalarisations for several objectives (Paria et al., 2019)."""

import numpy as np
from pydantic import Field

from hedgerow import (
    Array,
    Context,
    Count,
    Criterion,
    Model,
    Proposal,
    Score,
    Setting,
    numerics,
    resolve_count,
    to_avoid,
)
from hedgerow_strategies.shared.pending import without_pending

_SOFTNESS = 0.01  # of the maximum over objectives, whose kinks would stop L-BFGS-B


class Thompson(Criterion):
    """Each point minimises a function of its own, drawn from the posterior."""

    requires = (*Criterion.requires, "hedgerow.numerics.Paths", "hedgerow.numerics.nondominated")

    raw_samples: Count = Field("1000d", description="Uniform points from which the starts are chosen")

    def decline(self, setting: Setting) -> str | None:
        size = 8 * setting.n_variables * resolve_count(self.raw_samples, setting.n_variables)
        return "its raw samples would take over 2 GB; lower `raw_samples`" if size > 2**31 else None

    def propose(self, context: Context) -> Array | Proposal:
        model, avoid = without_pending(context).surrogate(self.surrogate), to_avoid(context)
        for _ in range(context.q):
            avoid = np.vstack([avoid, self.maximize(self.score(model, context), context, avoid)])
        return avoid[-context.q :]

    def score(self, model: Model, context: Context) -> Score:
        """−max_m w_m (f_m − ideal_m) / span_m, for a new path f and uniform weights w. The observed front sets both."""
        front = model.y[numerics.nondominated(model.y)]
        ideal, span = front.min(axis=0), np.ptp(front, axis=0)
        weights = context.rng.dirichlet(np.ones(len(ideal))) / np.where(span > 0, span, model.scale())
        path = model.paths(1, context.rng)

        def scalarized(values: Array) -> tuple[Array, Array]:
            """p scores and their p × M slopes, from p × M values."""
            terms = weights * (values - ideal) / _SOFTNESS
            largest = np.logaddexp.reduce(terms, axis=1)
            return -_SOFTNESS * largest, -weights * np.exp(terms - largest[:, None])

        def with_gradients(points: Array) -> tuple[Array, Array]:
            values, gradients = path.with_gradients(points)
            scores, slopes = scalarized(values[0])
            return scores, (slopes[:, None] @ gradients[0])[:, 0]

        return Score(lambda points: scalarized(path(points)[0])[0], with_gradients)
