"""How well a surrogate predicts points that it has not seen."""

import numpy as np

from hedgerow.contracts.surrogate import Model
from hedgerow.numerics.arrays import Array


def standardized_log_loss(model: Model, x: Array, f: Array) -> Array:
    """One value per objective, for held-out unit-cube x (k × d) and their noise-free minimised values f (k × M).

    It is the mean of −log N(f; μ, σ²) less that of the trivial predictor, a normal with the training data's mean and
    variance (Rasmussen and Williams, 2006, §2.5). Lower is better; below zero the model beats the trivial predictor.
    Points whose evaluation failed are left out; with none left the result is NaN.
    """
    usable = np.isfinite(f).all(axis=1)
    if not usable.any():
        return np.full(f.shape[1], np.nan)
    x, f = x[usable], f[usable]

    def loss(mean: Array, std: Array) -> Array:
        return np.log(std) + 0.5 * ((f - mean) / std) ** 2

    return (loss(*model.predict(x)) - loss(model.y.mean(axis=0), model.scale())).mean(axis=0)
