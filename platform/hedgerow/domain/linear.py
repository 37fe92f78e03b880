"""Linear constraints on native rows: A x ≤ b, with equality in some of the K rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from hedgerow.domain.constraints import Constraint, coefficients
from hedgerow.domain.domain import Mask
from hedgerow.domain.variables import Discrete, Interval, Variable, ends
from hedgerow.numerics.arrays import Array

_ROUNDING = 1e-13  # of the terms' sizes: 0.1 + 0.2 <= 0.3 holds
_MAX_NUMBERS = 8_000_000  # in the rows that are listed at once


@dataclass(frozen=True)
class Linear:
    matrix: Array  # A, K × d
    bound: Array  # b, K
    is_equality: Mask  # K
    grain: Array  # d sizes below which a variable's value is lost in the rounding of its range

    @classmethod
    def of(cls, constraints: Sequence[Constraint], variables: dict[str, Variable]) -> Self:
        grain = [0.01 * (each.high - each.low) if isinstance(each, Interval) else 0.0 for each in variables.values()]
        return cls(
            coefficients(constraints, list(variables)),
            np.array([constraint.bound for constraint in constraints]),
            np.array([constraint.is_equality for constraint in constraints], dtype=bool),
            np.array(grain),
        )

    def excess(self, native: Array) -> Array:
        """A x − b, p × K."""
        return native @ self.matrix.T - self.bound

    def rounding(self, native: Array) -> Array:
        """How much of the excess may be rounding error, p × K."""
        return _ROUNDING * ((np.abs(native) + self.grain) @ np.abs(self.matrix.T) + np.abs(self.bound))

    def holds(self, native: Array) -> Mask:
        excess = self.excess(native)
        return (np.where(self.is_equality, np.abs(excess), excess) - self.rounding(native)).max(axis=-1) <= 0

    def solutions(self, variables: Sequence[Variable]) -> Array | None:
        """All native rows that satisfy the constraints, or None if there are too many to list.

        Rows grow by a discrete variable at a time, and are dropped once the remaining variables cannot make up for
        them. The equalities must then settle the continuous variables, as they do the balance of a mixture.
        """
        discrete = {j: variable for j, variable in enumerate(variables) if isinstance(variable, Discrete)}
        bounds = np.transpose([ends(variable) for variable in variables])
        continuous, spans = [j for j in range(len(variables)) if j not in discrete], np.ptp(bounds, axis=0)
        equations = (self.matrix * spans)[self.is_equality][:, continuous]
        if continuous and (not len(equations) or np.linalg.matrix_rank(equations) < len(continuous)):
            return None
        extremes = self.matrix * bounds[:, None]  # 2 × K × d
        least, most, slack = extremes.min(axis=0), extremes.max(axis=0), self.rounding(np.abs(bounds).max(axis=0))
        rows, waiting = np.zeros((1, len(variables))), np.ones(len(variables), dtype=bool)
        for j, variable in discrete.items():
            if max(len(rows), 1) * variable.count * len(variables) > _MAX_NUMBERS:
                return None
            rows, waiting[j] = np.repeat(rows, variable.count, axis=0), False
            rows[:, j] = np.resize(variable.at(np.arange(variable.count)), len(rows))
            too_high = self.excess(rows) + least[:, waiting].sum(axis=1) > slack
            too_low = self.is_equality & (self.excess(rows) + most[:, waiting].sum(axis=1) < -slack)
            rows = rows[~(too_high | too_low).any(axis=1)]
        if continuous:
            balance = -self.excess(rows)[:, self.is_equality] @ np.linalg.pinv(equations).T * spans[continuous]
            rows[:, continuous] = balance.clip(*bounds[:, continuous])
        return rows[self.holds(rows)]
