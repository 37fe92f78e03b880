"""Small problems, and a loop that drives a strategy on them."""

import numpy as np

from hedgerow import Model, Space, Strategy
from hedgerow.loop.proposing import propose


def bowls(x, n_objectives=2):
    """Squared distances from M centres, whose convex hull is the Pareto set."""
    return ((x[:, None] - centres(n_objectives, x.shape[1])) ** 2).sum(axis=2)


def centres(n_objectives, d):
    return 0.2 + 0.6 * np.eye(n_objectives, d)


class Bowls(Model):
    """A model that knows `bowls` exactly, and claims a constant σ."""

    def __init__(self, n_objectives, d, std=0.01):
        self.centres, self.std = centres(n_objectives, d), std
        self.x = np.ones((1, d))
        self.y = self.mean(self.x)

    def predict(self, points):
        return self.gradients(points)[:2]

    def gradients(self, points):
        offsets = points[:, None] - self.centres
        mean = (offsets**2).sum(axis=2)
        return mean, np.full_like(mean, self.std), 2 * offsets, 0 * offsets

    def believe(self, points):
        return self

    def noise(self):
        return np.zeros(len(self.centres))


def design(n=8, d=3):
    return np.random.default_rng(0).random((n, d))


def step(spec, x, y, q=3, reference=None, round=1, state=None, seed=0, **more):
    space = Space.box([0] * x.shape[1], [1] * x.shape[1], y.shape[1], reference)
    return propose(Strategy.model_validate(spec), space, x, y, q=q, seed=seed, round=round, state=state, **more)


def drive(spec, function=bowls, rounds=4, q=3, x=None, reference=None, between=lambda: None):
    """All inputs, the last proposal and the fallbacks."""
    x, state, fallbacks = design() if x is None else x, None, []
    for round in range(1, rounds + 1):
        between()
        proposal, state, services = step(spec, x, function(x), q, reference, round, state)
        x = np.vstack([x, proposal.points])
        fallbacks += services.accounts.fallbacks
    return x, proposal, fallbacks
