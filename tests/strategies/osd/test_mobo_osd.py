import pickle
from collections import Counter

import moocore
import numpy as np
import pytest
from rig import Bowls, bowls, centres, design, drive, one_round
from scipy.optimize import approx_fprime
from scipy.spatial.distance import pdist

from hedgerow import Gp, numerics
from hedgerow.loop.workers import Workers
from hedgerow_strategies.osd import subproblem
from hedgerow_strategies.osd.front_estimation import patches, tangents
from hedgerow_strategies.shared.directions import riesz_weights
from hedgerow_strategies.shared.scaled import Scaled


# log Σ_{i<j} ‖β_i − β_j‖^−2M of pymoo 0.6.2's get_reference_directions("energy", M, count, seed=1)
@pytest.mark.parametrize(
    ("count", "m", "by_pymoo"),
    [(20, 2, 13.40913), (20, 3, 11.31171), (20, 4, 10.13485), (20, 6, 8.57829), (100, 4, 18.44626)],
)
def test_directions_are_spread_as_well_as_pymoos(count, m, by_pymoo):
    weights = riesz_weights(count, m)
    assert weights.shape == (count, m)
    assert weights.min() >= 0
    np.testing.assert_allclose(weights.sum(axis=1), 1)
    assert np.log((pdist(weights) ** (-2.0 * m)).sum()) < by_pymoo + 1e-3


def test_subproblem_gradients_match_differences():
    x, rng = design(15, 4), np.random.default_rng(0)
    fitted = Gp(kernel="matern").fit(x, bowls(x, 3), np.outer([0, 1], np.ones(4)), None, rng)[0]
    model, anchor, point = Scaled(fitted, np.ones(3), np.array([0.5, 1, 3])), np.array([0.2, 0.3, 0.5]), rng.random(4)
    expected = approx_fprime(point, lambda x: subproblem.terms(model, anchor, 1.96, x[None])[0][0], 1e-7)
    np.testing.assert_allclose(subproblem.terms(model, anchor, 1.96, point[None])[1][0], expected, atol=1e-4)


def test_a_solution_lies_where_its_confidence_region_last_meets_the_line():
    """On the Pareto set, t of the way between the centres, f₁ − f₂ = 0.72(2t − 1). The line has f₁ − f₂ = β₁ − β₂, and
    the constraint allows 2δσ more or less. Progress is largest at t = ½."""
    anchors = np.array([[0.3, 0.7], [0.5, 0.5], [0.8, 0.2]])
    found = subproblem.solve(Bowls(2, 3, std=0.01), anchors, design(12).reshape(3, 4, 3), 2.0, 30)
    t = 0.5 + np.array([-0.4 + 0.04, 0, 0.6 - 0.04]) / 1.44
    np.testing.assert_allclose(found, np.column_stack([1 - t, t]) @ centres(2, 3), atol=1e-3)


def test_copies_do_not_cancel_the_best_compromise():
    assert subproblem.best_compromise(np.array([[0, 10], [1, 1], [1, 1], [10, 0.0]])) == 1
    assert subproblem.best_compromise(np.ones((4, 2))) == 0


def test_the_observed_start_is_near_the_line_and_far_along_it():
    values = np.array([[1, 1], [0, 0.9], [0.4, 0.4], [0.9, 0]])
    assert subproblem.nearest_observations(values, np.array([[0, 1], [0.5, 0.5], [1, 0]])).tolist() == [1, 2, 3]


@pytest.mark.parametrize("m", [2, 3, 4])
def test_tangents_span_the_pareto_set(m):
    corners = centres(m, 5)
    hull = np.linalg.qr((corners[1:] - corners[0]).T)[0]
    for basis in tangents(Bowls(m, 5), np.random.default_rng(0).dirichlet(np.ones(m), 3) @ corners):
        np.testing.assert_allclose(basis.T @ basis, hull @ hull.T, atol=1e-8)


def test_tangents_follow_a_curved_pareto_set():
    """With f₁ = Σ a_j x_j² and f₂ = ‖x − 1‖², the set is x_j(w) = (1 − w) / (w a_j + 1 − w)."""
    a = np.array([1.0, 4, 9])

    class Uneven(Bowls):
        def mean_gradient(self, points):
            return None, np.stack([2 * a * points, 2 * (points - 1)], axis=1)

    def curve(w):
        return (1 - w) / (w * a + 1 - w)

    heading = curve(0.3 + 1e-6) - curve(0.3 - 1e-6)
    assert abs(tangents(Uneven(2, 3), curve(0.3)[None])[0, 0] @ heading) == pytest.approx(np.linalg.norm(heading))


def test_patches_keep_to_the_bounds_that_their_centre_is_on():
    points = np.array([[0.5, 0.5, 0], [1, 0, 1]])
    on_face, in_corner = patches(Bowls(2, 3), points, 50, np.random.default_rng(0))
    assert (on_face[0] == points[0]).all()
    assert (on_face[:, 2] == 0).all()
    assert np.ptp(on_face[:, 0]) > 0.5
    assert (in_corner == points[1]).all()


def test_no_direction_is_used_twice_before_all_are_used():
    x = design(12)
    labels = one_round({"use": "mobo-osd", "directions": 3}, x, bowls(x), q=8)[0].diagnostics["labels"]
    assert sorted(labels[:3]) == sorted(labels[3:6]) == [0, 1, 2]
    assert sorted(Counter(labels).values()) == [2, 3, 3]


def test_exhausted_candidates_are_topped_up_and_counted():
    x = design(12)
    proposal, _, services = one_round({"use": "mobo-osd", "directions": 2, "front_samples": 0}, x, bowls(x), q=4)
    assert proposal.origins[2:] == ["uniform"] * 2
    assert "too few candidates: filled uniformly" in services.accounts.fallbacks


def test_pieces_give_the_same_bits_from_copies_in_any_order():
    class Elsewhere(Workers):
        def map(self, calls, accounts, kind):
            self.pieces = len(calls)
            return [pickle.loads(pickle.dumps(call))() for call in calls[::-1]][::-1]

    x, workers = design(12), Elsewhere()
    inline = one_round("mobo-osd", x, bowls(x), q=3)[0]
    assert (one_round("mobo-osd", x, bowls(x), workers=workers, q=3)[0].points == inline.points).all()
    assert workers.pieces == 2


def test_units_of_the_objectives_do_not_matter():
    x, units = design(12), np.array([2.0**-20, 2.0**30])
    plain, scaled = (
        one_round("mobo-osd", x, bowls(x) * each, reference=each, q=3)[0].points for each in (np.ones(2), units)
    )
    np.testing.assert_allclose(plain, scaled, atol=1e-3)


def test_front_estimation_raises_the_hypervolume():
    def reached(samples):
        x = drive({"use": "mobo-osd", "directions": 4, "front_samples": samples}, rounds=8, q=4, reference=1)[0]
        return moocore.hypervolume(bowls(x), ref=1)

    best = 1 - 0.72**2 / 6  # the front is √f₁ + √f₂ = √0.72
    assert best - reached(100) < min(0.015, (best - reached(0)) / 1.5)


def test_a_batch_under_noise_still_lands_near_the_pareto_set():
    x = design(40)
    noise = 0.02 * np.random.default_rng(1).standard_normal((40, 2))
    points = one_round("mobo-osd", x, bowls(x) + noise, reference=1, q=3)[0].points
    assert np.abs(np.sqrt(bowls(points)).sum(axis=1) - 0.72**0.5).max() < 0.1
    assert numerics.nondominated(bowls(points)).all()
