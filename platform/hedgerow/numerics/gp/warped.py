"""The posteriors of warped Gaussian processes; `warps.py` has the model. Their kernels are evaluated in one stack."""

from copy import copy
from typing import NamedTuple, Self

import numpy as np

from hedgerow.numerics.arrays import Array, Indices
from hedgerow.numerics.gp import product_kernel
from hedgerow.numerics.gp.posterior import Evidence, Posterior
from hedgerow.numerics.gp.sparse import Basis
from hedgerow.numerics.gp.warps import LEAST_NUGGET, Warps

_LEAST_VARIANCE = LEAST_NUGGET / 100
_MOST_NUMBERS = 2**21  # in one array of correlations or bells


class WarpedKernel:
    """For a stack of one, with the methods of `kernels.Kernel` that sample paths need."""

    def __init__(self, warps: Warps, basis: Array) -> None:
        self._warps, self.basis, self._grown = warps, basis, warps.inputs(basis).grown

    def values(self, points: Array) -> Array:
        grown = self._warps.inputs(points).grown
        return product_kernel.correlations(grown, self._grown, self._warps.shares, False, False)[0][0]

    def weighted_sum(self, points: Array, weights: Array) -> tuple[Array, Array]:
        inputs = self._warps.inputs(points)
        arguments = inputs.grown, self._grown, self._warps.shares, False
        k, bells = product_kernel.correlations(*arguments, True)
        by_u = product_kernel.pullback(*arguments, bells, k * weights)[0]
        return np.vecdot(k[0], weights), (by_u * inputs.slopes())[0].T

    def coordinates(self, points: Array) -> tuple[Array, Array]:
        inputs = self._warps.inputs(points)
        return inputs.u[0].T.copy(), inputs.slopes()[0].T

    def frequencies(self, normals: Array, rng: np.random.Generator) -> Array:
        return product_kernel.frequencies(self._warps.shares[0], normals, rng)


class WarpedProcess(NamedTuple):
    kernel: WarpedKernel
    posterior: Posterior


