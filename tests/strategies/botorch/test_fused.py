"""Each fused class against the BoTorch class that it stands for, on a plain GPyTorch model."""

import copy
from itertools import pairwise
from unittest import mock

import moocore
import numpy as np
import pytest
import torch
from botorch.acquisition.multi_objective import qLogExpectedHypervolumeImprovement as StockEhvi
from botorch.acquisition.multi_objective import qLogNoisyExpectedHypervolumeImprovement as StockNehvi
from botorch.acquisition.multi_objective.hypervolume_knowledge_gradient import _get_hv_value_function
from botorch.acquisition.multi_objective.parego import qLogNParEGO
from botorch.acquisition.multi_objective.utils import (
    compute_sample_box_decomposition,
    prune_inferior_points_multi_objective,
)
from botorch.acquisition.utils import prune_inferior_points
from botorch.sampling import SobolQMCNormalSampler
from botorch.utils.multi_objective import is_non_dominated
from botorch.utils.multi_objective.box_decompositions import FastNondominatedPartitioning
from botorch.utils.sampling import manual_seed
from gpytorch.utils.memoize import add_to_cache, get_from_cache
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose
from rig import fit, observations
from scipy.stats import truncnorm

from hedgerow import numerics
from hedgerow.parts.botorch.conversion import as_botorch
from hedgerow_strategies.botorch.fused import entropy, improvement, kernels, knowledge
from hedgerow_strategies.botorch.monte_carlo import stock_arguments

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def models(objectives, kernel="rbf", shares=()):
    """The BoTorch form of gp, its copy that has no shortcut, the inputs and a reference point."""
    torch.manual_seed(0)
    x, y = observations(objectives)
    waves = [np.sin(3 * x[:, k] + x[:, 2]) for k in range(len(shares))]
    violations = [wave - np.quantile(wave, share) + 0.05 * (share == 0) for wave, share in zip(waves, shares)]
    converted = as_botorch(fit({"use": "gp", "kernel": kernel}, x, np.column_stack([y, *violations])))
    return converted, copy.deepcopy(converted), torch.tensor(x), torch.tensor(-y.max(axis=0))


def uniform(*shape):
    return torch.rand(*shape, 3, dtype=torch.double)


def sampler():
    return SobolQMCNormalSampler(torch.Size([32]), seed=3)


def value_and_gradient(acquisition, points):
    points = points.clone().requires_grad_()
    values = acquisition(points)
    return values.detach(), torch.autograd.grad(values.sum(), points)[0]


def assert_same(ours, theirs, points, tolerance=1e-6):
    for mine, expected in zip(value_and_gradient(ours, points), value_and_gradient(theirs, points)):
        assert_allclose(mine, expected, rtol=10 * tolerance, atol=tolerance)


def set_pending(count, *acquisitions):
    pending = uniform(count) if count else None
    for acquisition in acquisitions:
        acquisition.set_X_pending(pending)


def lend_boxes(ours, theirs):
    """The smoothing depends a little on how the region is cut, so exact comparisons use the same boxes."""
    boxes = ours.prepared[1]
    each = [torch.tensor(np.stack([boxes.lower, boxes.lower + boxes.width]).T[a:b]) for a, b in pairwise(boxes.edges)]
    padded = torch.nn.utils.rnn.pad_sequence(each, batch_first=True, padding_value=-1e3)
    padded[..., 1] += 1e-12 * (padded[..., 1] == -1e3)
    theirs.cell_lower_bounds, theirs.cell_upper_bounds = padded.unbind(-1)


# Objectives, kernel, pending points, and for each constraint the share of the observations that meet it.
CASES = [
    (2, "rbf", 0, []),
    (3, "matern", 2, []),
    (2, "matern", 2, [0.7, 0.8]),
    (3, "rbf", 0, [0.5]),
    (2, "rbf", 0, [0]),
]


@pytest.mark.parametrize(("objectives", "kernel", "pending", "shares"), CASES)
def test_parego(objectives, kernel, pending, shares):
    converted, plain, x, _ = models(objectives, kernel, shares)
    ours = improvement.Parego(converted, objectives, x.numpy(), sampler(), None)
    with manual_seed(1):  # a sample without a feasible point is compared with a bound from random points
        theirs = qLogNParEGO(plain, x, ours.weights, sampler(), **stock_arguments(plain, objectives))
    set_pending(pending, ours, theirs)
    points = uniform(30, 1)
    with manual_seed(1):
        assert_same(ours, theirs, points)


@pytest.mark.parametrize(("objectives", "kernel", "pending", "shares"), CASES)
def test_nehvi(objectives, kernel, pending, shares):
    converted, plain, x, reference = models(objectives, kernel, shares)
    ours = improvement.Nehvi(converted, reference.numpy(), x.numpy(), sampler(), None, pytest.fail)
    theirs = StockNehvi(plain, reference, x, sampler(), **stock_arguments(plain, objectives))
    set_pending(pending, ours, theirs)
    points = uniform(30, 1)
    assert_allclose(ours(points).exp(), theirs(points).exp(), rtol=1e-3, atol=1e-9)
    lend_boxes(ours, theirs)
    assert_same(ours, theirs, points)


