import moocore
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from rig import finite_differences
from scipy.special import logsumexp

from hedgerow import numerics


def log_ehvi(front, reference):
    return numerics.LogExpectedHypervolume(numerics.Region(front, reference))


@pytest.mark.parametrize("m", [2, 3, 4, 5])
def test_values_and_derivatives_match_botorch(m):
    import torch
    from botorch.acquisition.multi_objective import ExpectedHypervolumeImprovement
    from botorch.utils.multi_objective.box_decompositions import FastNondominatedPartitioning
    from botorch.utils.testing import MockModel, MockPosterior

    rng = np.random.default_rng(m)
    front, reference = rng.dirichlet(np.ones(m), 12), np.full(m, 0.8)
    mean, std = rng.uniform(0, 0.7, (30, m)), rng.uniform(0.1, 0.4, (30, m))
    mu, sigma = torch.tensor(mean, requires_grad=True), torch.tensor(std, requires_grad=True)
    model = MockModel(MockPosterior(mean=-mu[:, None], variance=sigma[:, None] ** 2))
    boxes = FastNondominatedPartitioning(torch.tensor(-reference), torch.tensor(-front))
    theirs = ExpectedHypervolumeImprovement(model, (-reference).tolist(), boxes)(torch.zeros(30, 1, 1).double()).log()
    theirs.sum().backward()
    for ours, expected in zip(log_ehvi(front, reference)(mean, std), [theirs.detach(), mu.grad, sigma.grad]):
        np.testing.assert_allclose(ours, expected, rtol=1e-6, atol=1e-7)


@pytest.mark.parametrize("std", [0.3, 0.08, 0.03, 1e-3, 1e-6])
def test_far_tails_match_inclusion_and_exclusion(std):
    """Behind one point p: ψ₁(p₁)ψ₂(r₂) + ψ₁(r₁)ψ₂(p₂) − ψ₁(p₁)ψ₂(p₂)."""
    mean = np.random.default_rng(0).uniform(-1, 3, (200, 2))
    std = np.full_like(mean, std)
    terms = [numerics.log_expected_improvement(mean, std, np.array(c)).sum(axis=1) for c in [(0, 1), (1, 0), (0, 0)]]
    formula = log_ehvi(np.zeros((1, 2)), np.ones(2))
    values, d_mean, d_std = formula(mean, std)
    np.testing.assert_allclose(values, logsumexp(terms, axis=0, b=[[1], [1], [-1]]), rtol=1e-9, atol=1e-9)
    by_mean = finite_differences(lambda mean: formula(mean, std)[0], mean, 1e-6)
    by_std = finite_differences(lambda std: formula(mean, std)[0], std, 1e-4 * std[0, 0])
    for ours, expected in [(d_mean, by_mean), (d_std, by_std)]:
        assert (np.abs(ours - expected) <= 1e-4 * (1 + np.abs(expected).max(axis=1, keepdims=True))).all()


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.integers(1, 5).flatmap(lambda m: arrays(int, (9, m), elements=st.integers(0, 6))))
def test_a_certain_prediction_gains_its_hypervolume(grid):
    """A coarse grid makes ties, copies and points beyond the reference common."""
    points, reference = grid.astype(float), np.full(grid.shape[1], 5.0)
    gain = moocore.hypervolume(points, ref=reference) - moocore.hypervolume(points[1:], ref=reference)
    answer = log_ehvi(points[1:], reference)(points[:1], np.full_like(points[:1], 1e-9))
    assert all(np.isfinite(each).all() for each in answer)
    assert np.exp(answer[0][0]) == pytest.approx(gain, abs=1e-5)
