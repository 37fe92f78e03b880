"""Small data sets, and rounds of a strategy on them without a study."""

from typing import Any, NamedTuple

import numpy as np
from pymoo.problems import get_problem

from hedgerow import Model, Proposal, Space, Strategy
from hedgerow.loop.isolation import one_thread
from hedgerow.loop.proposing.round import propose
from hedgerow.plugins import registry

# Ax is too slow to join every test, and `imported` proposes nothing.
BUILT_IN = [each.name for each in registry.registered("strategy") if each.name not in ("ax", "imported")]
# The strategies for one objective.
SINGLE = {"moee", "pi", "ei", "lcb", "mgfi", "eps-rs", "eps-pf", "sawei", "mace", "kg", "jes", "aegis", "turbo"}
CRITERIA = ["ehvi", "augtch", "tmpoi", "saf"]
QUICK = {"restarts": 2, "raw_samples": 16, "iterations": 8}  # for a BoTorch strategy


def brief(name):
    """A built-in strategy with short searches."""
    options = {"iterations": 3, "raw_samples": 32, "generations": 1, "fantasies": 4, "optima": 4, "fronts": 2}
    options["candidates"] = 64
    options["search"] = {"use": "nsga2", "population": 20, "generations": 4}
    members = {"mo-hedge": {"members": ["qhax-ucb", "random"]}, "mo-hedge-2": {"members": ["qhax-ucb", "qhax-ei"]}}
    known = options.keys() & registry.find("strategy", name).model_fields
    return {"use": name} | {key: options[key] for key in known} | members.get(name, {})


class Round(NamedTuple):
    proposal: Proposal
    state: str
    services: Any

    @property
    def points(self):
        return self.proposal.points

    @property
    def fallbacks(self):
        return self.services.accounts.fallbacks


def one_round(spec, x, y, q=1, reference=None, *, space=None, seed=0, round=1, state=None, **more):
    """x is in the unit cube, which is also the space unless one is given."""
    strategy = Strategy.model_validate(spec)
    for part in strategy.parts():
        part.prepare()
    space = space or Space.box([0] * x.shape[1], [1] * x.shape[1], y.shape[1], reference)
    with one_thread():
        return Round(*propose(strategy, space, x, y, q=q, seed=seed, round=round, state=state, **more))


def context_for(x, y, **more):
    seen = []
    one_round(lambda context: seen.append(context) or x[:1], x, y, **more)
    return seen[0]


def fit(spec, x, y):
    return context_for(x, y).surrogate(spec)


def design(n=8, d=3, seed=0):
    return np.random.default_rng(seed).random((n, d))


def centres(n_objectives, d):
    return 0.2 + 0.6 * np.eye(n_objectives, d)


def bowls(x, n_objectives=2):
    """Squared distances from M centres, whose convex hull is the Pareto set."""
    return ((x[:, None] - centres(n_objectives, x.shape[1])) ** 2).sum(axis=2)


def drive(spec, function=bowls, rounds=4, q=3, x=None, reference=None, between=lambda: None, **more):
    """Several rounds, each told the points of the last: all inputs, the last proposal and the fallbacks."""
    x, state, fallbacks = design() if x is None else x, None, []
    for round in range(1, rounds + 1):
        between()
        played = one_round(spec, x, function(x), q, reference, round=round, state=state, **more)
        x, state = np.vstack([x, played.points]), played.state
        fallbacks += played.fallbacks
    return x, played.proposal, fallbacks


def dtlz2(x, m=2):
    return get_problem("dtlz2", n_var=x.shape[1], n_obj=m).evaluate(x)


def sample(m=2, n=20, d=4, seed=0):
    """Inputs and noise-free values: of DTLZ2, or of a bowl for one objective."""
    x = design(n, d, seed)
    return x, dtlz2(x, m) if m > 1 else ((x - 0.3) ** 2).sum(axis=1, keepdims=True)


def observations(objectives=2, n=14, d=3, seed=0):
    """Inputs, and noisy, conflicting objectives of different scales."""
    rng = np.random.default_rng(seed)
    x = rng.random((n, d))
    y = np.square(x[:, None] - np.linspace(0.2, 0.8, objectives)[:, None]).sum(axis=2)
    y += 0.3 * np.sin(7 * x[:, :1] + np.arange(objectives))
    return x, (y + 0.03 * rng.standard_normal(y.shape)) * np.arange(1, objectives + 1) ** 2


def finite_differences(function, points, step=1e-5):
    """The p × d gradients of a function from p × d points to p values."""
    steps = step * np.eye(points.shape[1])
    return np.column_stack([function(points + each) - function(points - each) for each in steps]) / (2 * step)


# One objective of one variable, where a grid can check any search.
X = np.array([[0.05], [0.2], [0.35], [0.5], [0.62], [0.95]])
Y = np.sin(9 * X) + X
GRID = np.linspace(0, 1, 4001)[:, None]
SURROGATE = {"use": "gp", "kernel": "matern", "noise": 1e-6}


def play(strategy, x=X, y=Y, **more):
    spec = {"use": strategy} if isinstance(strategy, str) else strategy
    return one_round({"surrogate": SURROGATE, **spec}, x, y, **more)


def predict(services, points=GRID):
    """μ and σ, as flat arrays, of the model that the strategy used."""
    (model,) = services.models.values()
    return [each[:, 0] for each in model.predict(points)]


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
