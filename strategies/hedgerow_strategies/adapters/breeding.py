"""One generation of pymoo's NSGA-II, whose offspring are legal and new."""

from typing import Any

import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.duplicate import DefaultDuplicateElimination
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.core.repair import Repair

from hedgerow import Array, Context, Domain, numerics, output_scale


class _Legal(Repair):
    """Mutates the discrete genes, which pymoo's small steps would seldom change, and projects."""

    def __init__(self, domain: Domain, rng: np.random.Generator) -> None:
        super().__init__()
        self.domain, self.rng = domain, rng

    def _do(self, problem: Any, x: Array, **unused: Any) -> Array:
        return x if self.domain.is_box else self.domain.mutate(x, self.rng)


class _New(DefaultDuplicateElimination):
    """pymoo breeds again for each child that this drops."""

    def __init__(self, domain: Domain, taken: Array) -> None:
        super().__init__()
        self.domain, self.taken = domain, taken

    def do(self, children: Any, *others: Any, **options: Any) -> Any:
        return super().do(children[self.domain.is_new(children.get("X"), self.taken)], *others, **options)


def generation(context: Context, rows: numerics.Indices, size: int) -> tuple[numerics.Indices, Array]:
    """Which of these rows of the observations survive, and up to q of their offspring.

    A feasible point beats any other, and otherwise the smaller sum of violations wins (Deb et al., 2002). Each is in
    units of its own deviation, so that no constraint counts more for its units.
    """
    domain, violations = context.domain, context.violations / output_scale(context.violations)
    problem = Problem(domain.n_variables, context.n_objectives, violations.shape[1], xl=0.0, xu=1.0)
    legal, new = _Legal(domain, context.rng), _New(domain, context.taken)
    algorithm = NSGA2(pop_size=size, n_offsprings=context.q, repair=legal, eliminate_duplicates=new)
    algorithm.setup(problem, seed=int(context.rng.integers(2**31)))
    rivals = Population.new(X=context.x[rows].clip(0, 1), F=context.y[rows], G=violations[rows], row=rows)
    algorithm.pop = algorithm.survival.do(problem, rivals, n_survive=size, random_state=algorithm.random_state)
    algorithm.is_initialized = True
    offspring = algorithm.ask()
    return algorithm.pop.get("row"), context.x[:0] if offspring is None else offspring.get("X")
