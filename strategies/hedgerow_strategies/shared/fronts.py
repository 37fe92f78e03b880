"""The front that a model predicts, and what the methods that measure hypervolume over it share."""

import numpy as np
from numpy.typing import NDArray

from hedgerow import Array, Model, Setting, numerics


def decline_many_objectives(setting: Setting) -> str | None:
    if setting.n_objectives > numerics.MAX_EXACT_OBJECTIVES:
        return f"exact hypervolume selection handles at most {numerics.MAX_EXACT_OBJECTIVES} objectives"
    return None


def denoised_front(model: Model, feasible: NDArray[np.bool_] | None = None) -> Array:
    """The non-dominated means at the evaluated points, or at the feasible ones among them, k × M."""
    means = model.mean(model.x)
    means = means if feasible is None else means[feasible]
    return means[numerics.nondominated(means)]


def reference_beyond(values: list[Array], offset: Array | float) -> Array:
    return np.vstack(values).max(axis=0) + offset
