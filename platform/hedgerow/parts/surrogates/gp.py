"""The default surrogate: one exact Gaussian process per objective, on NumPy and LAPACK."""

import math
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from pydantic import Field

from hedgerow import numerics
from hedgerow.contracts.surrogate import Model, Surrogate, output_scale
from hedgerow.numerics.arrays import Array, Indices, packed

if TYPE_CHECKING:
    from hedgerow.numerics.gp.posterior import GaussianProcess

_LIMIT = math.log(1e6)  # every hyperparameter stays within 10^±6


class GpModel(Model):
    """Independent processes, whose hyperparameters are in the units of x and y."""

    def __init__(self, processes: list["GaussianProcess"]) -> None:
        self.processes = processes
        self.x, self.y = processes[0].x, np.column_stack([process.y for process in processes])

    def mean(self, points: Array) -> Array:
        return _by_objective([process.mean(points) for process in self.processes])

    def predict(self, points: Array) -> tuple[Array, Array]:
        points, out = packed(points), np.empty((2, len(points), len(self.processes)))
        for m, process in enumerate(self.processes):
            process.predict_into(points, out, m)
        return out[0], out[1]

    def mean_gradient(self, points: Array) -> tuple[Array, Array]:
        mean, gradient = zip(*[process.mean_gradient(points) for process in self.processes])
        return _by_objective(mean), _by_objective(gradient)

    def gradients(self, points: Array) -> tuple[Array, Array, Array, Array]:
        mean, std, d_mean, d_std = map(_by_objective, zip(*[process.gradients(points) for process in self.processes]))
        return mean, std, d_mean, d_std

    def believe(self, points: Array) -> "GpModel":
        x, y = np.vstack([self.x, points]), np.vstack([self.y, self.mean(points)])
        return GpModel([numerics.GaussianProcess(x, y[:, m], p.hyperparameters) for m, p in enumerate(self.processes)])

    def noise(self) -> Array:
        return np.array([process.hyperparameters.noise for process in self.processes])


def _by_objective(arrays: Any) -> Array:
    """M arrays of p × … as one of p × M × …"""
    return np.array(arrays).swapaxes(0, 1).copy()


class Gp(Surrogate):
    """Exact Gaussian process. The defaults are those of BoTorch's SingleTaskGP."""

    requires = ("hedgerow.numerics.gp.likelihood", "hedgerow.numerics.search.lbfgs")

    kernel: Literal["rbf", "matern"] = Field("rbf", description="RBF or Matérn 5/2")
    ard: bool = Field(True, description="One lengthscale per variable")
    output_scale: bool = Field(False, description="Learn the signal variance instead of fixing it at 1")
    noise: float | None = Field(None, gt=0, description="A fixed noise variance; learnt by default")
    mean: Literal["constant", "zero"] = Field("constant", description="The prior mean")
    priors: bool = Field(True, description="BoTorch's log-normal priors and floors; otherwise maximum likelihood")
    standardize: bool = Field(True, description="Fit outputs of zero mean and unit variance")
    normalize: bool = Field(True, description="Measure distances in the unit cube instead of native units")
    restarts: int = Field(0, ge=0, le=1000, description="Random starts added whenever the fit starts afresh")

    def fit(self, x: Array, y: Array, bounds: Array, warm: Any, rng: np.random.Generator) -> tuple[Model, Any]:
        """Starts from the last round's optimum. That may go stale, so fresh starts join it whenever the data have
        grown by a fifth or by 25 points since they last did."""
        n, (low, high) = len(x), bounds
        afresh = warm is None or n >= min(1.2 * warm["afresh_at"], warm["afresh_at"] + 25)
        centres, scales = (y.mean(axis=0), output_scale(y)) if self.standardize else np.outer([0, 1], [1] * y.shape[1])
        widths = np.ones(len(low)) if self.normalize else high - low
        loss = _Loss(self, x * widths, (y - centres) / scales)
        starts = loss.fresh_starts(rng) if afresh else np.empty((y.shape[1], 0, len(loss.free)))
        if warm is not None:
            starts = np.hstack([np.array(warm["optima"])[:, None], starts])
        optima, constants = loss.minimize(starts)
        processes = []
        for m, (parameters, scale) in enumerate(zip(np.exp(loss.expand(optima)), scales)):
            variance, noise = parameters[-2:] * scale**2
            constant = centres[m] + scale * constants[m]
            fitted = numerics.Hyperparameters(parameters[:-2] / widths, variance, noise, constant, loss.matern)
            processes.append(numerics.GaussianProcess(x, packed(y[:, m]), fitted))
        return GpModel(processes), {"optima": optima.tolist(), "afresh_at": n if afresh else warm["afresh_at"]}


