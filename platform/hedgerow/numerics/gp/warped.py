"""The posteriors of warped Gaussian processes; `warps.py` has the model. Their kernels are evaluated in one stack."""

from collections.abc import Callable
from copy import copy
from typing import Any, NamedTuple, Self

import numpy as np

from hedgerow.numerics.arrays import Array, Indices
from hedgerow.numerics.fronts.dominance import nondominated
from hedgerow.numerics.gp import product_kernel
from hedgerow.numerics.gp.posterior import Evidence, Posterior
from hedgerow.numerics.gp.sparse import Basis
from hedgerow.numerics.gp.warps import LEAST_NUGGET, Warps

_LEAST_VARIANCE = LEAST_NUGGET / 100
_SPACING = 0.3  # of a front with one point, in z
_LANES = 8  # a basis is padded to a multiple of this, since a vectorised loop's remainder is slow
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

    def frequencies(self, normals: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        return product_kernel.frequencies(self._warps.shares[0], normals, rng)


class WarpedProcess(NamedTuple):
    kernel: WarpedKernel
    posterior: Posterior


class WarpedProcesses:
    """The posteriors of z, given inputs x (n × d) and scaled values t (B × n).

    More rows than `capacity` are summed up at a basis of that size. It is densest near the front.
    """

    def __init__(self, warps: Warps, x: Array, t: Array, capacity: int) -> None:
        self.warps, self._summed_up, self._capacity = warps, len(x) > capacity, capacity
        grown, z = warps.inputs(x).grown, warps.squeeze(t)
        if self._summed_up:
            emphasis = _nearness_to_front(z)
            rows, evidence = zip(*[self._summary(grown[:, [b]], z[b], b, emphasis) for b in range(len(z))])
            bases, columns = [x[each] for each in rows], [grown[:, b][..., each] for b, each in enumerate(rows)]
        else:
            k = product_kernel.correlations(grown, grown, warps.shares, True, False)[0]
            evidence = tuple(map(Evidence.observed, k, z, warps.nugget))
            bases, columns = [x] * len(z), [grown[:, b] for b in range(len(z))]
        self._hold([Posterior.given(each) for each in evidence], bases, columns)
        self._constants, self._variances = np.array([[each.constant, each.variance] for each in self.posteriors]).T[
            ..., None
        ]

    def _summary(self, grown: Array, z: Array, b: int, emphasis: Array) -> tuple[Indices, Evidence]:
        def correlate(first: Indices, second: Indices) -> Array:
            points, basis = grown.take(first, axis=3), grown.take(second, axis=3)
            return product_kernel.correlations(points, basis, self.warps.shares[[b]], False, False)[0][0]

        basis = Basis(correlate, len(z), self.warps.nugget[b], self._capacity)
        basis.grow(self._capacity // 4)
        basis.grow(self._capacity, emphasis)
        return basis.rows, basis.evidence(z)

    def _hold(self, posteriors: list[Posterior], bases: list[Array], columns: list[Array]) -> None:
        """Stack each output's 3 × d × m warped basis and its α. Padding gets no weight."""
        self.posteriors, self._bases, size = posteriors, bases, -(-max(map(len, bases)) // _LANES) * _LANES
        self._grown, self._weights = np.ones((3, len(bases), bases[0].shape[1], size)), np.zeros((len(bases), 1, size))
        for b, basis in enumerate(bases):
            self._grown[:, b, :, : len(basis)], self._weights[b, 0, : len(basis)] = columns[b], posteriors[b].weights

    def each(self) -> list[WarpedProcess]:
        kernels = [WarpedKernel(self.warps.single(b), basis) for b, basis in enumerate(self._bases)]
        return list(map(WarpedProcess, kernels, self.posteriors))

    def mean(self, points: Array) -> Array:
        """μ at p × d points, B × p."""
        return self._in_chunks(lambda chunk: [self._mean(self._correlations(chunk))], points, 1)[0]

    def predict(self, points: Array) -> tuple[Array, Array]:
        """μ and σ, each B × p."""
        return self._in_chunks(lambda chunk: self._moments(self._correlations(chunk))[:2], points, 1)

    def gradients(self, points: Array) -> tuple[Array, Array, Array, Array]:
        """μ and σ (B × p each), ∇μ and ∇σ (B × d × p each)."""
        return self._in_chunks(self._gradients, points, points.shape[1])

    def _in_chunks(self, compute: Callable[[Array], Any], points: Array, numbers_per_pair: int) -> Any:
        size = max(8, _MOST_NUMBERS // (self._weights.size * numbers_per_pair))
        if len(points) <= size:
            return compute(points)
        answers = [compute(points[first : first + size]) for first in range(0, len(points), size)]
        return tuple(np.concatenate(arrays, axis=-1) for arrays in zip(*answers))

    def _correlations(self, points: Array) -> Array:
        """B × p × m."""
        grown = self.warps.inputs(points).grown
        return product_kernel.correlations(grown, self._grown, self.warps.shares, False, False)[0]

    def _mean(self, k: Array) -> Array:
        return self._constants + np.vecdot(k, self._weights)

    def _moments(self, k: Array) -> tuple[Array, Array, list[Array]]:
        """μ, σ and each output's Wk. These are `Posterior`'s formulas, for the whole stack in fewer calls."""
        white = [each.whiten(k[b, :, : len(each.weights)]) for b, each in enumerate(self.posteriors)]
        left = np.maximum(1 - np.array([np.vecdot(each, each) for each in white]), _LEAST_VARIANCE)
        return self._mean(k), np.sqrt(self._variances * left), white

    def _gradients(self, points: Array) -> tuple[Array, Array, Array, Array]:
        """∇μ = αᵀ∇k and ∇σ = −v (C⁻¹k)ᵀ∇k / σ."""
        inputs = self.warps.inputs(points)
        arguments, slopes = (inputs.grown, self._grown, self.warps.shares, False), inputs.slopes()
        k, bells = product_kernel.correlations(*arguments, True)
        (mean, std, white), solved = self._moments(k), np.zeros(k.shape)
        for b, each in enumerate(self.posteriors):
            solved[b, :, : len(each.weights)] = each.solve(white[b])
        by_mean = product_kernel.pullback(*arguments, bells, k * self._weights)[0]
        by_std = product_kernel.pullback(*arguments, bells, k * solved)[0]
        return mean, std, slopes * by_mean, slopes * by_std * (-self._variances / std)[:, None]

    def pinned(self, points: Array) -> Self:
        """These processes after observing their own means at p × d points without noise.

        A summary stays small: of very many points, it takes an even selection.
        """
        if self._summed_up:
            points = _thinned(points, self._capacity // 4)
        grown, pinned = self.warps.inputs(points).grown, copy(self)
        among = product_kernel.correlations(grown, grown, self.warps.shares, True, False)[0]
        known = product_kernel.correlations(grown, self._grown, self.warps.shares, False, False)[0]
        posteriors, bases, columns = [], [], []
        for b, (each, basis) in enumerate(zip(self.posteriors, self._bases)):
            posteriors.append(each.believing(each.whiten(known[b, :, : len(basis)]), among[b], LEAST_NUGGET))
            bases.append(np.concatenate([basis, points]))
            columns.append(np.concatenate([self._grown[:, b, :, : len(basis)], grown[:, b]], axis=2))
        pinned._hold(posteriors, bases, columns)
        return pinned


def _thinned(rows: Array, most: int) -> Array:
    return rows if len(rows) <= most else rows[np.linspace(0, len(rows) - 1, most).astype(np.intp)]


def _nearness_to_front(z: Array) -> Array:
    """For B × n values, one over how far each row must improve to reach the front, plus the front's own spacing.

    An error misleads a search once it is as large as that.
    """
    if len(z) == 1:
        return 1 / (z[0] - z.min() + 1e-6)
    front = z.T[nondominated(z.T)]
    gaps = np.zeros(z.shape[1])
    for point in _thinned(front, 128):
        np.maximum(gaps, (z - point[:, None]).min(axis=0), out=gaps)
    return 1 / (gaps + _SPACING / len(front) ** (1 / (len(z) - 1)))
