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

from hedgerow import BotorchStrategy, InputError, numerics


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