@pytest.mark.parametrize("shares", [[0.6], [0]])
def test_pruning_under_constraints_keeps_what_botorch_keeps(shares):
    converted, plain, x, reference = models(2, "rbf", shares)
    many, arguments = SobolQMCNormalSampler(torch.Size([64]), seed=0), stock_arguments(plain, 2)
    draws = many(plain.posterior(x)).detach().permute(2, 0, 1).numpy().copy()
    parego = improvement.Parego(converted, 2, x.numpy(), sampler(), draws)
    utility = qLogNParEGO(plain, x, parego.weights, **arguments).objective
    kept = prune_inferior_points(plain, x, utility, constraints=arguments["constraints"], sampler=many)
    assert_allclose(parego.baseline, kept)
    nehvi = improvement.Nehvi(converted, reference.numpy(), x.numpy(), sampler(), draws, pytest.fail)
    with mock.patch("botorch.acquisition.utils.get_sampler", return_value=many):
        assert_allclose(nehvi.baseline, prune_inferior_points_multi_objective(plain, x, reference, **arguments))


def test_ehvi_is_what_a_point_adds_to_the_pending_ones():
    converted, plain, x, reference = models(3)
    front, points, pending = plain.posterior(x).mean, uniform(20, 1), uniform(2)
    boxes, many = FastNondominatedPartitioning(reference, front), SobolQMCNormalSampler(torch.Size([512]))
    ours = improvement.Ehvi(converted, reference.numpy(), front.numpy(), many, pytest.fail)
    theirs = StockEhvi(plain, reference, boxes, many, tau_max=1e-4)
    ours.set_X_pending(pending)
    added = theirs(torch.cat([points[:5], pending.expand(5, 2, 3)], dim=1)).exp() - theirs(pending).exp()
    assert_allclose(ours(points[:5]).exp(), added, atol=0.03 * added.max().item())

    ours = improvement.Ehvi(converted, reference.numpy(), front.numpy(), sampler(), pytest.fail)
    theirs = StockEhvi(plain, reference, boxes, sampler())
    lend_boxes(ours, theirs)
    assert_same(ours, theirs, points)


def test_too_many_boxes_are_cut_and_counted(monkeypatch):
    converted, _, x, reference = models(3)
    points, fallbacks = uniform(10, 1), []
    exact = improvement.Nehvi(converted, reference.numpy(), x.numpy(), sampler(), None, pytest.fail)(points)
    monkeypatch.setattr(improvement, "_MOST_SIDES", 3 * 32 * 6)
    cut = improvement.Nehvi(converted, reference.numpy(), x.numpy(), sampler(), None, fallbacks.append)
    assert (cut(points) <= exact + 1e-9).all()
    assert cut(points).max() > exact.max() - 1
    assert cut.prepared[1].lower.size == 3 * 32 * 6
    assert len(fallbacks) == 1


def test_pruning_keeps_the_points_that_are_ever_best():
    converted, plain, x, reference = models(2)
    draws = improvement.pruning_draws(converted, x.numpy(), np.random.default_rng(0))
    values, posterior = torch.tensor(draws).permute(1, 2, 0), plain.posterior(x)
    assert_allclose(values.mean(dim=0), posterior.mean, atol=0.1 * posterior.variance.max().sqrt().item())
    assert_allclose(values.var(dim=0), posterior.variance, rtol=0.15)
    on_front = (is_non_dominated(values) & (values > reference / 2).all(dim=-1)).any(dim=0)
    assert kernels.ever_on_front(draws, reference.numpy() / 2).tolist() == on_front.tolist()
    parego = improvement.Parego(converted, 2, x.numpy(), sampler(), draws)
    utility = qLogNParEGO(plain, x, parego.weights).objective
    assert_allclose(parego.baseline, x[utility(values).argmax(dim=1).unique()])


@settings(max_examples=60, deadline=None, derandomize=True)
@given(arrays(float, st.tuples(st.integers(1, 10), st.integers(2, 5)), elements=st.integers(-1, 5)))
def test_hypervolumes_with_ties_and_points_outside(points):
    expected = moocore.hypervolume(-points, ref=np.zeros(points.shape[1]))
    assert kernels.hypervolumes(points[None])[0][0] == pytest.approx(expected)


@pytest.mark.parametrize(("objectives", "kernel", "pending"), [(2, "rbf", 0), (3, "matern", 1)])
def test_hvkg(objectives, kernel, pending):
    converted, plain, _, reference = models(objectives, kernel)
    ours = knowledge.Hvkg(converted, reference, 3, 5)
    theirs = knowledge.qHypervolumeKnowledgeGradient(plain, reference, 3, 5, copy.deepcopy(ours.sampler))
    set_pending(pending, ours, theirs)
    # One start at a time: BoTorch's class deals the fantasies' points of several starts out among them.
    assert_same(ours, lambda points: torch.cat([theirs(each) for each in points]), uniform(2, 2 + 15))
    today = _get_hv_value_function(plain, reference, use_posterior_mean=True)
    assert_same(knowledge.MeanHypervolume(ours), today, uniform(4, 5))


