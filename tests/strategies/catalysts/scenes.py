"""Small data sets, and the contexts that strategies get for them."""

import numpy as np
from pymoo.problems import get_problem

from hedgerow import Space, Strategy
from hedgerow.loop.proposing import propose

CRITERIA = ["ehvi", "augtch", "tmpoi", "saf"]


def dtlz2(x, m=2):
    return get_problem("dtlz2", n_var=x.shape[1], n_obj=m).evaluate(x)


def sample(m=2, n=20, d=4, seed=0):
    x = np.random.default_rng(seed).random((n, d))
    return x, dtlz2(x, m) if m > 1 else ((x - 0.3) ** 2).sum(axis=1, keepdims=True)


def catalyst(criterion, weights="mgda", **options):
    return {"use": "catalyst", "criterion": criterion, "weights": weights, **options}


def one_round(spec, x, y, q=1, reference=None, seed=0, state=None, **more):
    space = Space.box([0] * x.shape[1], [1] * x.shape[1], y.shape[1], reference)
    return propose(Strategy.model_validate(spec), space, x, y, q=q, seed=seed, round=1, state=state, **more)


def context_for(x, y, **more):
    seen = []
    one_round(lambda context: seen.append(context) or x[:1], x, y, **more)
    return seen[0]


def finite_differences(function, points, step=1e-5):
    """The p × d gradients of a function from p × d points to p values."""
    steps = step * np.eye(points.shape[1])
    return np.column_stack([function(points + each) - function(points - each) for each in steps]) / (2 * step)
