"""Small data sets, and one round of a strategy on them."""

import numpy as np

from hedgerow import Space, Strategy, Surrogate
from hedgerow.loop.proposing import propose

QUICK = {"restarts": 2, "raw_samples": 16, "iterations": 8}


def observations(objectives=2, n=14, d=3, seed=0):
    """Noisy, conflicting objectives of different scales."""
    rng = np.random.default_rng(seed)
    x = rng.random((n, d))
    centres = np.linspace(0.2, 0.8, objectives)[:, None]
    y = np.square(x[:, None] - centres).sum(axis=2) + 0.3 * np.sin(7 * x[:, :1] + np.arange(objectives))
    return x, (y + 0.03 * rng.standard_normal(y.shape)) * np.arange(1, objectives + 1) ** 2


def fit(spec, x, y):
    bounds = np.outer([0, 1], np.ones(x.shape[1]))
    return Surrogate.model_validate(spec).fit(x, y, bounds, None, np.random.default_rng(0))[0]


def one_round(strategy, x, y, q=2, reference=None, seed=0, pending=None):
    """The points and the fallbacks."""
    strategy = Strategy.model_validate(strategy)
    strategy.prepare()
    space = Space.box([0] * x.shape[1], [1] * x.shape[1], y.shape[1], reference)
    proposal, _, services = propose(strategy, space, x, y, q=q, seed=seed, round=1, state=None, pending=pending)
    return proposal.points, services.accounts.fallbacks
