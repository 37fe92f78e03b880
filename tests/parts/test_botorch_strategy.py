import subprocess
import sys
import warnings

import numpy as np
import pytest
import torch
from botorch import acquisition
from botorch.acquisition.multi_objective import logei
from rig import QUICK, fit, observations, one_round
from scipy.spatial.distance import cdist, pdist

from hedgerow import BotorchStrategy, InputError, Space, numerics


class Analytic(BotorchStrategy):
    def acquisition(self, model, context):
        return acquisition.LogExpectedImprovement(model, torch.tensor(-context.y.min()))


class MonteCarlo(BotorchStrategy):
    def acquisition(self, model, context):
        return acquisition.qLogExpectedImprovement(model, -context.y.min())


class OneShot(BotorchStrategy):
    def acquisition(self, model, context):
        return acquisition.qKnowledgeGradient(model, num_fantasies=4)


class Formula(acquisition.AcquisitionFunction):
    X_pending = None

    def __init__(self, model, formula):
        super().__init__(model)
        self.formula = formula

    def forward(self, X):
        return self.formula(X[..., 0, :])


def maximizing(formula):
    class Plugin(BotorchStrategy):
        def acquisition(self, model, context):
            return Formula(model, formula)

    return Plugin()


def test_the_point_maximises_the_acquisition():
    x, y = observations(1, d=2)
    grid = np.stack(np.meshgrid(*[np.linspace(0, 1, 101)] * 2), axis=-1).reshape(-1, 2)
    played = one_round(Analytic(), x, y, q=1)
    point, fallbacks = played.points, played.fallbacks
    scores = numerics.log_expected_improvement(*fit("gp", x, y).predict(np.vstack([point, grid])), y.min())
    assert scores.argmax() == 0
    assert not fallbacks


@pytest.mark.parametrize(("plugin", "surrogate"), [(Analytic, "botorch"), (MonteCarlo, "gp"), (OneShot, "gp")])
def test_batches_keep_clear_of_each_other_and_of_pending_points(plugin, surrogate):
    strategy, (x, y) = plugin(surrogate=surrogate, **QUICK), observations(1, n=8)
    pending = one_round(strategy, x, y, q=1).points
    played = one_round(strategy, x, y, pending=pending, q=2)
    points, fallbacks = played.points, played.fallbacks
    assert min(pdist(points).min(), cdist(points, pending).min()) > 0.01
    assert not fallbacks


MIXED = {"a": [0, 1], "b": {"low": 0, "high": 4, "step": 1}, "c": {"choices": ["u", "v", "w"]}}


def test_the_point_is_the_best_legal_one_and_no_rounded_peak():
    space = Space(variables=MIXED, objectives={"f": "minimize"}, constraints=["4 * a + b <= 5"])
    x = space.domain.design("sobol", 10, np.random.default_rng(0))

    def ridges(x):  # highest between two levels of b, but of the levels the last is best, where a is limited
        return 3 * (-900 * (x[..., 1] - 0.12) ** 2).exp() + 2 * x[..., 1] + x[..., 0] - x[..., 2]

    played = one_round(maximizing(ridges), x, x[:, :1], space=space)
    assert space.named(space.to_native(played.points)[0]) == {"a": pytest.approx(0.25), "b": 4, "c": "u"}
    assert not played.fallbacks


def test_an_observed_peak_is_passed_over_and_counted_unless_there_is_noise():
    x, y = observations()
    x[0], rising = 1, maximizing(lambda x: x.sum(dim=-1))
    played = one_round(rising, x, y)
    assert 2.5 < played.points.sum() < 3
    assert played.fallbacks == ["the acquisition function peaks at a point that is taken: took the best new one"]
    assert one_round(rising, x, y, noisy=True).points.sum() == 3


@pytest.mark.parametrize("surrogate", ["gp", "botorch"])
def test_constraints_follow_the_objectives_as_further_outputs(surrogate):
    class Limited(BotorchStrategy):
        supports = frozenset({"constraints"})

        def acquisition(self, model, context):  # it is analytic, so the second point gets believed data
            assert len(context.violations) == len(context.x)
            best = -context.y[context.feasible].min()
            return acquisition.analytic.LogConstrainedExpectedImprovement(model, best, 0, {1: (0, None)})

    space = Space(variables={"a": [0, 1]}, objectives={"f": "maximize"}, constraints=["stress <= 6e-6"])
    x = np.linspace(0, 1, 7)[:, None]
    played = one_round(Limited(surrogate=surrogate, **QUICK), x, x, q=2, space=space, outcomes=1e-5 * x)
    assert played.points[0, 0] == pytest.approx(0.58, abs=0.03)


def test_nan_falls_back_to_the_best_sobol_point():
    played = one_round(maximizing(lambda x: (0.6 - x[..., 0]).log()), *observations(), q=1)
    points, fallbacks = played.points, played.fallbacks
    assert points[0, 0] < 0.01
    assert fallbacks == ["the acquisition function failed numerically: took the best Sobol point"]


@pytest.mark.parametrize("action", ["ignore", "error"])
def test_a_flat_acquisition_is_counted_whatever_the_warning_filters(action):
    with warnings.catch_warnings(action=action):
        fallbacks = one_round(maximizing(lambda x: 0 * x[..., 0]), *observations(), q=1).fallbacks
    assert fallbacks == ["the acquisition function is flat: started from random points"]


def test_a_bug_is_not_taken_for_a_numerical_failure():
    with pytest.raises(RuntimeError, match="size"):
        one_round(maximizing(lambda x: x @ torch.ones(7)), *observations(), q=2)


def test_a_forgotten_return_is_named():
    class Forgetful(BotorchStrategy):
        def acquisition(self, model, context):
            pass

    with pytest.raises(InputError, match="must return a BoTorch acquisition, not NoneType"):
        one_round(Forgetful(), *observations(), q=2)


def test_botorch_never_starts_its_compiler():
    Analytic().prepare()
    logei._try_load_fused_kernel()
    assert logei._C is None


def test_defining_strategies_does_not_import_torch():
    code = "import sys, hedgerow; hedgerow.BotorchStrategy; hedgerow.Surrogate.model_validate('botorch')"
    subprocess.run([sys.executable, "-c", f"{code}; assert 'torch' not in sys.modules"], check=True)
