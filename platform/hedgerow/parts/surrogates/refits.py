"""When a surrogate's hyperparameters are fitted again, from which starts, and to which rows."""

from collections.abc import Callable
from typing import Any

import numpy as np

from hedgerow.numerics.arrays import Array

MANY_ROWS = 300  # beyond the papers' sizes: a few more rows no longer move the optimum
_MOST_IDLE = 10  # rounds, for data that change without growing


def refit(
    n: int, warm: Any, search: Callable[[Array | None, bool], Array], most_growth: float = np.inf
) -> tuple[Array, Any]:
    """The hyperparameters for n rows, and the next round's `warm`.

    `search(last, afresh)` starts from the last optima, if there are any. Those may go stale, so `afresh` adds new
    starts: whenever the data have grown by a fifth, or by `most_growth` rows, since they last did.
    With many rows that takes growth by half, and any search at all waits for growth by a tenth.
    """
    if warm is None:
        optima = search(None, True)
        return optima, {"optima": optima.tolist(), "afresh_at": n, "fitted_at": n, "idle": 0}
    last, since = np.array(warm["optima"]), warm["afresh_at"]
    if n > MANY_ROWS and abs(n - warm["fitted_at"]) < 0.1 * warm["fitted_at"] and warm["idle"] < _MOST_IDLE:
        return last, warm | {"idle": warm["idle"] + 1}
    afresh = n >= (1.5 * since if n > MANY_ROWS else min(1.2 * since, since + most_growth))
    optima = search(last, afresh)
    return optima, {"optima": optima.tolist(), "afresh_at": n if afresh else since, "fitted_at": n, "idle": 0}


def sample_rows(n: int, size: int, rng: np.random.Generator) -> Any:
    """The rows to which hyperparameters are fitted: all, or `size` random ones."""
    return slice(None) if n <= size else np.sort(rng.permutation(n)[:size])
