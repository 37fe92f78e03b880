"""qPOTS (Renganathan and Carlson, 2025) and TSEMO (Bradford et al., 2018): a batch from the front of one draw."""

from collections.abc import Callable
from typing import ClassVar, cast

import numpy as np
from pydantic import Field
from scipy.spatial.distance import cdist

from hedgerow import Array, Context, Feasibility, Model, ModelBased, Search, Setting, numerics, to_avoid
from hedgerow_strategies.shared.fronts import decline_many_objectives, reference_beyond
from hedgerow_strategies.shared.pending import without_pending

Function = Callable[[Array], Array]  # p × d points → p rows of values

_SAMPLES, _STARTS = 512, 4  # of the search for feasibility
_MARGIN = 0.01  # of TSEMO's reference point, in standardised units


class DrawnFront(ModelBased):
    """Draws the objectives and constraints, and finds their feasible front. Write `choose`.

    A front that is smaller than the batch is followed by that of another draw.
    """

    supports = frozenset({"constraints"})
    requires: ClassVar[tuple[str, ...]] = ("hedgerow.numerics.Paths", "hedgerow.numerics.minimize_each")

    search: Search = Field(cast(Search, "nsga2"), description="Finds the front of the drawn functions")

    def choose(self, front: numerics.Front, draw: Function, model: Model, batch: Array, context: Context) -> list[int]:
        """Rows of the front: as many as the batch lacks, or all."""
        raise NotImplementedError

    def decline(self, setting: Setting) -> str | None:
        return "it needs at least two objectives" if setting.n_objectives < 2 else None

    def propose(self, context: Context) -> Array:
        observed = without_pending(context)
        model, limits = observed.surrogate(self.surrogate), Feasibility.of(observed, self.surrogate).model
        batch = context.x[:0]
        while len(batch) < context.q:
            draw, avoid = _drawn(model, context), np.vstack([to_avoid(context), batch])
            violations = None if limits is None else _drawn_violations(limits, context)
            front = self.search.minimize(draw, context, violations=violations, avoid=avoid)
            if len(front.x):
                batch = np.vstack([batch, front.x[self.choose(front, draw, model, batch, context)]])
            elif limits is None:
                break
            else:
                batch = np.vstack([batch, self._most_likely_feasible(batch, avoid, context)])
        return context.fill(batch)

    def _most_likely_feasible(self, batch: Array, avoid: Array, context: Context) -> Array:
        context.fallback("nothing is feasible under the draw: sought feasibility")
        feasibility = Feasibility.of(context, self.surrogate)
        score = (feasibility.believe(batch) if len(batch) else feasibility).log_probability()
        return context.domain.maximize(score, context.domain.sample(_SAMPLES, context.rng), _STARTS, avoid)[0]


def _drawn(model: Model, context: Context) -> Function:
    path = model.paths(1, context.rng)
    return lambda points: path(points)[0]


def _drawn_violations(model: Model, context: Context) -> Function:
    """In standardised units, since the search adds them up."""
    draw, scale = _drawn(model, context), model.scale()
    return lambda points: draw(points) / scale


class Qpots(DrawnFront):
    """Batch Pareto optimal Thompson sampling: the members that lie farthest from all points so far."""

    def choose(self, front: numerics.Front, draw: Function, model: Model, batch: Array, context: Context) -> list[int]:
        def distances(points: Array) -> Array:
            """Squared, from each member to the nearest of the points. Two different choices are 1 apart."""
            ordered = context.domain.categorical == 0
            squares = cdist(front.x[:, ordered], points[:, ordered], "sqeuclidean")
            return (squares + (front.x[:, None, ~ordered] != points[:, ~ordered]).sum(axis=2)).min(axis=1)

        nearest, rows = distances(np.vstack([context.taken, batch])), []
        for _ in range(min(context.q - len(batch), len(front.x))):
            rows.append(int(nearest.argmax()))
            nearest = np.minimum(nearest, distances(front.x[rows[-1:]]))
            nearest[rows[-1]] = -1
        return rows


class Tsemo(DrawnFront):
    """Thompson sampling efficient multi-objective optimisation: the members that add most hypervolume."""

    requires = (*DrawnFront.requires, "hedgerow.numerics.Region")

    def decline(self, setting: Setting) -> str | None:
        return super().decline(setting) or decline_many_objectives(setting)

    def choose(self, front: numerics.Front, draw: Function, model: Model, batch: Array, context: Context) -> list[int]:
        known, in_flight = context.y[context.feasible], np.vstack([context.pending, batch])
        known = np.vstack([known, draw(in_flight)]) if len(in_flight) else known
        reference = reference_beyond([front.values], _MARGIN * model.scale())
        region = numerics.Region(known[numerics.nondominated(known)], reference)
        return numerics.greedy_hypervolume(region, front.values, context.q - len(batch))
