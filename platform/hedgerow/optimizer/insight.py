"""What a fitted model says about a problem."""

import numpy as np

from hedgerow.contracts.surrogate import Model
from hedgerow.domain.domain import Domain
from hedgerow.numerics.arrays import Array

_POINTS = 1024


def total_effects(model: Model, domain: Domain, rng: np.random.Generator) -> Array:
    """d × M: the share of the variance of each mean that a variable causes, alone or with others.

    This is Sobol's total index, by Jansen's (1999) estimator E[(μ(a) − μ(a with b's variable j))²] / 2 Var μ.
    """
    a = domain.design("sobol", _POINTS, rng)
    a, b = a[np.arange(_POINTS) % len(a)], domain.sample(_POINTS, rng)
    base, effects = model.mean(a), []
    for j in range(domain.n_variables):
        mixed = a.copy()
        mixed[:, j] = b[:, j]
        effects.append(np.mean((base - model.mean(mixed)) ** 2, axis=0) / 2)
    variance = base.var(axis=0)
    return np.array(effects) / np.where(variance > 0, variance, np.inf)
