"""The surrogate of `auto`: Gaussian processes that learn the shape of their inputs, kernel and outputs."""

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import Field

from hedgerow import numerics
from hedgerow.contracts.surrogate import Model, SamplePaths, Surrogate, varies
from hedgerow.numerics.arrays import Array, Indices
from hedgerow.numerics.gp.categories import Categories
from hedgerow.parts.surrogates.refits import MANY_ROWS, refit, sample_rows

if TYPE_CHECKING:
    from hedgerow.numerics.gp.warped import WarpedProcesses

_FITTED_ROWS, _MOST_FITTED_ROWS = 250, 500  # θ is fitted to a sample, which is larger with many variables
_LEAST_BASIS, _MOST_BASIS = 224, 1024  # at which many rows are summed up; it grows with the variables
_FRESH_STEPS, _WARM_STEPS = 50, 15
_MOST_EXPONENT = 30.0  # keeps the tails of unwarped predictions finite
_FREEDOM = 4  # of the prior's Student t, whose heavy tails let clear evidence overrule it


@dataclass
class WarpedModel(Model):
    """Reports each warped posterior as the normal with the same median and the same 16% quantile."""

    x: Array
    y: Array
    processes: "WarpedProcesses"
    low: Array  # M × 1: y = low + span · t
    span: Array

    def mean(self, points: Array) -> Array:
        return (self.low + self._unwarp(self.processes.mean(points))[0]).T

    def predict(self, points: Array) -> tuple[Array, Array]:
        mean, std = self.processes.predict(points)
        median, quantile = self._unwarp(np.array([mean, mean - std]))[0]
        return (self.low + median).T, np.maximum(median - quantile, 1e-12 * self.span).T

    def gradients(self, points: Array) -> tuple[Array, Array, Array, Array]:
        mean, std, by_mean, by_std = self.processes.gradients(points)
        (median, quantile), slopes = self._unwarp(np.array([mean, mean - std]))
        by_median, by_quantile = slopes[:, :, None] * [by_mean, by_mean - by_std]
        spread = np.maximum(median - quantile, 1e-12 * self.span)
        return (
            (self.low + median).T,
            spread.T,
            by_median.transpose(2, 0, 1),
            (by_median - by_quantile).transpose(2, 0, 1),
        )

    def _unwarp(self, z: Array) -> tuple[Array, Array]:
        """y − low and dy/dz, for … × M × p values z."""
        bend = self.processes.warps.bend
        unit, growth = self.span / np.expm1(bend), np.expm1(np.minimum(bend * z, _MOST_EXPONENT))
        return unit * growth, unit * bend * (1 + growth)

    def believe(self, points: Array) -> "WarpedModel":
        """Believed values are free of noise, so that no uncertainty is left there."""
        x, y = np.vstack([self.x, points]), np.vstack([self.y, self.mean(points)])
        return replace(self, x=x, y=y, processes=self.processes.pinned(points))

    def paths(self, count: int, rng: np.random.Generator) -> SamplePaths:
        """Drawn before unwarping, so they keep the skew that `predict` leaves out."""
        drawn = [numerics.Paths(process, count, rng) for process in self.processes.each()]

        def values(points: Array) -> Array:
            return (self.low + self._unwarp(np.stack([each(points).T for each in drawn], axis=1))[0]).mT

        def with_gradients(points: Array) -> tuple[Array, Array]:
            z, by_points = zip(*[each.every_gradient(points) for each in drawn])
            rise, slopes = self._unwarp(np.stack(z, axis=1))
            return (self.low + rise).mT, slopes.mT[..., None] * np.stack(by_points, axis=2)

        return SamplePaths(values, with_gradients)

    def noise(self) -> Array:
        """At the median value."""
        processes = self.processes
        slope = self._unwarp(processes.warps.squeeze((np.median(self.y, axis=0)[:, None] - self.low) / self.span))[1]
        return processes.warps.nugget * [each.variance for each in processes.posteriors] * slope[:, 0] ** 2


