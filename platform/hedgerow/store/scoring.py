"""Scores of noise-free values against one yardstick per problem. All arrays here are minimised."""

import moocore
import numpy as np
from numpy.typing import NDArray

from hedgerow.numerics.arrays import Array, Indices, packed
from hedgerow.numerics.fronts.indicators import distance_history, hypervolume_history, r2_history
from hedgerow.numerics.region import MAX_EXACT_OBJECTIVES
from hedgerow.store.manifest import ProblemInfo

HISTORIES = ("hypervolume", "igd", "igd_plus", "normalized_igd", "normalized_igd_plus", "epsilon", "r2", "regret")
GAP_FLOOR = 1e-12
_FOUND_FRONT_POINTS = 2000


def with_yardstick(problem: ProblemInfo, found: Array) -> ProblemInfo:
    """The problem with a best front and hypervolume; where it knows none, the best of `found` (n × M) stands in."""
    signs, problem = problem.space.signs, problem.model_copy()
    problem.hypervolume_approximate = len(signs) > MAX_EXACT_OBJECTIVES
    if problem.best_front is not None:
        front = signs * problem.best_front
    elif len(found):
        front = found.min(axis=0, keepdims=True) if len(signs) == 1 else moocore.filter_dominated(found)
        front = np.unique(front, axis=0)
        spaced = np.linspace(0, len(front) - 1, min(len(front), _FOUND_FRONT_POINTS)).round().astype(int)
        problem.best_front, problem.best_is_found = (front[spaced] * signs).tolist(), True
    else:
        return problem
    if len(signs) > 1 and problem.reference is not None and problem.best_hypervolume is None:
        reference = signs * problem.reference
        if problem.hypervolume_approximate:
            problem.best_hypervolume = hypervolume_history(front, reference, Scorer(problem).ideal)[-1]
        else:
            problem.best_hypervolume = moocore.hypervolume(front, ref=reference)
    return problem


class Scorer:
    def __init__(self, problem: ProblemInfo) -> None:
        self.problem = problem
        self.targets = packed(
            (np.reshape(problem.best_front or [], (-1, len(problem.space.signs))) * problem.space.signs).T
        )
        self.reference = None if problem.reference is None else problem.space.signs * problem.reference
        self.ideal = self.targets.min(axis=1, initial=np.inf)
        self.scale = self._scale()
        self.unit_targets = packed(((self.targets.T - self.ideal) / self.scale).T)

    def _scale(self) -> Array:
        """Each objective's range on the best front; where that is flat, its distance to the reference point, or 1."""
        span = self.targets.max(axis=1, initial=-np.inf) - self.ideal
        room = np.zeros_like(span) if self.reference is None else self.reference - self.ideal
        return np.select([span > GAP_FLOOR * np.abs(self.ideal), room > 0], [span, room], 1.0)

    def histories(self, values: Array, ends: Indices) -> Array:
        """A row for each of HISTORIES, once `ends` (r) of one run's n × M values are in. A row of NaN does not count.

        Until a value counts the hypervolume is 0 and the rest are NaN, as are those that do not apply.
        """
        found: dict[str, Array] = {}
        if self.reference is not None and len(self.ideal) > 1:
            found["hypervolume"] = hypervolume_history(values, self.reference, self.ideal)
        if self.targets.size and len(self.ideal) == 1:
            found["regret"] = np.fmin.accumulate(values[:, 0]) - self.ideal[0]
        elif self.targets.size:
            unit = packed((values - self.ideal) / self.scale)
            found["igd"], found["igd_plus"], _ = distance_history(packed(values), self.targets)
            distances = distance_history(unit, self.unit_targets)
            found["normalized_igd"], found["normalized_igd_plus"], found["epsilon"] = distances
            found["r2"] = r2_history(unit)
        missing = np.full(len(values), np.nan)
        return np.array([found.get(name, missing) for name in HISTORIES])[:, ends - 1]

    def columns(self, histories: Array, first: Indices) -> dict[str, Array]:
        """All scores, from the histories of many runs side by side, and the column of each one's round 0."""
        scores = dict(zip(HISTORIES, histories))
        best, igd = self.problem.best_hypervolume, scores["igd"]
        gap = (np.nan if best is None else best) - scores["hypervolume"]
        if best == 0:  # nothing beats the reference point, which is no closed gap
            gap += 1
        return scores | {"log_hv_gap": _log_share(gap, gap[first]), "log_igd_gap": _log_share(igd, igd[first])}

    def beats_best(self, scores: dict[str, Array]) -> NDArray[np.bool_]:
        """Past the best known front by more than rounding."""
        known = not (self.problem.best_is_found or self.problem.hypervolume_approximate)
        higher = scores["hypervolume"] > (self.problem.best_hypervolume or np.inf) * (1 + GAP_FLOOR)
        return known & (higher | (scores["regret"] < -GAP_FLOOR * max(1, abs(self.ideal[0]))))


def _log_share(gap: Array, initial: Array) -> Array:
    """log10 of the share of the initial gap that is left. A closed or negative gap lies on the floor.

    Without an initial gap there is no share, and so NaN.
    """
    share = np.divide(gap, initial, out=0 * gap * initial, where=initial > 0)
    return np.log10(np.maximum(share, GAP_FLOOR))
