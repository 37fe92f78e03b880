"""Scores of noise-free values against one yardstick per problem. All arrays here are minimised."""

import moocore
import numpy as np
from numpy.typing import NDArray

from hedgerow.numerics.arrays import Array, Indices, packed
from hedgerow.numerics.fronts.indicators import hypervolume_history, igd_history
from hedgerow.numerics.region import MAX_EXACT_OBJECTIVES
from hedgerow.store.manifest import ProblemInfo

SCORES = ("hypervolume", "igd", "igd_plus", "log_hv_gap", "log_igd_gap", "regret")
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

    def histories(self, values: Array, ends: Indices) -> Array:
        """Hypervolume, IGD, IGD+ and regret (4 × r) once `ends` (r) of one run's n × M values are in, or NaN."""
        scores = np.full((4, len(ends)), np.nan)
        if not self.targets.size:
            return scores
        if len(self.targets) == 1:
            scores[3] = np.fmin.accumulate(values[:, 0])[ends - 1] - self.ideal[0]
            return scores
        if self.reference is not None:
            scores[0] = hypervolume_history(values, self.reference, self.ideal)[ends - 1]
        scores[1], scores[2] = (history[ends - 1] for history in igd_history(packed(values), self.targets))
        return scores

    def columns(self, histories: Array, first: Indices) -> dict[str, Array]:
        """All scores, from the histories of many runs (4 × rows) and the row of each one's round 0."""
        hypervolume, igd, igd_plus, regret = histories
        gap = (np.nan if self.problem.best_hypervolume is None else self.problem.best_hypervolume) - hypervolume
        if self.problem.best_hypervolume == 0:  # nothing beats the reference point, which is no closed gap
            gap += 1
        scores = hypervolume, igd, igd_plus, _log_share(gap, gap[first]), _log_share(igd, igd[first]), regret
        return dict(zip(SCORES, scores))

    def beats_best(self, scores: dict[str, Array]) -> NDArray[np.bool_]:
        """Past the best known front by more than rounding."""
        known = not (self.problem.best_is_found or self.problem.hypervolume_approximate)
        higher = scores["hypervolume"] > (self.problem.best_hypervolume or np.inf) * (1 + GAP_FLOOR)
        return known & (higher | (scores["regret"] < -GAP_FLOOR * max(1, abs(self.ideal[0]))))


def _log_share(gap: Array, initial: Array) -> Array:
    """log10 of the share of the initial gap that is left. A closed or negative gap lies on the floor."""
    share = np.divide(gap, initial, out=0 * gap, where=initial > 0)
    return np.log10(np.maximum(share, GAP_FLOOR))
