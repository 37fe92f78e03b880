"""What the single-objective methods share: their limits, and the two searches of Jiang and Li (2025)."""

from collections.abc import Callable
from typing import ClassVar, Literal, cast

import numpy as np
from pydantic import Field

from hedgerow import (
    Array,
    Context,
    Count,
    Criterion,
    Model,
    ModelBased,
    Proposal,
    Search,
    Setting,
    believer_batch,
    numerics,
    resolve_count,
    to_avoid,
)

Formula = Callable[[Array, Array], Array]  # μ and σ (p × 1 each) → p rows
Choice = tuple[Array, str]  # a point (d) and its origin
Units = Literal["standardized", "raw"]

RAW_SAMPLES = "5000d-1000"
# Members of a front that are closer than this to a point in flight, in every variable, are passed over. It is wider
# than the domain's "same point", because a front is dense, and its next member would teach next to nothing.
_APART = 1e-3


def one_objective_only(setting: Setting) -> str | None:
    return None if setting.n_objectives == 1 else f"it needs one objective, not {setting.n_objectives}"


def origin_and_unit(units: Units, model: Model) -> tuple[float, float]:
    """What to subtract from the objective, and what to divide it by."""
    return (model.y.mean(), model.scale()[0]) if units == "standardized" else (0.0, 1.0)


def mean_and_deviation(mean: Array, std: Array) -> Array:
    """(μ, −σ): exploitation and exploration, both minimised."""
    return np.concatenate([mean, -std], axis=1)


class SingleCriterion(Criterion):
    """A pointwise criterion for one objective."""

    requires: ClassVar[tuple[str, ...]] = (*Criterion.requires, "scipy.special")

    raw_samples: Count = Field(RAW_SAMPLES, description="Uniform points from which the starts are chosen")

    def decline(self, setting: Setting) -> str | None:
        if 8 * setting.n_variables * resolve_count(self.raw_samples, setting.n_variables) > 2**31:
            return "its raw samples would take over 2 GB; lower `raw_samples`"
        return one_objective_only(setting)


class FrontBased(ModelBased):
    """A method for one objective that picks from the Pareto front of several criteria."""

    version = 2

    search: Search = Field(cast(Search, "nsga2"), description="Finds the front of the criteria")

    def decline(self, setting: Setting) -> str | None:
        return one_objective_only(setting)

    def front(
        self, formula: Formula, model: Model, context: Context, in_flight: Array, generations: Count = "50d"
    ) -> numerics.Front:
        """The front of all new points that the search meets, in rising order of the first of the minimised criteria."""
        settings = numerics.Evolution(
            generations=resolve_count(generations, context.n_variables),
            crossover_probability=1,
            crossover_eta=20,
            mutation_probability=1,
            archive=True,
        )
        incumbent, avoid = model.x[[model.y.argmin()]], np.vstack([to_avoid(context), in_flight])
        x, values = self.search.minimize(
            lambda points: formula(*model.predict(points)), context, settings, incumbent, avoid=avoid
        )
        order = np.argsort(values[:, 0], kind="stable")
        return numerics.Front(x[order], values[order])


def greedy_member(front: numerics.Front) -> Choice:
    return front.x[0], "exploit"


def random_member(front: numerics.Front, context: Context) -> Choice:
    return front.x[context.rng.integers(len(front.x))], "random member"


def pick_from(
    front: numerics.Front, in_flight: Array, context: Context, choose: Callable[[numerics.Front], Choice]
) -> Choice:
    """The choice among the members that lie apart from the k × d points in flight.

    A believed point leaves the mean as it was, so a greedy method would otherwise choose it again.
    """
    apart = np.ones(len(front.x), dtype=bool)
    for point in in_flight:
        apart &= np.abs(front.x - point).max(axis=1) >= _APART
    if apart.any():
        return choose(numerics.Front(front.x[apart], front.values[apart]))
    context.fallback("the front has no unused member: sampled uniformly")
    return context.domain.sample(1, context.rng)[0], "uniform"


def believer_proposal(model: Model, context: Context, pick: Callable[[Model, Array], Choice]) -> Proposal:
    """A Kriging Believer batch. `pick` gets the model and the points in flight: the pending and those just chosen."""
    in_flight, origins = [context.pending], []

    def next_point(model: Model) -> Array:
        point, origin = pick(model, np.vstack(in_flight))
        in_flight.append(point)
        origins.append(origin)
        return point

    return Proposal(believer_batch(model, context.q, next_point), origins)
