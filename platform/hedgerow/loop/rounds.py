"""How a budget falls into rounds, and how much of a stored run is valid."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Rounds:
    """Round 0 is the initial design, and each later one has `step` points; the last may be short.

    The fields are numbers for one run, or arrays for many, so that workers and the store follow one rule.
    """

    initial: Any
    step: Any
    budget: Any
    overlapping: Any  # whether a round may begin before the last has ended

    def __getitem__(self, runs: Any) -> "Rounds":
        return Rounds(self.initial[runs], self.step[runs], self.budget[runs], self.overlapping[runs])

    @property
    def count(self) -> Any:
        return self.of(self.budget - 1) + 1

    def of(self, index: Any) -> Any:
        """The round of an evaluation."""
        return np.maximum((index - self.initial) // self.step + 1, 0)

    def evaluations_in(self, rounds: Any) -> Any:
        """How many evaluations the first so many rounds hold."""
        return np.where(rounds > 0, np.minimum(self.initial + (rounds - 1) * self.step, self.budget), 0)

    def indices(self, round: int) -> range:
        """The evaluations of one run's round."""
        end = self.initial + round * self.step
        return range(end - self.step if round else 0, min(end, self.budget))

    def begun(self, proposed: Any, evaluated: Any) -> Any:
        """How many stored rounds are valid, given how many proposals and evaluations are there without a gap.

        A batch builds on all before it, so whatever follows a missing evaluation is set aside.
        """
        return np.where(self.overlapping, proposed, np.minimum(proposed, self._full(evaluated) + 1))

    def finished(self, begun: Any, evaluated: Any, stored: Any) -> Any:
        """How many of them have ended. Overlapping rounds end in any order, so all `stored` evaluations count."""
        counted = np.where(self.overlapping & (evaluated >= self.initial), stored, evaluated)
        return np.minimum(begun, self._full(counted))

    def _full(self, evaluations: Any) -> Any:
        return np.where(evaluations >= self.budget, self.count, self.of(evaluations))
