"""What a multi-objective search promises."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from pydantic import Field

from hedgerow import numerics
from hedgerow.contracts.count import Count, resolve_count
from hedgerow.contracts.part import Part
from hedgerow.domain.domain import Domain
from hedgerow.numerics.arrays import Array
from hedgerow.numerics.search.evolution import Evolution, Front

if TYPE_CHECKING:
    from hedgerow.contracts.context import Context

Objective = Callable[[Array], Array]  # p × d points of the unit cube → p × M values, minimised
_INFEASIBLE = 1e150  # worse than any objective value


class Search(Part):
    """Finds the Pareto front of a cheap function."""

    kind: ClassVar[str] = "search"

    population: int | None = Field(None, ge=2, le=20_000, description="Default: the method's own, usually 100")
    generations: Count | None = Field(None, description="Default: the method's own, usually 100")

    def minimize(
        self,
        objective: Objective,
        context: "Context",
        settings: Evolution = Evolution(),  # noqa: B008 (it is frozen)
        starts: Array | None = None,
        islands: int = 1,
        *,
        violations: Objective | None = None,
        avoid: Array | None = None,
    ) -> Front:
        """The merged front of `islands` independent populations, which run through `context.map`.

        Each begins with `starts` (k × d), topped up uniformly. This part's options override `settings`. The front holds
        legal points, and none of those to `avoid`; a listed domain is searched whole. With `violations`
        (p × d → p × K) it holds points whose violations are all ≤ 0, and is empty if the search meets none.
        """
        domain, nothing = context.domain, np.empty((0, context.n_variables))
        avoid = nothing if avoid is None else avoid
        if violations:
            objective = partial(_feasible_first, objective, violations)
        if domain.listed is not None:
            new = domain.is_new(domain.listed, avoid)
            front = numerics.best_front(domain.listed[new], objective(domain.listed)[new])
        else:
            generations = resolve_count(self.generations or settings.generations, domain.n_variables)
            settings = replace(settings, population=self.population or settings.population, generations=generations)
            island = partial(self._island, objective, settings, domain, nothing if starts is None else starts, avoid)
            fronts = context.map(island, context.rng.integers(2**63, size=islands).tolist())
            front = fronts[0] if islands == 1 else numerics.best_front(*map(np.concatenate, zip(*fronts)))
        kept = domain.is_new(front.x, avoid)
        if violations:
            kept &= front.values[:, 0] < _INFEASIBLE
        return Front(front.x[kept], front.values[kept])

    def _island(
        self, objective: Objective, settings: Evolution, domain: Domain, starts: Array, avoid: Array, seed: int
    ) -> Front:
        rng = np.random.default_rng(seed)
        first = np.vstack([domain.project(starts), domain.sample(max(settings.population - len(starts), 0), rng)])
        if domain.is_box:
            return self.evolve(objective, first, rng, settings)

        def legal_and_new(points: Array) -> Array:
            points = domain.project(points)  # a search need not know `mutate`
            return np.where(domain.is_new(points, avoid)[:, None], objective(points), np.nan)

        front = self.evolve(legal_and_new, first, rng, replace(settings, mutate=domain.mutate))
        return Front(domain.project(front.x), front.values)

    def evolve(self, objective: Objective, first: Array, rng: np.random.Generator, settings: Evolution) -> Front:
        """The front that one population reaches from `first`."""
        raise NotImplementedError


def _feasible_first(objective: Objective, violations: Objective, points: Array) -> Array:
    """Values whose plain dominance is Deb's (2002): any feasible point wins, and otherwise the smaller violation."""
    total = np.maximum(violations(points), 0).sum(axis=1, keepdims=True)
    return np.where(total <= 0, objective(points), _INFEASIBLE * (1 + total))
