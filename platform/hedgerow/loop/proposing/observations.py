"""What is known when a round begins, and the views of it that strategies and models get."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hedgerow.contracts.context import Subject, inferred_reference
from hedgerow.domain.space import Space
from hedgerow.numerics.arrays import Array, Indices, frozen


@dataclass(frozen=True)
class Observations:
    """A missing value is NaN. A point with none of its values has failed, and one with some is still of use."""

    space: Space
    x: Array  # n × d, in the unit cube
    y: Array  # n × M, in the user's units and directions
    outcomes: Array  # n × O

    @cached_property
    def minimized(self) -> Array:
        return np.where(np.isfinite(self.y), self.y * self.space.signs, np.nan)

    @cached_property
    def violations(self) -> Array:
        """n × K."""
        if not self.space.n_constraints:
            return self.outcomes
        return self.space.violations(self.minimized * self.space.signs, self.outcomes)

    @cached_property
    def whole(self) -> NDArray[np.bool_]:
        """The points that have all their values."""
        return np.count_nonzero(np.isnan(np.hstack([self.minimized, self.violations])), axis=1) == 0

    def failed(self) -> Array:
        """The points that have given nothing, not even at another try."""
        if self.whole.all():
            return self.x[:0]
        nothing = ~(np.isfinite(self.y).any(axis=1) | np.isfinite(self.outcomes).any(axis=1))
        points = self.x[nothing]
        return points[self.space.domain.is_new(points, self.x[~nothing])] if len(points) else points

    def reference(self) -> Array | None:
        """The minimised reference point. Where the user left it open, it lies beyond the observations."""
        reference = self.space.minimized_reference
        if reference is None or not np.isnan(reference).any() or not self.whole.any():
            return reference
        return frozen(np.where(np.isnan(reference), inferred_reference(self.minimized[self.whole]), reference))

    def training_data(self, subject: Subject, rows: Indices | None) -> tuple[Array, Array, Indices | None]:
        """All inputs and values for a model, and where among them these `rows` of the whole points lie."""
        values = self.minimized if subject == "objectives" else self.violations
        return self.x, values, None if rows is None else np.flatnonzero(self.whole)[rows]
