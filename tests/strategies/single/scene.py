"""One round of a strategy on given data."""

import numpy as np

from hedgerow import Space, Strategy
from hedgerow.loop.proposing import propose

X = np.array([[0.05], [0.2], [0.35], [0.5], [0.62], [0.95]])
Y = np.sin(9 * X) + X
GRID = np.linspace(0, 1, 4001)[:, None]
SURROGATE = {"use": "gp", "kernel": "matern", "noise": 1e-6}


def play(strategy, x=X, y=Y, *, q=1, seed=0, state=None, pending=None, width=1):
    """The proposal, the next state and the services."""
    spec = {"use": strategy} if isinstance(strategy, str) else strategy
    strategy = Strategy.model_validate({"surrogate": SURROGATE, **spec})
    space = Space.box([0] * x.shape[1], [width] * x.shape[1], 1)
    return propose(strategy, space, x, y, q=q, seed=seed, round=1, state=state, pending=pending)


def predict(services, points=GRID):
    """μ and σ, as flat arrays, of the model that the strategy used."""
    (model,) = services.models.values()
    return [each[:, 0] for each in model.predict(points)]