class WarpedGp(Surrogate):
    """Gaussian process that learns input and output warps, roughness and how far its variables interact."""

    version = 5
    requires = ("hedgerow.numerics.WarpedProcesses", "hedgerow.numerics.minimize_each")
    max_points = 25_000
    takes_choices = True

    additive: bool = Field(True, description="Learn how strongly variables interact; otherwise they all do fully")
    rough: bool = Field(True, description="Mix a Matérn 3/2 part into each variable's RBF kernel")
    warp_inputs: bool = Field(True, description="Learn a monotone warp of each variable")
    warp_outputs: bool = Field(True, description="Learn a logarithmic warp of each objective")

    def fit(
        self, x: Array, y: Array, bounds: Array, warm: Any, rng: np.random.Generator, choices: Indices | None = None
    ) -> tuple[Model, Any]:
        from hedgerow.numerics.gp.warps import Warps, negative_log_likelihood

        (n, d), objectives, categories = x.shape, y.shape[1], Categories(choices, x.shape[1])
        low, span = y.min(axis=0)[:, None], np.ptp(y, axis=0)[:, None]
        informed = varies(y)[:, None]
        span = np.where(informed, span, np.maximum(np.abs(low), 1))
        t = (y.T - low) / span

        def search(last: Array | None, afresh: bool) -> Array:
            prior = _Prior(self, categories)
            starts = ([] if last is None else [last]) + ([np.tile(prior.start, (objectives, 1))] if afresh else [])
            rows = sample_rows(n, min(max(_FITTED_ROWS, 6 * d), _MOST_FITTED_ROWS), rng)

            def loss(theta: Array, which: Indices) -> tuple[Array, Array]:
                values, gradients = negative_log_likelihood(
                    Warps(theta, categories), x[rows], t[which % objectives][:, rows]
                )
                penalties, pulls = prior(theta)
                counts = informed[which % objectives]
                return values * counts[:, 0] + penalties, gradients * counts + pulls

            steps = _FRESH_STEPS if afresh else _WARM_STEPS
            found, values = numerics.minimize_each(
                loss, np.concatenate(starts), prior.low, prior.high, steps, 1e-5, 1e-2
            )
            return found[values.reshape(-1, objectives).argmin(axis=0) * objectives + np.arange(objectives)]

        optima, warm = refit(n, warm, search)
        capacity = n if n <= MANY_ROWS else min(max(_LEAST_BASIS, 24 * d), _MOST_BASIS)
        processes = numerics.WarpedProcesses(Warps(optima, categories), x, t, capacity)
        return WarpedModel(x, y, processes, low, span), warm


class _Prior:
    """Student's t over θ. Within a block, each value has a spread of its own and one that all d share, so that what
    most variables show carries over to the rest. A part that is turned off is held fixed by its bounds."""

    def __init__(self, spec: WarpedGp, categories: Categories) -> None:
        from scipy.linalg import block_diag

        from hedgerow.numerics.gp.warps import LEAST_NUGGET

        d = len(categories.choices)
        warp = (d, 0, 0.3, 0, *((-3, 3) if spec.warp_inputs else (0, 0)))
        blocks = [  # size, location, own and shared spread, bounds
            (d, -0.5, 0.7, 1.0, math.log(0.01), math.log(30)),  # log ℓ
            (d, math.log(4 / categories.n_free), 1.5, 2.0, *((-14, 8) if spec.additive else (8, 8))),  # log S
            (d, -2.0, 1.5, 3.0, *((-16, 6) if spec.rough else (-30, -30))),  # log(R/S)
            warp,  # log a
            warp,  # log b
            (1, -10, 4, 0, math.log(LEAST_NUGGET), 2),  # log g
            (1, 0, 1.5, 0, *((-5, 7) if spec.warp_outputs else (0, 0))),  # λ
        ]
        sizes, location, _, _, low, high = zip(*blocks)
        self.low, self.high = np.repeat(low, sizes), np.repeat(high, sizes)
        self.low[d + categories.columns] = -14  # only their shares can say how much choices matter
        self.location = np.repeat(location, sizes).clip(self.low, self.high)
        self.start = self.location.copy()
        self.start[-2] = -6  # a search that starts without noise seldom finds any
        self.whitener = block_diag(  # (own² I + shared² 11ᵀ)^−½
            *[
                np.eye(size) / own + (1 / math.sqrt(own**2 + size * shared**2) - 1 / own) / size
                for size, _, own, shared, *_ in blocks
            ]
        )

    def __call__(self, theta: Array) -> tuple[Array, Array]:
        """The negative log densities of B × (5d + 2) values, up to a constant, and their gradients."""
        white = (theta - self.location) @ self.whitener
        values = (_FREEDOM + 1) / 2 * np.log1p(white**2 / _FREEDOM).sum(axis=1)
        return values, (_FREEDOM + 1) * white / (_FREEDOM + white**2) @ self.whitener
