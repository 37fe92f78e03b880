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
from hedgerow.numerics.arrays import Array
from hedgerow.numerics.search.evolution import Evolution, Front

if TYPE_CHECKING:
    from hedgerow.contracts.context import Context

Objective = Callable[[Array], Array]  # p × d points of the unit cube → p × M values, minimised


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
    ) -> Front:
        """The merged front of `islands` independent populations, which run through `context.map`.

        Each begins with `starts` (k × d), topped up uniformly. This part's options override `settings`.
        """
        d = context.n_variables
        generations = resolve_count(self.generations or settings.generations, d)
        settings = replace(settings, population=self.population or settings.population, generations=generations)
        island = partial(self._island, objective, settings, np.empty((0, d)) if starts is None else starts)
        fronts = context.map(island, context.rng.integers(2**63, size=islands).tolist())
        return fronts[0] if islands == 1 else numerics.best_front(*map(np.concatenate, zip(*fronts)))

    def _island(self, objective: Objective, settings: Evolution, starts: Array, seed: int) -> Front:
        rng = np.random.default_rng(seed)
        uniform = rng.random((max(settings.population - len(starts), 0), starts.shape[1]))
        return self.evolve(objective, np.vstack([starts, uniform]), rng, settings)

    def evolve(self, objective: Objective, first: Array, rng: np.random.Generator, settings: Evolution) -> Front:
        """The front that one population reaches from `first`."""
        raise NotImplementedError
