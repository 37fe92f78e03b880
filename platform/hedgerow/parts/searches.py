"""The two forms of the search: ours on arrays, and pymoo's."""

from typing import Any

import numpy as np
from pydantic import Field

from hedgerow import numerics
from hedgerow.contracts.part import Code
from hedgerow.contracts.search import Objective, Search
from hedgerow.numerics.arrays import Array
from hedgerow.numerics.search.evolution import Evolution, Front


class Nsga2(Search):
    """NSGA-II on whole-population arrays."""

    requires = ("hedgerow.numerics.nsga2",)

    def evolve(self, objective: Objective, first: Array, rng: np.random.Generator, settings: Evolution) -> Front:
        return numerics.nsga2(objective, first, rng, settings)


class Pymoo(Search):
    """pymoo's NSGA-II, or any of its algorithms that take `pop_size` and `sampling`."""

    requires = ("pymoo.optimize", "pymoo.algorithms.moo.nsga2", "hedgerow.numerics.best_front")

    algorithm: Code | None = Field(None, description="Such as pymoo.algorithms.moo.sms:SMSEMOA")
    options: dict[str, Any] = Field({}, description="Further arguments of the algorithm")

    def evolve(self, objective: Objective, first: Array, rng: np.random.Generator, settings: Evolution) -> Front:
        from pymoo.algorithms.moo.nsga2 import NSGA2
        from pymoo.core.problem import Problem
        from pymoo.core.repair import Repair
        from pymoo.operators.crossover.sbx import SBX
        from pymoo.operators.mutation.pm import PM
        from pymoo.optimize import minimize

        seen = []

        class Searched(Problem):
            def _evaluate(self, x: Array, out: dict[str, Any]) -> None:
                values = objective(x)
                out["F"] = np.fmin(values, np.inf)
                if settings.archive:
                    seen.append((x, values))

        class Legal(Repair):
            def _do(self, problem: Problem, x: Array, **_: Any) -> Array:
                return settings.mutate(x, rng) if settings.mutate else x

        operators = {
            "repair": Legal(),
            "crossover": SBX(prob=settings.crossover_probability, eta=settings.crossover_eta),
            "mutation": PM(prob=settings.mutation_probability, eta=settings.mutation_eta),
        }
        options = ({} if self.algorithm else operators) | self.options
        algorithm = (self.algorithm or NSGA2)(pop_size=settings.population, sampling=first, **options)
        problem = Searched(n_var=first.shape[1], n_obj=objective(first[:1]).shape[1], xl=0.0, xu=1.0)
        result = minimize(problem, algorithm, ("n_gen", settings.generations), seed=int(rng.integers(2**31)))
        return numerics.best_front(*(map(np.concatenate, zip(*seen)) if seen else result.pop.get("X", "F")))
