import moocore
import numpy as np
import pytest
from support import PORTFOLIO, QUICK_SEARCH, content, log_rows, matrix, run

import hedgerow
from hedgerow.loop.proposing.round import propose
from hedgerow.store.store import Store

SPACE = hedgerow.Space.box([0, 0], [1, 1], 2)


class Near(hedgerow.Strategy):
    """Nominates points whose second variable is fixed."""

    height: float

    def propose(self, context):
        return np.column_stack([context.rng.random(context.q), np.full(context.q, self.height)])


class Moody(hedgerow.Strategy):
    def propose(self, context):
        if context.round == 2:
            raise ArithmeticError("not today")
        return hedgerow.Proposal(context.rng.random((context.q, context.n_variables)), state=context.round)


def two_rounds(**options):
    members = [Near(height=height) for height in (0.0, 0.3, 0.9)]
    hedge = hedgerow.Strategy.model_validate({"use": "mo-hedge", "members": members, **options})
    x = np.random.default_rng(0).random((25, 2))
    y = np.column_stack([x[:, 0] + x[:, 1], 1 - x[:, 0] + x[:, 1]])
    first, state, before = propose(hedge, SPACE, x, y, q=4, seed=0, round=1, state=None)
    second, _, after = propose(hedge, SPACE, x, y, q=4, seed=0, round=2, state=state)
    [model] = (before if options else after).models.values()
    means = [model.mean(np.array(report["nominations"])) for report in first.members]
    front = moocore.filter_dominated(model.mean(x))
    assert [report["probability"] for report in first.members] == pytest.approx([1 / 3] * 3)
    return second.members, means, front, np.vstack([front, *means]).max(axis=0) + 0.01 * y.std(axis=0, ddof=1)


def check(reports, gains, exponents):
    assert [report["gain"] for report in reports] == pytest.approx(gains)
    assert [report["probability"] for report in reports] == pytest.approx(np.exp(exponents) / np.exp(exponents).sum())


def test_recomputed_gains_follow_the_formula():
    reports, means, _, reference = two_rounds()
    gains = np.array([moocore.hypervolume(mean, reference) for mean in means])
    check(reports, gains, 4 * (gains - gains.max()) / np.ptp(gains))


def test_only_feasible_nominations_gain():
    space = SPACE.model_copy(update={"constraints": ["height >= 0.2"]})
    hedge = hedgerow.Strategy.model_validate({"use": "mo-hedge", "members": [Near(height=0), Near(height=0.5)]})
    x, state = np.random.default_rng(0).random((25, 2)), None
    for round in (1, 2):
        proposal, state, _ = propose(hedge, space, x, x, outcomes=x[:, 1:], q=4, seed=0, round=round, state=state)
    assert [report["gain"] > 0 for report in proposal.members] == [False, True]


def test_frozen_rewards_follow_the_formula():
    reports, means, front, reference = two_rounds(reward="frozen")
    volumes = np.array([moocore.hypervolume(np.vstack([front, mean]), reference) for mean in [*means, front]])
    rewards = (volumes[:3] - volumes[3]) / (volumes.max() - volumes[3])
    check(reports, rewards, np.sqrt(8 * np.log(3) / 2) * rewards)


@pytest.mark.parametrize("problem", ["vehicle-crash", "branin"])
def test_each_point_is_a_nomination_of_its_origin(tmp_path, problem):
    results = run(tmp_path, problems=[problem], strategies=[PORTFOLIO], search=QUICK_SEARCH, seeds=1)
    assert results.runs.status.tolist() == ["done"]
    for row in results.evaluations.query("round > 0").itertuples():
        [report] = [each for each in results.rounds.members[row.round] if each["member"] == row.origin]
        assert row.x.tolist() in matrix(report["nominations"]).tolist()


def test_identical_nominations_give_distinct_points(tmp_path):
    def forwards(context):
        return np.linspace([0] * 9, [1] * 9, context.q)

    members = [forwards, lambda context: forwards(context)[::-1]]
    results = run(tmp_path, strategies=[{"use": "mo-hedge", "members": members}], batch_sizes=[6], seeds=4)
    assert results.runs.fallbacks.sum() == 0


def test_a_member_that_raises_sits_out(tmp_path):
    results = run(tmp_path, strategies=[{"use": "mo-hedge", "members": [Moody, "random"]}], seeds=1)
    moody = [members[0] for members in results.rounds.members[1:]]
    assert [report["probability"] > 0 for report in moody] == [True, False, True]
    assert "not today" in moody[1]["error"]
    assert results.runs[["status", "fallbacks"]].values.tolist() == [["done", 1]]
    alone = run(tmp_path, strategies=[{"use": "mo-hedge", "members": [Moody]}], seeds=1)
    assert "not today" in alone.runs.error[0]


def test_the_log_grows_with_the_budget_and_a_run_resumes_from_it(tmp_path):
    keys = {"strategies": [{"use": "mo-hedge", "members": ["sobol", "random"]}], "batch_sizes": 8, "seeds": 1}
    run(tmp_path / "raised", budget=86, **keys)
    assert content(run(tmp_path / "raised", budget=166, **keys)) == content(
        run(tmp_path / "direct", budget=166, **keys)
    )
    proposals = [row for row in log_rows(Store(tmp_path / "direct")).to_pylist() if row["kind"] == "proposal"]
    sizes = [len(row["state"] or row["state_change"] or "") for row in proposals]
    assert sizes[-1] < 1.2 * sizes[5]