class _Loss:
    """Each objective's negative log posterior per observation, over the k free ones of θ = log(ℓ, variance, noise)."""

    def __init__(self, spec: Gp, x: Array, y: Array) -> None:
        from hedgerow.numerics.gp.likelihood import Likelihood

        self.n, d = x.shape
        self.restarts, self.matern = spec.restarts, spec.kernel == "matern"
        self.likelihoods = [Likelihood(x, column, self.matern, spec.mean == "constant") for column in y.T]
        identity = np.eye(d + 2)
        lengthscales = identity[:d] if spec.ard else identity[:d].sum(axis=0, keepdims=True)
        self.free = np.vstack([lengthscales, identity[d:][[spec.output_scale, spec.noise is None]]])  # k × (d + 2)
        self.fixed = identity[-1] * math.log(spec.noise or 1)

        def per_free(lengthscale: float, variance: float, noise: float) -> Array:
            return np.array([lengthscale] * d + [variance, noise])[self.free.argmax(axis=1)]

        # ℓ ~ LogNormal(√2 + ½ ln d, √3) and noise ~ LogNormal(−4, 1) (Hvarfner et al., 2024); the variance has none.
        self.location = per_free(math.sqrt(2) + math.log(d) / 2, 0, -4)
        self.precision = per_free(1 / 3, 0, 1) * spec.priors
        self.has_prior = 1.0 * (self.precision > 0)
        floors = per_free(math.log(0.025), -_LIMIT, math.log(1e-4)) if spec.priors else -_LIMIT
        self.bounds = floors, _LIMIT
        # The priors' modes, in the units of the data.
        width = 1.0 if spec.normalize else np.ptp(x, axis=0).max() or 1.0
        lengthscale = self.location[0] - 3 + math.log(width)
        self.modes = np.array([per_free(lengthscale, math.log(power or 1), -5) for power in np.mean(y**2, axis=0)])

    def fresh_starts(self, rng: np.random.Generator) -> Array:
        """M × (1 + restarts) × k."""
        shifts = rng.uniform(-3, 3, (len(self.modes), 1 + self.restarts, len(self.free)))
        shifts[:, 0] = 0
        return self.modes[:, None] + shifts

    def expand(self, free: Array) -> Array:
        return free @ self.free + self.fixed

    def minimize(self, starts: Array) -> tuple[Array, list[float]]:
        """The best optima (M × k) from M × s × k starts, which all advance in step, and the M constant means there."""
        objectives, each, k = starts.shape
        constants = {}

        def loss(points: Array, which: Indices) -> tuple[Array, Array]:
            """With t = log v, a log-normal prior on v adds t + (t − location)² · precision / 2."""
            values, gradients = np.empty(len(points)), np.empty((len(points), len(self.fixed)))
            for i, (m, theta) in enumerate(zip((which // each).tolist(), self.expand(points))):
                values[i], gradients[i], constants[m, theta.tobytes()] = self.likelihoods[m](theta)
            offset = points - self.location
            pull = self.precision * offset
            values += points @ self.has_prior + 0.5 * np.vecdot(offset, pull)
            return values / self.n, (gradients @ self.free.T + self.has_prior + pull) / self.n

        found, values = numerics.minimize_each(loss, starts.reshape(-1, k), *self.bounds, value_tolerance=1e-7)
        optima = found.reshape(starts.shape)[range(objectives), values.reshape(objectives, each).argmin(axis=1)]
        return optima, [constants[m, theta.tobytes()] for m, theta in enumerate(self.expand(optima))]
