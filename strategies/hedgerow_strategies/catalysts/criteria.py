"""Four pointwise criteria for several objectives: the base criteria of Rahat et al. (arXiv 2606.06984)."""

from functools import partial
from typing import Literal

from pydantic import Field

from hedgerow import Array, Context, Criterion, Model, Score, Setting, inferred_reference, numerics
from hedgerow_strategies.catalysts.scalarization import scheduled_weights
from hedgerow_strategies.shared.scaled import observed_range

_FORMULAS = (*Criterion.requires, "hedgerow.numerics.nondominated", "hedgerow_strategies.catalysts.formulas")


def _front(model: Model) -> Array:
    return model.y[numerics.nondominated(model.y)]


class Ehvi(Criterion):
    """Analytic expected hypervolume improvement, searched on a log scale."""

    log_scale = True
    requires = (*Criterion.requires, "hedgerow.numerics.LogExpectedHypervolume")

    reference: Literal["problem", "observed"] = Field(
        "problem",
        description="The problem's reference point if it has one, or always 10% of the observed range beyond the worst",
    )

    def decline(self, setting: Setting) -> str | None:
        if setting.n_objectives > numerics.MAX_EXACT_OBJECTIVES:
            return f"exact expected hypervolume handles at most {numerics.MAX_EXACT_OBJECTIVES} objectives"
        return None

    def score(self, model: Model, context: Context) -> Score:
        reference = context.reference if self.reference == "problem" else None
        if reference is None:
            reference = inferred_reference(model.y)
        return Score.of_slopes(model, numerics.LogExpectedHypervolume(numerics.Region(model.y, reference)))


class AugTch(Criterion):
    """Expected improvement of an augmented Tchebycheff function, whose weights change with every point."""

    log_scale = True
    requires = (*_FORMULAS, "hedgerow.numerics.sobol")

    augmentation: float = Field(0.05, ge=0, le=1, description="The weight of the sum beside the maximum (our choice)")
    samples: int = Field(128, ge=1, le=65_536, description="Quasi-random samples, fixed for the run (our choice)")

    def score(self, model: Model, context: Context) -> Score:
        from scipy.special import ndtri

        from hedgerow_strategies.catalysts.formulas import log_tchebycheff_improvement

        uniform = numerics.sobol(self.samples, context.n_objectives, context.run_rng())
        normals = ndtri(uniform.T.clip(1e-10, 1 - 1e-10)).copy()
        ideal, weights = model.y.min(axis=0), scheduled_weights(model, context) / observed_range(model.y)
        terms = weights * (model.y - ideal)
        best = (terms.max(axis=1) + self.augmentation * terms.sum(axis=1)).min()
        return Score.of_slopes(
            model,
            lambda mean, std: log_tchebycheff_improvement(mean, std, normals, ideal, weights, self.augmentation, best),
        )


class Tmpoi(Criterion):
    """Minimum probability of improvement (Rahat et al., 2017), transformed so that it does not saturate at 1.

    The transform, log1p(−log(1 − MPoI)), is our approximation of the paper's. It keeps MPoI's maximiser.
    """

    log_scale = True
    requires = _FORMULAS

    def score(self, model: Model, context: Context) -> Score:
        from hedgerow_strategies.catalysts.formulas import log_transformed_mpoi

        return Score.of_slopes(model, partial(log_transformed_mpoi, front=_front(model)))


class Saf(Criterion):
    """The mean's signed distance to the summary attainment front: positive where no observation dominates it."""

    requires = _FORMULAS

    def score(self, model: Model, context: Context) -> Score:
        from hedgerow_strategies.catalysts.formulas import attainment_distance

        front, rates = _front(model), 1 / observed_range(model.y)

        def with_gradients(points: Array) -> tuple[Array, Array]:
            mean, gradient = model.mean_gradient(points)
            values, slopes = attainment_distance(mean, front, rates)
            return values, (slopes[:, None] @ gradient)[:, 0]

        return Score(lambda points: attainment_distance(model.mean(points), front, rates)[0], with_gradients)