@pytest.mark.parametrize(("q", "pending"), [(1, 0), (3, 2)])
def test_kg(q, pending):
    converted, plain, _, _ = models(1)
    ours, theirs = knowledge.Kg(converted, 32, sampler()), knowledge.qKnowledgeGradient(plain, 32, sampler())
    set_pending(pending, ours, theirs)
    assert_same(ours, theirs, uniform(3, q + 32))


@pytest.mark.parametrize(("objectives", "pending"), [(2, 0), (3, 2)])
def test_mojes_where_botorchs_probabilities_hold(objectives, pending):
    converted, plain, _, _ = models(objectives)
    sets = torch.linspace(0.1, 0.9, 5, dtype=torch.double)[:, None] + 0.1 * uniform(4, 5)
    fronts = plain.posterior(sets).mean + 0.5 * torch.arange(1, objectives + 1) ** 2
    sampled = sets, fronts, compute_sample_box_decomposition(fronts)
    theirs = entropy.qLowerBoundMultiObjectiveJointEntropySearch(plain, *sampled)
    ours, stable = entropy.Mojes(converted, *sampled), entropy.StableMojes(plain, *sampled)
    set_pending(pending, ours, stable, theirs)
    points = uniform(20, 1)
    assert_same(ours, theirs, points)
    assert_same(stable, theirs, points)


def test_mojes_stays_finite_where_botorchs_is_nan():
    """Fronts that lie well below the posterior, as those of BoTorch's random search do in many dimensions."""
    converted, plain, x, _ = models(2)
    sets, points = x[:6].view(2, 3, 3), uniform(200, 1)
    fronts = plain.posterior(sets).mean - torch.tensor([0.5, 2])
    sampled = sets, fronts, compute_sample_box_decomposition(fronts)
    broken = entropy.qLowerBoundMultiObjectiveJointEntropySearch(plain, *sampled)(points).isnan()
    assert broken.any()
    ours = entropy.Mojes(converted, *sampled)
    assert ours(points).isfinite().all()
    assert torch.autograd.gradcheck(ours, points[broken][:3].requires_grad_(), atol=1e-4)


@pytest.mark.parametrize("top", [2.0, -3.0, -12.0, -60.0])
def test_truncated_entropy_is_right_far_into_the_tail(top):
    cuts = [-1e10, top - 1, top - 0.01, top]
    boxes = np.array([[cuts[:-1], cuts[1:]]])[..., None]
    found = entropy.truncated_entropy(np.zeros((1, 1)), np.ones((1, 1)), np.array([1e-3]), boxes)[0]
    assert found == pytest.approx(0.5 * np.log(truncnorm(-np.inf, top).var() + 1e-3), rel=1e-5)


@pytest.mark.parametrize("pending", [0, 2])
def test_jes(pending):
    converted, plain, _, _ = models(1)
    points = uniform(200)
    values = torch.tensor(numerics.Paths(converted.shortcut.processes[0], 6, np.random.default_rng(0))(points.numpy()))
    inputs, optima = points[values.argmax(dim=0)], values.amax(dim=0)[:, None]
    ours, theirs = entropy.Jes(converted, inputs, optima), entropy.qJointEntropySearch(plain, inputs, optima)
    # GPyTorch files the noise-free conditional mean under a key that it never reads, and then uses a noisy one.
    caches = theirs.conditional_model.prediction_strategy
    add_to_cache(caches, "mean_cache", get_from_cache(caches, "mean_cache"), "ignore")
    set_pending(pending, ours, theirs)
    assert_same(ours, theirs, uniform(20, 1))


@pytest.mark.parametrize("kernel", ["rbf", "matern"])
def test_paths_have_the_posteriors_moments_and_true_gradients(kernel):
    converted, plain, x, _ = models(1, kernel)
    rng, points = np.random.default_rng(0), torch.cat([uniform(4), x[:2]])
    each = [numerics.Paths(converted.shortcut.processes[0], 100, rng) for _ in range(15)]
    values, posterior = np.hstack([paths(points.numpy()) for paths in each]), plain.posterior(points).distribution
    std = posterior.stddev.numpy()
    assert_allclose((values.mean(axis=1) - posterior.mean.numpy()) / std, 0, atol=0.1)
    assert_allclose((np.cov(values) - posterior.covariance_matrix.numpy()) / np.outer(std, std), 0, atol=0.15)
    points, which = points.numpy(), np.arange(6)
    found, gradients = each[0].with_gradients(points, which)
    steps = [(each[0](points + step) - each[0](points - step)).diagonal() / 2e-6 for step in 1e-6 * np.eye(3)]
    assert_allclose(found, values.diagonal())
    assert_allclose(gradients.T, steps, atol=1e-6)
