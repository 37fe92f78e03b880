"""What Optuna and Ax are told of a run, and how their answers become legal points."""

from dataclasses import dataclass

import numpy as np

from hedgerow import Array, Context, Domain, output_scale, to_avoid

_MOST_LEVELS = 100  # an ordered variable with more is searched as if continuous, and then rounded
_POOL = 2048  # new points among which the nearest is sought


def listed_levels(domain: Domain) -> dict[int, Array]:
    """The unit coordinates of each variable that a library is to treat as discrete, by column."""
    few = (j for j, variable in domain.discrete.items() if domain.categorical[j] or variable.count <= _MOST_LEVELS)
    return {j: domain.levels(j) for j in few}


@dataclass(frozen=True)
class Told:
    """The observations that a library can take, in units that do not depend on the user's."""

    x: Array  # n × d
    y: Array  # n × M, standardised
    violations: Array  # n × K, in units of their deviation
    reference: Array | None  # M, standardised likewise

    @classmethod
    def of(cls, context: Context) -> "Told":
        """The libraries refuse points outside their space, where earlier data may lie."""
        origin, unit = context.y.mean(axis=0), output_scale(context.y)
        inside = context.domain.contains(context.x)
        if not inside.all():
            context.fallback("the library cannot use observations outside the domain: left out")
        y, violations = (context.y - origin) / unit, context.violations / output_scale(context.violations)
        reference = None if context.reference is None else (context.reference - origin) / unit
        return cls(context.x[inside], y[inside], violations[inside], reference)


def legal_batch(points: Array, context: Context) -> Array:
    """Their projections. Where the domain is no box, one that is taken gives way to the nearest new point.

    A library that knows neither a table's rows nor all constraints would otherwise be led to the same point for ever.
    """
    domain, taken = context.domain, to_avoid(context)
    legal = domain.project(points)
    for i, wanted in enumerate(points):
        used = np.vstack([taken, legal[:i]])
        if domain.is_box or domain.is_new(legal[i : i + 1], used)[0]:
            continue
        if len(pool := domain.sample_new(_POOL, used, context.rng)):
            context.fallback("the library asked for a point that is taken: took the nearest new one")
            legal[i] = pool[np.where(domain.categorical > 0, pool != wanted, (pool - wanted) ** 2).sum(axis=1).argmin()]
    return legal
