import pickle

import numpy as np
import pytest
import torch
from botorch.models import ModelListGP, SingleTaskGP
from botorch.models.deterministic import GenericDeterministicModel
from botorch.models.transforms import Normalize
from botorch.models.utils.gpytorch_modules import get_covar_module_with_dim_scaled_prior
from botorch.sampling import SobolQMCNormalSampler
from gpytorch.mlls import ExactMarginalLogLikelihood
from numpy.testing import assert_allclose
from rig import fit, observations

from hedgerow import InputError
from hedgerow.numerics.gp.likelihood import Likelihood
from hedgerow.parts.botorch.conversion import as_botorch
from hedgerow.parts.botorch.model import BotorchModel

POINTS = np.random.default_rng(1).random((6, 3))


def stock_gp(process):
    """BoTorch's default GP of −y, priors included, set to the hyperparameters of ours."""
    fitted, x = process.hyperparameters, torch.tensor(process.x)
    kernel = get_covar_module_with_dim_scaled_prior(x.shape[1], use_rbf_kernel=not fitted.matern)
    gp = SingleTaskGP(x, -torch.tensor(process.y[:, None]), covar_module=kernel)
    scale = gp.outcome_transform.stdvs.item()
    kernel.raw_lengthscale.data = torch.tensor(fitted.lengthscales[None])
    gp.likelihood.noise_covar.raw_noise.data.fill_(fitted.noise / scale**2)
    gp.mean_module.raw_constant.data.fill_((process.y.mean() - fitted.constant) / scale)
    return gp


def log_posterior(gp):
    """What fit_gpytorch_mll maximises: the log likelihood and log priors, per observation."""
    return ExactMarginalLogLikelihood(gp.train().likelihood, gp)(gp(*gp.train_inputs), gp.train_targets)


@pytest.mark.parametrize("kernel", ["rbf", "matern"])
def test_gp_predicts_as_gpytorch_does(kernel):
    x, y = observations()
    ours = fit({"use": "gp", "kernel": kernel}, x, y)
    theirs = BotorchModel(ModelListGP(*map(stock_gp, ours.processes)), ours.x, ours.y)
    assert_allclose(ours.noise(), theirs.noise(), rtol=1e-6)
    for a, b in [(ours, theirs), (ours.believe(POINTS[:2]), theirs.believe(POINTS[:2]))]:
        assert_allclose(a.y, b.y, rtol=1e-6)
        for mine, expected in zip(a.predict(POINTS) + a.gradients(POINTS), b.predict(POINTS) + b.gradients(POINTS)):
            assert_allclose(mine, expected, rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize("kernel", ["rbf", "matern"])
def test_likelihood_and_its_gradient_are_gpytorchs(kernel):
    x, y = observations(1)
    gp = stock_gp(fit({"use": "gp", "kernel": kernel}, x, y).processes[0])
    lengthscales, noise = gp.covar_module.raw_lengthscale, gp.likelihood.noise_covar.raw_noise
    theta = np.log([0.4, 0.9, 0.6, 1, 0.02])
    value, gradient, constant = Likelihood(
        gp.train_inputs[0].numpy(), gp.train_targets.numpy(), kernel == "matern", True
    )(theta)
    lengthscales.data, noise.data = torch.tensor(np.exp(theta[None, :3])), torch.tensor(np.exp(theta[4:]))
    gp.mean_module.raw_constant.data.fill_(constant)
    expected = -gp.likelihood(gp.train()(*gp.train_inputs)).log_prob(gp.train_targets)
    expected.backward()
    assert value == pytest.approx(expected.item(), rel=1e-6)
    assert_allclose(gradient[:3], (lengthscales.grad * lengthscales.data)[0], rtol=1e-6)
    assert_allclose(gradient[4:], noise.grad * noise.data, rtol=1e-6)
    assert abs(gp.mean_module.raw_constant.grad) < 1e-6


def test_gp_fits_are_as_likely_as_gpytorchs():
    leads = []
    for seed, (n, d) in enumerate([(10, 2), (15, 6), (30, 3), (30, 9), (50, 5), (80, 4)]):
        x, y = observations(2, n, d, seed)
        for ours, theirs in zip(fit("gp", x, y).processes, fit("botorch", x, y).maximizing.models):
            leads.append((log_posterior(stock_gp(ours)) - log_posterior(theirs)).item())
    assert min(leads) > -1e-3


@pytest.mark.parametrize(("objectives", "kernel"), [(1, "rbf"), (1, "matern"), (3, "rbf")])
def test_the_twin_of_gp_is_a_whole_botorch_model(objectives, kernel):
    model = fit({"use": "gp", "kernel": kernel}, *observations(objectives))
    gps = [stock_gp(process) for process in model.processes]
    sampler = SobolQMCNormalSampler(torch.Size([4]), seed=0)

    def outcomes(gp):
        points = torch.tensor(POINTS.reshape(2, 3, 3), requires_grad=True)
        samples = sampler(gp.posterior(points))
        fantasy = gp.fantasize(points, sampler).posterior(torch.tensor(POINTS[:2] / 2))
        noisy = gp.posterior(points[0], observation_noise=True).distribution.covariance_matrix
        return samples, torch.autograd.grad(samples.square().sum(), points)[0], fantasy.mean, fantasy.variance, noisy

    for ours, theirs in zip(outcomes(as_botorch(model)), outcomes(ModelListGP(*gps) if objectives > 1 else gps[0])):
        torch.testing.assert_close(ours, theirs, rtol=1e-6, atol=1e-8)


def batched(x, gains):
    return SingleTaskGP(x, gains)


def normalised(x, gains):
    return ModelListGP(*(SingleTaskGP(x, each, input_transform=Normalize(3)) for each in gains.split(1, dim=1)))


def known_noise(x, gains):
    return SingleTaskGP(x, gains, torch.full_like(gains, 1e-3))


@pytest.mark.parametrize("build", [batched, normalised, known_noise])
def test_any_botorch_model_is_a_surrogate(build):
    x, y = observations(n=25)
    model = fit({"use": "botorch", "model": build}, x, y)
    assert (np.abs(model.mean(x) - y).max(axis=0) < 0.5 * y.std(axis=0)).all()
    mean, std, _, _ = model.gradients(POINTS)
    believed_mean, believed_std = pickle.loads(pickle.dumps(model)).believe(POINTS[:1]).predict(POINTS)
    assert_allclose(believed_mean, mean, atol=1e-7)
    assert_allclose(believed_std[0] ** -2, std[0] ** -2 + 1 / model.noise(), rtol=1e-5)


def test_the_model_may_come_from_a_file(tmp_path):
    file = tmp_path / "mine.py"
    file.write_text("from botorch.models import SingleTaskGP\ndef build(x, y):\n    return SingleTaskGP(x, y)\n")
    model = fit({"use": "botorch", "model": f"{file}:build", "train": False}, *observations())
    assert isinstance(model.maximizing, SingleTaskGP)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda x, gains: None, "must return a BoTorch model, not NoneType"),
        (lambda x, gains: SingleTaskGP(x, gains[:, :1]), "1 outputs for 2 objectives"),
        (lambda x, gains: GenericDeterministicModel(torch.sin, 2), "train: false"),
    ],
)
def test_a_wrong_model_is_named(build, message):
    with pytest.raises(InputError, match=message):
        fit({"use": "botorch", "model": build}, *observations())
