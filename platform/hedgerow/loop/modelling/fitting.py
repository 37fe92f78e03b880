"""The one place where observations become a model.

The surrogate sees only real values. Where values are missing is modelled apart, and avoided as far as predictable.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hedgerow.contracts.surrogate import Model, Surrogate, output_scale
from hedgerow.domain.domain import Domain
from hedgerow.errors import InputError
from hedgerow.loop.isolation import seeded
from hedgerow.loop.modelling.joined import Joined
from hedgerow.loop.modelling.penalties import penalties
from hedgerow.numerics.arrays import Array, Indices
from hedgerow.numerics.gp.categories import Categories

PENALTY = "a value far beyond all others was taken for a penalty, and modelled as a failure"


def fit_model(
    spec: Surrogate,
    x: Array,
    y: Array,
    domain: Domain,
    warm: Any,
    rng: np.random.Generator,
    fallback: Callable[[str], None],
    rows: Indices | None = None,
    are_violations: bool = False,
) -> tuple[Model, Any]:
    """The model of n × M minimised values, which are NaN where they are missing, and the next round's `warm`.

    With `rows` the surrogate is fitted to those alone, while all still show where evaluations fail.
    """
    chosen = np.ones(len(x), dtype=bool) if rows is None else np.isin(np.arange(len(x)), rows)
    y = np.where(np.isfinite(y), y, np.nan)
    order = np.lexsort(np.hstack([x, y]).T[::-1])  # so that the order of telling cannot matter, to the last bit
    x, y, chosen, categories = x[order], y[order], chosen[order], _categories(x, domain)
    penalised = penalised_values(x, y, domain, categories)
    penalised &= (chosen[:, None] & ~penalised & ~np.isnan(y)).any(axis=0)  # unless nothing else is left
    for _ in range(penalised[chosen].sum()):
        fallback(PENALTY)
    known = ~(penalised | np.isnan(y))
    if not known[chosen].any(axis=0).all():
        raise InputError("a model needs at least one row with a value; `rows` chooses none")

    fit = partial(_fit, spec, domain, categories)
    warm = warm if isinstance(warm, dict) else {}
    groups, members, avoided, new_warm = _groups(known), [], np.zeros(len(x), dtype=bool), {}
    for columns in groups:
        name, has_value = " ".join(map(str, columns)), known[:, columns[0]]
        used = has_value & chosen
        model, new_warm[f"outputs {name}"] = fit(x[used], y[used][:, columns], warm.get(f"outputs {name}"), rng)
        failed = ~has_value
        if failed.any():
            failed[failed] = domain.is_new(x[failed], x[has_value])  # a failure is void where another try gave a value
        if failed.any():
            from hedgerow.loop.modelling.failures import (  # it loads compiled code that most runs never need
                Avoiding,
                fit_risk,
            )

            tried, last = failed | has_value, warm.get(f"failures {name}")
            risk, new_warm[f"failures {name}"] = fit_risk(x[tried], failed[tried], categories, last, rng)
            if risk is not None:
                model = Avoiding(model, risk, _ceiling(y[has_value][:, columns], are_violations))
                avoided[failed] |= risk(x[failed])[:, 0] > 0
        members.append(model)
    if len(members) == 1 and not avoided.any():
        return members[0], new_warm

    # Code that needs a model of the surrogate's own kind gets one that is fitted to these means, where they stand in.
    places = np.argsort(np.concatenate(groups))
    filled, gaps = y.copy(), ~known.all(axis=1)
    filled[~known] = np.hstack([member.mean(x[gaps]) for member in members])[:, places][~known[gaps]]
    held = chosen & known.any(axis=1)
    fit_plain = partial(_fit_alone, fit, x[held | avoided], filled[held | avoided], int(rng.integers(2**63)))
    return Joined(x[held], filled[held], members, places, fit_plain), new_warm


def penalised_values(x: Array, y: Array, domain: Domain, categories: Categories | None = None) -> NDArray[np.bool_]:
    """Which of n × M values stand for "invalid"."""
    categories = categories or _categories(x, domain)
    return np.column_stack([penalties(x, values, categories) for values in y.T])


def _categories(x: Array, domain: Domain) -> Categories:
    """A pinned variable counts as one with a single choice, unless earlier results hold other values of it."""
    pinned = (domain.bounds[0] == domain.bounds[1]) & (x == 0.5).all(axis=0)
    return Categories(np.where(pinned, 1, domain.categorical), domain.n_variables)


def _groups(known: NDArray[np.bool_]) -> list[list[int]]:
    """The outputs that have values in the same rows."""
    groups: dict[bytes, list[int]] = {}
    for m, column in enumerate(known.T):
        groups.setdefault(column.tobytes(), []).append(m)
    return list(groups.values())


def _ceiling(values: Array, are_violations: bool) -> Array:
    """What a certain failure is worth: as little as the worst of n × M values and, for a constraint, a violation."""
    return np.maximum(values.max(axis=0), output_scale(values) if are_violations else -np.inf)


def _fit(
    spec: Surrogate, domain: Domain, categories: Categories, x: Array, y: Array, warm: Any, rng: np.random.Generator
) -> tuple[Model, Any]:
    if spec.takes_choices and len(categories.columns):
        return spec.fit(x, y, domain.bounds, warm, rng, choices=categories.choices)
    return spec.fit(x, y, domain.bounds, warm, rng)


def _fit_alone(fit: Callable[..., tuple[Model, Any]], x: Array, y: Array, seed: int) -> Model:
    """The same whenever and wherever it is called."""
    rng = np.random.default_rng(seed)
    return seeded(rng, partial(fit, x, y, None, rng))[0]
