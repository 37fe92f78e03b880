"""The wrapper that hides the points in flight."""

import numpy as np
import pytest
from rig import bowls, brief, design, one_round
from scipy.spatial.distance import pdist

from hedgerow import Proposal, Setting, Strategy


def ignoring(strategy):
    return {"use": "ignore-pending", "strategy": strategy}


def counting(context):
    seen = {"pending": len(context.pending), "believed": len(context.surrogate().x) - len(context.x)}
    return Proposal(context.rng.random((1, context.n_variables)), diagnostics=seen, state=(context.state or 0) + 1)


def test_it_shows_only_what_was_proposed_since_the_last_result():
    x, pending, state, shown = design(), design(0), None, []
    for round, has_ended in enumerate([False, False, False, True, True, False], 1):
        if has_ended:
            x, pending = np.vstack([x, pending[0]]), pending[1:]
        played = one_round(ignoring(counting), x, bowls(x), pending=pending, round=round, state=state)
        pending, state = np.vstack([pending, played.points]), played.state
        shown.append(tuple(played.proposal.diagnostics.values()))
    assert shown == [(0, 0), (1, 1), (2, 2), (0, 0), (0, 0), (1, 1)]
    assert played.proposal.state["state"] == 6


def test_it_proposes_what_its_strategy_would_with_nothing_in_flight():
    x, spec = design(), brief("ehvi")
    alone = one_round(spec, x, bowls(x)).points
    pending = alone + 0.02 * np.sign(0.5 - alone)
    assert one_round(ignoring(spec), x, bowls(x), pending=pending).points == pytest.approx(alone)
    assert one_round(spec, x, bowls(x), pending=pending).points != pytest.approx(alone, abs=0.02)


def test_the_first_fill_of_the_workers_is_spread_out():
    x, pending, state = design(), design(0), None
    for round in range(1, 5):
        played = one_round(ignoring("ehvi"), x, bowls(x), pending=pending, round=round, state=state)
        pending, state = np.vstack([pending, played.points]), played.state
        assert not played.fallbacks
    assert pdist(pending).min() > 0.05


def test_it_can_do_what_its_strategy_can():
    assert Strategy.built(ignoring("ei")).decline(Setting(2, 2, 1)) == "it needs one objective, not 2"
    assert [Strategy.built(ignoring(name)).abilities() for name in ("ehvi", "saf")] == [{"constraints"}, set()]
    assert Strategy.built(ignoring("mo-hedge-1")).consulted() == Strategy.built("mo-hedge-1").members
