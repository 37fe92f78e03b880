"""The one place where observations become a model."""

from collections.abc import Callable
from typing import Any

import numpy as np

from hedgerow.contracts.surrogate import Model, Surrogate
from hedgerow.domain.domain import Domain
from hedgerow.numerics.arrays import Array


def fit_model(
    spec: Surrogate,
    x: Array,
    y: Array,
    domain: Domain,
    warm: Any,
    rng: np.random.Generator,
    fallback: Callable[[str], None],
) -> tuple[Model, Any]:
    """The model of n × M minimised values, which are NaN where they are missing, and the next round's `warm`."""
    whole = np.isfinite(y).all(axis=1)
    worst = np.tile(y[whole].max(axis=0), ((~whole).sum(), 1))
    choices = {"choices": domain.categorical} if spec.takes_choices and domain.categorical.any() else {}
    return spec.fit(np.vstack([x[whole], x[~whole]]), np.vstack([y[whole], worst]), domain.bounds, warm, rng, **choices)
