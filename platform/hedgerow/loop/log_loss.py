"""How well a surrogate predicts points that it has not seen."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hedgerow.contracts.problem import Problem
from hedgerow.contracts.streams import stream
from hedgerow.contracts.surrogate import Model
from hedgerow.domain.space import Space
from hedgerow.loop.evaluating.measuring import measure
from hedgerow.numerics.arrays import Array


@dataclass
class HeldOut:
    """Points outside the budget, evaluated when they are first needed."""

    problem: Problem
    space: Space
    count: int
    seed: int

    def log_loss(self, model: Model) -> list[float]:
        return standardized_log_loss(model, *self._data).tolist()

    @cached_property
    def _data(self) -> tuple[Array, Array]:
        space = self.space
        x = space.domain.design("sobol", self.count, stream(self.seed, 0, "held out"))
        rows = measure(self.problem, space.to_native(x), len(space.objectives), self.seed, range(len(x)))
        return x, np.array([row["f"] for row in rows]) * space.signs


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
