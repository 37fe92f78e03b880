"""The default surrogate: one exact Gaussian process per objective, on NumPy and LAPACK."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from pydantic import Field

from hedgerow import numerics
from hedgerow.contracts.surrogate import Model, SamplePaths, Surrogate, output_scale, varies
from hedgerow.numerics.arrays import Array, Indices, packed
from hedgerow.numerics.gp.categories import Categories
from hedgerow.parts.surrogates.refits import MANY_ROWS, refit, sample_rows

if TYPE_CHECKING:
    from hedgerow.numerics.gp.process import GaussianProcess

_LIMIT = math.log(1e6)  # every hyperparameter stays within 10^±6
_MOST_FITTED_ROWS, _MOST_STEPS_ON_MANY = 800, 50


class GpModel(Model):
    """Independent processes, whose hyperparameters are in the units of x and y."""

    def __init__(self, processes: list["GaussianProcess"]) -> None:
        self.processes = processes
        self.x, self.y = processes[0].x, _by_objective([process.y for process in processes])

    def mean(self, points: Array) -> Array:
        return _by_objective([process.mean(points) for process in self.processes])

    def predict(self, points: Array) -> tuple[Array, Array]:
        points, out = packed(points), np.empty((2, len(points), len(self.processes)))
        for m, predict in enumerate(self._predictors):
            predict(points, out, m, True)
        return out[0], out[1]

    @cached_property
    def _predictors(self) -> list[Callable[[Array, Array, int, bool], None]]:
        """Looked up once, since a search predicts thousands of times."""
        return [process.predictor() for process in self.processes]

    def mean_gradient(self, points: Array) -> tuple[Array, Array]:
        mean, gradient = zip(*[process.mean_gradient(points) for process in self.processes])
        return _by_objective(mean), _by_objective(gradient)

    def gradients(self, points: Array) -> tuple[Array, Array, Array, Array]:
        mean, std, d_mean, d_std = map(_by_objective, zip(*[process.gradients(points) for process in self.processes]))
        return mean, std, d_mean, d_std

    def believe(self, points: Array) -> "GpModel":
        return GpModel([process.believe(points) for process in self.processes])

    def paths(self, count: int, rng: np.random.Generator) -> SamplePaths:
        drawn = [numerics.Paths(process, count, rng) for process in self.processes]

        def with_gradients(points: Array) -> tuple[Array, Array]:
            values, gradients = zip(*[each.every_gradient(points) for each in drawn])
            return np.stack(values, axis=2), np.stack(gradients, axis=2)

        return SamplePaths(lambda points: np.stack([each(points).T for each in drawn], axis=2), with_gradients)

    def noise(self) -> Array:
        return np.array([process.hyperparameters.noise for process in self.processes])


def _by_objective(arrays: Any) -> Array:
    """M arrays of p × … as one of p × M × …"""
    return np.array(arrays).swapaxes(0, 1).copy()


class Gp(Surrogate):
    """Exact Gaussian process. The defaults are those of BoTorch's SingleTaskGP."""

    version = 4
    requires = ("hedgerow.numerics.GaussianProcess", "hedgerow.numerics.Likelihood", "hedgerow.numerics.minimize_each")
    takes_choices = True

    kernel: Literal["rbf", "matern"] = Field("rbf", description="RBF or Matérn 5/2")
    ard: bool = Field(True, description="One lengthscale per variable")
    output_scale: bool = Field(False, description="Learn the signal variance instead of fixing it at 1")
    noise: float | None = Field(None, gt=0, description="A fixed noise variance; learnt by default")
    mean: Literal["constant", "zero"] = Field("constant", description="The prior mean")
    priors: bool = Field(True, description="BoTorch's log-normal priors and floors; otherwise maximum likelihood")
    standardize: bool = Field(True, description="Fit outputs of zero mean and unit variance")
    normalize: bool = Field(True, description="Measure distances in the unit cube instead of native units")
    restarts: int = Field(0, ge=0, le=1000, description="Random starts added whenever the fit starts afresh")

    def fit(
        self, x: Array, y: Array, bounds: Array, warm: Any, rng: np.random.Generator, choices: Indices | None = None
    ) -> tuple[Model, Any]:
        (n, d), categories = x.shape, Categories(choices, x.shape[1])
        centres, scales = (y.mean(axis=0), output_scale(y)) if self.standardize else np.outer([0, 1], [1] * y.shape[1])
        widths = np.where(categories.ordered & (bounds[1] > bounds[0]) & (not self.normalize), bounds[1] - bounds[0], 1)
        free, informed = _Free(self, categories), varies(y)  # equal values would drive each lengthscale to its limit

        def search(last: Array | None, afresh: bool) -> Array:
            rows = sample_rows(n, min(MANY_ROWS + 8 * d, _MOST_FITTED_ROWS), rng)
            loss = _Loss(
                self, free, categories.coded(x[rows]) * widths, (y[rows] - centres) / scales, informed, categories
            )
            starts = ([] if last is None else [last[:, None]]) + ([loss.fresh_starts(rng)] if afresh else [])
            return loss.minimize(np.hstack(starts), _MOST_STEPS_ON_MANY if n > MANY_ROWS else 200)

        optima, warm = refit(n, warm, search, most_growth=25)
        processes = []
        for values, parameters, centre, scale in zip(y.T, np.exp(free.expand(optima)), centres, scales):
            lengthscales, (variance, noise) = parameters[:-2] / widths, parameters[-2:] * scale**2
            fitted = numerics.Hyperparameters(lengthscales, variance, noise, centre, self.kernel == "matern", choices)
            processes.append(numerics.GaussianProcess(x, packed(values), fitted, self.mean == "constant"))
        return GpModel(processes), warm


