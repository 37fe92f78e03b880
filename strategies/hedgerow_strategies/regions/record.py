"""How MORBO judges observations: by feasible hypervolume or, until there is any, by the total violation."""

from dataclasses import dataclass
from functools import cached_property

import moocore
import numpy as np

from hedgerow import Array, Context, inferred_reference, numerics, output_scale
from hedgerow_strategies.regions.box import sorted_rows

_PROGRESS = 1e-3  # the share of the hypervolume that a success adds


@dataclass(frozen=True)
class Record:
    """The observations of a context."""

    context: Context

    def total_violation(self, violations: Array) -> Array:
        """Of … × K violations, each in standardised units."""
        return (np.maximum(violations, 0) / self._violation_scale).sum(axis=-1)

    @cached_property
    def _violation_scale(self) -> Array:
        return output_scale(self.context.violations)

    @cached_property
    def front(self) -> numerics.Indices:
        """The feasible rows that no other dominates."""
        rows = sorted_rows(self.context.x, np.flatnonzero(self.context.feasible))
        return rows[numerics.nondominated(self.context.y[rows])]

    @cached_property
    def reference(self) -> Array:
        """The problem's reference point, moved beyond the front until some point beats it."""
        reference, front = self.context.reference_or_inferred(), self.context.y[self.front]
        if not len(front) or (front < reference).all(axis=1).any():
            return reference
        return inferred_reference(np.vstack([front, reference]))

    @cached_property
    def leaders(self) -> Array:
        """The points that may be centres (k × d): the front by falling contribution, or else the least violating."""
        x, y = self.context.x, self.context.y
        if len(self.front):
            rows = self.front[(y[self.front] < self.reference).all(axis=1)]
            rows = rows[np.argsort(-moocore.hv_contributions(y[rows], ref=self.reference), kind="stable")]
        else:
            rows = sorted_rows(x, np.arange(len(x)))
            rows = rows[[self.total_violation(self.context.violations[rows]).argmin()]]
        return x[rows].clip(0, 1)

    def is_progress(self, new: numerics.Indices, seen: int) -> bool:
        """Whether these rows improve on the first `seen`."""
        y, total = self.context.y, self.total_violation(self.context.violations)
        if total[:seen].min() > 0:
            return total[new].min() < total[:seen].min()
        old = y[:seen][total[:seen] == 0]
        region = numerics.Region(old[numerics.nondominated(old)], self.reference)
        before = region.hypervolume
        return region.add(y[new[total[new] == 0]]).sum() > _PROGRESS * before
