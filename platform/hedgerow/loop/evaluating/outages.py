"""Telling a simulator that has broken down from points that fail.

A streak of failures is suspicious when the failures before it make it improbable. The run then tries a few points right
beside ones that worked. If those fail too it stops, and the streak is evaluated again when it goes on.
"""

from collections.abc import Sequence

import numpy as np

from hedgerow.domain.domain import Domain
from hedgerow.numerics.arrays import Array

PROBES = 3
PROBING = "many evaluations in a row failed: tried a point beside one that worked"
_SHORTEST, _CHANCE = 5, 1e-4
_STEP = 1e-3  # of each range
_CANDIDATES = 256


def suspicious_streak(failed: Sequence[bool]) -> int:
    """How many failures end this history, if they are too many for chance or nothing has ever worked; otherwise 0."""
    streak = next((k for k, each in enumerate(reversed(failed)) if not each), len(failed))
    before = len(failed) - streak
    if before and streak < _SHORTEST:
        return 0
    rate = (sum(failed[:before]) + 1) / (before + 2)  # Laplace's rule
    return streak if not before or rate**streak < _CHANCE else 0


class Watch:
    """Follows a run's results in the order told."""

    def __init__(self) -> None:
        self.errors: list[str | None] = []
        self.successes = 0
        self._failed_probes = 0  # since the last success

    def note(self, error: str | None, is_probe: bool) -> None:
        self.errors.append(error)
        self.successes += not error
        self._failed_probes = self._failed_probes + is_probe if error else 0

    @property
    def streak(self) -> int:
        return suspicious_streak([bool(error) for error in self.errors]) if self.errors[-1] else 0

    def check(self, design_size: int, is_last_chance: bool) -> None:
        """Raise if the simulator has broken down. At a run's end no point is left to make sure with."""
        if not self.successes and len(self.errors) >= design_size:
            raise RuntimeError(f"every evaluation of the initial design failed, such as:\n{self.errors[0]}")
        if (self._failed_probes >= PROBES or is_last_chance) and (streak := self.streak):
            raise RuntimeError(
                f"the last {streak} evaluations failed, which is more than chance allows. Repair the simulator and run "
                f"again, and they are retried. The last one:\n{self.errors[-1]}"
            )


def probes(count: int, worked: Array, taken: Array, domain: Domain, rng: np.random.Generator) -> Array:
    """Up to `count` new points, each as near as the domain allows to another of those that worked."""
    chosen = worked[:0]
    for centre in rng.permutation(worked)[np.arange(count) % len(worked)]:
        seen = np.vstack([taken, chosen])
        nudged = domain.project(centre + _STEP * rng.standard_normal((8, len(centre))))
        candidates = np.vstack([nudged[domain.is_new(nudged, seen)], domain.sample_new(_CANDIDATES, seen, rng)])
        nearest = np.argsort(np.abs(candidates - centre).sum(axis=1), kind="stable")[:1]
        chosen = np.vstack([chosen, candidates[nearest]])
    return chosen
