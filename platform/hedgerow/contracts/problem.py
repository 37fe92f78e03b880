"""What a problem promises."""

from typing import Any, ClassVar, Self

import numpy as np

from hedgerow.contracts.part import Part
from hedgerow.domain.space import Space
from hedgerow.numerics.arrays import Array


class Problem(Part):
    """Write `space` and `evaluate`; the rest is optional. All values are in the user's units and directions."""

    kind: ClassVar[str] = "problem"

    def space(self) -> Space:
        """The variables, the objectives and, where one is known, the reference point."""
        raise NotImplementedError(f"{type(self).__name__} must define space()")

    def evaluate(self, x: Array) -> Array:
        """n × d inputs → n × M values. NaN, infinity or an exception marks a failed evaluation."""
        raise NotImplementedError(f"{type(self).__name__} must define evaluate(x)")

    def measure(self, x: Array) -> tuple[Array, dict[str, Any]]:
        """The values with any extra metrics (n each), which are stored but hidden from strategies.

        The outcomes that the space's constraints name are returned among them.
        """
        return self.evaluate(x), {}

    def noise_free(self) -> bool | None:
        """Whether a point always gives the same values; None if that is not known.

        Only with False may a point be evaluated twice, and only with True do reports call the values noise-free.
        """
        return False if self.knows_truth() else None

    def knows_truth(self) -> bool:
        """Whether it is noisy, and `true_values` gives its values without the noise."""
        return type(self).true_values is not Problem.true_values

    def true_values(self, x: Array) -> Array:
        """The n × M noise-free values of a noisy problem. Runs are scored on them, and strategies never see them."""
        raise NotImplementedError

    def relative_duration(self, x: Array) -> Array:
        """n factors on the study's simulated `durations`, where some points take longer than others."""
        return np.ones(len(x))

    def evaluation_identity(self) -> Any:
        """All that decides a point's values. Problems that agree in it share their stored evaluations."""
        return self

    def is_cheap(self) -> bool:
        """Cheap batches are evaluated in one call. Otherwise each point is a task, and is stored at once."""
        return False

    def evaluation_timeout(self) -> float | None:
        """Seconds after which one evaluation of an expensive problem counts as failed."""
        return None

    def best_front(self) -> Array | None:
        """k × M points of the best known front; with one objective, [[optimum]]."""
        return None

    def best_hypervolume(self) -> float | None:
        """The whole front's hypervolume at the reference point, where that is above the sampled `best_front`'s."""
        return None

    def for_seed(self, seed: int) -> Self:
        """The instance that runs with this seed solve. Its space and best front must not depend on the seed."""
        return self


def problem(name: str, /, **options: Any) -> Problem:
    """A problem by its registered name or `file.py:Name`."""
    return Problem.built({"use": name, **options})