class WarpedProcesses:
    """The posteriors of z, given inputs x (n × d) and scaled values t (B × n).

    More rows than `capacity` are summed up at a basis of that size. Up to half of it goes to the rows in `focus`.
    """

    def __init__(self, warps: Warps, x: Array, t: Array, capacity: int, focus: Indices | None = None) -> None:
        self.warps, self._summed_up, self._capacity = warps, len(x) > capacity, capacity
        grown, z = warps.inputs(x).grown, warps.squeeze(t)
        if self._summed_up:
            rows, evidence = zip(*[self._summary(grown[:, [b]], z[b], b, focus) for b in range(len(z))])
            self._hold([x[each] for each in rows], [grown[:, b][..., each] for b, each in enumerate(rows)])
        else:
            k = product_kernel.correlations(grown, grown, warps.shares, True, False)[0]
            evidence = tuple(map(Evidence.observed, k, z, warps.nugget))
            self._hold([x] * len(z), list(grown.swapaxes(0, 1)))
        self.posteriors = [Posterior.given(each) for each in evidence]

    def _summary(self, grown: Array, z: Array, b: int, focus: Indices | None) -> tuple[Indices, Evidence]:
        def correlate(first: Indices, second: Indices) -> Array:
            points, basis = grown.take(first, axis=3), grown.take(second, axis=3)
            return product_kernel.correlations(points, basis, self.warps.shares[[b]], False, False)[0][0]

        basis = Basis(correlate, len(z), self.warps.nugget[b], self._capacity)
        basis.grow(self._capacity // 2)
        basis.grow(self._capacity, focus)
        basis.grow(self._capacity)
        return basis.rows, basis.evidence(z)

    def _hold(self, bases: list[Array], grown: list[Array]) -> None:
        """Each output's m × d basis, and its 3 × d × m warped form. In the stack, shorter ones are padded."""
        self._bases = bases
        self._grown = np.ones((3, len(bases), bases[0].shape[1], max(map(len, bases))))
        for b, each in enumerate(grown):
            self._grown[:, b, :, : len(bases[b])] = each

    def each(self) -> list[WarpedProcess]:
        kernels = [WarpedKernel(self.warps.single(b), basis) for b, basis in enumerate(self._bases)]
        return list(map(WarpedProcess, kernels, self.posteriors))

    def mean(self, points: Array) -> Array:
        """μ at p × d points, B × p."""
        mean = np.empty((len(self.posteriors), len(points)))
        for rows in self._chunks(points, 1):
            for b, (posterior, k) in enumerate(self._correlations(points[rows])):
                mean[b, rows] = posterior.mean(k)
        return mean

    def predict(self, points: Array) -> tuple[Array, Array]:
        """μ and σ, each B × p."""
        mean, std = np.empty((2, len(self.posteriors), len(points)))
        for rows in self._chunks(points, 1):
            for b, (posterior, k) in enumerate(self._correlations(points[rows])):
                mean[b, rows], std[b, rows] = (
                    posterior.mean(k),
                    posterior.deviation(posterior.whiten(k), _LEAST_VARIANCE),
                )
        return mean, std

    def gradients(self, points: Array) -> tuple[Array, Array, Array, Array]:
        """μ and σ (B × p each), ∇μ and ∇σ (B × d × p each), where ∇σ = −v (C⁻¹k)ᵀ∇k / σ."""
        mean, std = np.empty((2, len(self.posteriors), len(points)))
        by_mean, by_std = np.empty((2, len(self.posteriors), *points.shape[::-1]))
        for rows in self._chunks(points, points.shape[1]):
            inputs = self.warps.inputs(points[rows])
            arguments, slopes = (inputs.grown, self._grown, self.warps.shares, False), inputs.slopes()
            stack, bells = product_kernel.correlations(*arguments, True)
            for_mean, for_std = np.zeros((2, *stack.shape))
            for b, posterior in enumerate(self.posteriors):
                k = stack[b, :, : (m := len(posterior.weights))]
                white = posterior.whiten(k)
                mean[b, rows], std[b, rows] = posterior.mean(k), posterior.deviation(white, _LEAST_VARIANCE)
                for_mean[b, :, :m] = posterior.weights
                for_std[b, :, :m] = posterior.solve(white) * (-posterior.variance / std[b, rows, None])
            by_mean[..., rows] = slopes * product_kernel.pullback(*arguments, bells, stack * for_mean)[0]
            by_std[..., rows] = slopes * product_kernel.pullback(*arguments, bells, stack * for_std)[0]
        return mean, std, by_mean, by_std

    def _chunks(self, points: Array, numbers_per_pair: int) -> list[slice]:
        size = max(8, _MOST_NUMBERS // (len(self.posteriors) * self._grown.shape[3] * numbers_per_pair))
        return [slice(first, first + size) for first in range(0, len(points), size)]

    def _correlations(self, points: Array) -> list[tuple[Posterior, Array]]:
        """Each posterior with its p × m correlations."""
        grown = self.warps.inputs(points).grown
        stack = product_kernel.correlations(grown, self._grown, self.warps.shares, False, False)[0]
        return [(posterior, k[:, : len(posterior.weights)]) for posterior, k in zip(self.posteriors, stack)]

    def pinned(self, points: Array) -> Self:
        """These processes after observing their own means at p × d points without noise.

        A summary stays small: of very many points it takes those where it is least certain.
        """
        if self._summed_up and len(points) > self._capacity // 2:
            doubt = self.predict(points)[1] / np.sqrt([[each.variance] for each in self.posteriors])
            points = points[np.argsort(-doubt.max(axis=0), kind="stable")[: self._capacity // 2]]
        grown, pinned = self.warps.inputs(points).grown, copy(self)
        among = product_kernel.correlations(grown, grown, self.warps.shares, True, False)[0]
        pinned.posteriors = [
            posterior.believing(posterior.whiten(k), each, LEAST_NUGGET)
            for (posterior, k), each in zip(self._correlations(points), among)
        ]
        longer = [np.dstack([self._grown[:, b, :, : len(basis)], grown[:, b]]) for b, basis in enumerate(self._bases)]
        pinned._hold([np.vstack([basis, points]) for basis in self._bases], longer)
        return pinned