class _Free:
    """The k hyperparameters that are learnt, among θ = log(ℓ_1 … ℓ_d, variance, noise)."""

    def __init__(self, spec: Gp, categories: Categories) -> None:
        d = len(categories.choices)
        identity = np.eye(d + 2)
        lengthscales = identity[:d][categories.choices != 1] if spec.ard else identity[:d].sum(axis=0, keepdims=True)
        self.spread = np.vstack([lengthscales, identity[d:][[spec.output_scale, spec.noise is None]]])  # k × (d + 2)
        self.fixed = identity[-1] * math.log(spec.noise or 1)

    def each(self, lengthscale: float, variance: float, noise: float) -> Array:
        """k values, from one for each kind."""
        return np.array([lengthscale] * (len(self.fixed) - 2) + [variance, noise])[self.spread.argmax(axis=1)]

    def expand(self, free: Array) -> Array:
        return free @ self.spread + self.fixed


class _Loss:
    """Each objective's negative log posterior per observation, over the free hyperparameters."""

    def __init__(self, spec: Gp, free: _Free, x: Array, y: Array, informed: Any, categories: Categories) -> None:
        self.n, self.free, self.restarts = len(x), free, spec.restarts
        options = spec.kernel == "matern", spec.mean == "constant", categories.caps
        self.informed = informed
        self.likelihoods = [numerics.Likelihood(x, column, *options) for column in y.T]
        # ℓ ~ LogNormal(√2 + ½ ln d, √3) and noise ~ LogNormal(−4, 1) (Hvarfner et al., 2024); the variance has none.
        typical = math.sqrt(2) + math.log(categories.n_free) / 2
        self.location, self.precision = free.each(typical, 0, -4), free.each(1 / 3, 0, 1) * spec.priors
        self.has_prior = 1.0 * (self.precision > 0)
        self.floors = free.each(math.log(0.025), -_LIMIT, math.log(1e-4)) if spec.priors else -_LIMIT
        # The priors' modes, in the units of the data.
        width = 1.0 if spec.normalize else np.minimum(np.ptp(x, axis=0), categories.caps).max() or 1.0
        lengthscale = typical - 3 + math.log(width)
        self.modes = np.array([free.each(lengthscale, math.log(power or 1), -5) for power in np.mean(y**2, axis=0)])

    def fresh_starts(self, rng: np.random.Generator) -> Array:
        """M × (1 + restarts) × k."""
        shifts = rng.uniform(-3, 3, (len(self.modes), 1 + self.restarts, self.modes.shape[1]))
        shifts[:, 0] = 0
        return self.modes[:, None] + shifts

    def minimize(self, starts: Array, steps: int) -> Array:
        """The best optima (M × k) from M × s × k starts, which all advance in step."""
        objectives, each, k = starts.shape

        def loss(points: Array, which: Indices) -> tuple[Array, Array]:
            """With t = log v, a log-normal prior on v adds t + (t − location)² · precision / 2."""
            values, gradients = np.zeros(len(points)), np.zeros((len(points), len(self.free.fixed)))
            for i, (m, theta) in enumerate(zip((which // each).tolist(), self.free.expand(points))):
                if self.informed[m]:
                    values[i], gradients[i], _ = self.likelihoods[m](theta)
            offset = points - self.location
            pull = self.precision * offset
            values += points @ self.has_prior + 0.5 * np.vecdot(offset, pull)
            return values / self.n, (gradients @ self.free.spread.T + self.has_prior + pull) / self.n

        found, values = numerics.minimize_each(loss, starts.reshape(-1, k), self.floors, _LIMIT, steps, 1e-7)
        return found.reshape(starts.shape)[range(objectives), values.reshape(objectives, each).argmin(axis=1)]
