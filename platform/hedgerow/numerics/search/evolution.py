"""What an evolutionary search takes and returns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hedgerow.numerics.arrays import Array


@dataclass(frozen=True)
class Evolution:
    """A method's settings for its search. The defaults are those of pymoo's NSGA-II."""

    population: int = 100
    generations: int = 100  # the first population counts as one
    crossover_probability: float = 0.9
    crossover_eta: float = 15.0
    mutation_probability: float = 0.9  # per child; each of its variables then mutates with min(½, 1/d)
    mutation_eta: float = 20.0
    archive: bool = False  # draw the front from every point evaluated, instead of the last population
    mutate: Callable[[Array, np.random.Generator], Array] | None = None  # a last step of breeding, as `Domain.mutate`


class Front(NamedTuple):
    """Distinct non-dominated inputs (k × d) and their values (k × M), the least crowded first."""

    x: Array
    values: Array
