"""DGEMO (Konaković Luković et al., NeurIPS 2020): map the means' Pareto set as patches, and pick across them."""

from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from hedgerow import Array, Context, Model, ModelBased, Proposal, Setting, numerics
from hedgerow_strategies.shared.scaled import Scaled

if TYPE_CHECKING:
    from hedgerow_strategies.osd.performance_buffer import PerformanceBuffer

_REACH = 0.3  # how far a target lies, as a share of its start's distance from the origin
_SHIFT_OCTAVES = 10  # starts are shifted by 2^−t, with t uniform up to this


class Dgemo(ModelBased):
    """Diversity-guided efficient multi-objective optimisation, for two or three objectives."""

    version = 2
    requires = (
        "hedgerow.numerics.sobol",
        "hedgerow.numerics.minimize_each",
        "hedgerow.numerics.nondominated",
        "hedgerow.numerics.Region",
        "hedgerow_strategies.osd.front_estimation",
        "hedgerow_strategies.osd.performance_buffer",
        "hedgerow_strategies.shared.selection",
    )

    population: int = Field(100, ge=1, le=10_000, description="Local searches in each generation")
    generations: int = Field(10, ge=1, le=10_000, description="Times that the buffer is sampled and refilled")
    patch_size: int = Field(100, ge=1, le=10_000, description="Points into which each local optimum is expanded")

    def decline(self, setting: Setting) -> str | None:
        d = setting.n_variables
        if setting.n_objectives not in (2, 3):
            return "its performance buffer handles two or three objectives"
        if 8 * self.population * (8 * d * d + 4 * (d + 3) * self.patch_size) > 2e9:
            return "its Hessians and patches would take more than 2 GB"
        return None

    def propose(self, context: Context) -> Proposal:
        from hedgerow_strategies.shared.selection import diverse_batch

        fitted = context.surrogate(self.surrogate)
        model = Scaled(fitted, fitted.y.mean(axis=0), fitted.scale())
        buffer = self.discover(model, context)
        rows, labels = buffer.offers()
        if context.domain.is_new(buffer.x[rows], model.x).sum() < context.q:
            context.fallback("too few cells: chose from the whole buffer")
            rows, labels = np.arange(len(buffer.x)), buffer.patch

        def any_one(candidates: Array, batch: Array) -> int:
            return int(context.rng.integers(len(candidates)))

        return diverse_batch(context, model, buffer.x[rows], buffer.values[rows], labels, any_one)

    def discover(self, model: Model, context: Context) -> "PerformanceBuffer":
        """A buffer filled with patches of the Pareto set of the model's means."""
        from hedgerow_strategies.osd.front_estimation import patches
        from hedgerow_strategies.osd.performance_buffer import PerformanceBuffer

        rng, size = context.rng, self.population
        first = context.x[numerics.rank_and_crowd(context.y, size)[0]]
        first = np.vstack([first, context.domain.design("lhs", size - len(first), rng)])
        buffer = PerformanceBuffer(first, model.mean(first))
        for generation in range(self.generations):
            shifts = _unit(rng.standard_normal((size, context.n_variables))) * 2 ** -rng.uniform(
                0, _SHIFT_OCTAVES, (size, 1)
            )
            starts = (buffer.draw(size, rng) + shifts).clip(0, 1)
            values = model.mean(starts)
            buffer.lower_origin(values)
            optima = _approach(model, starts, targets(values, buffer.origin))
            x = context.domain.project(np.concatenate(patches(model, optima, self.patch_size - 1, rng)))
            patch = 1 + generation * size + np.arange(size).repeat(self.patch_size)
            new = np.ones(len(x), dtype=bool)  # a patch without directions is one point
            new[1:] = (x[1:] != x[:-1]).any(axis=1)
            buffer.insert(x[new], model.mean(x[new]), patch[new])
        return buffer


def targets(values: Array, origin: Array) -> Array:
    """With f = μ − origin, the k × M points μ + 0.3‖f‖s, where s is the unit vector along 2f/Σf − 1 − f/‖f‖."""
    offsets = values - origin
    headings = _unit(2 * offsets / offsets.sum(axis=1, keepdims=True) - 1 - _unit(offsets))
    return values + _REACH * np.linalg.norm(offsets, axis=1, keepdims=True) * headings


def _approach(model: Model, starts: Array, goals: Array) -> Array:
    """Minimise each ‖μ(x) − goal‖², which unlike the distance itself is smooth where the goal can be reached."""

    def loss(points: Array, which: numerics.Indices) -> tuple[Array, Array]:
        mean, jacobian = model.mean_gradient(points)
        miss = mean - goals[which]
        return np.vecdot(miss, miss), 2 * np.einsum("pm,pmd->pd", miss, jacobian)

    return numerics.minimize_each(loss, starts, max_iterations=15_000)[0]


def _unit(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
