"""The situations that `hedgerow check` puts a strategy or a problem in."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from hedgerow.contracts.problem import Problem
from hedgerow.contracts.strategy import Setting, Strategy, why_declined
from hedgerow.domain.space import Space
from hedgerow.loop.evaluating.measuring import measure, with_outcomes
from hedgerow.loop.proposing.checking import REPEATED
from hedgerow.loop.proposing.round import propose
from hedgerow.numerics.arrays import Array

_VARIABLES, _POINTS = 2, 10
_MIXED = {
    "width": {"low": 0.1, "high": 2, "log": True},
    "fins": {"low": 1, "high": 5, "step": 1},
    "metal": {"choices": ["steel", "copper", "brass"]},
    "gauge": {"values": [0.5]},
}


@dataclass(frozen=True)
class Trial:
    """Passes if its attempt raises nothing or, with `expected`, gives that in another process."""

    name: str
    fix: str
    attempt: Callable[[Any], Any]
    expected: Array | None = None


@dataclass(frozen=True)
class _Round:
    x: Array
    y: Array
    q: int
    number: int = 1
    state: str | None = None
    reference: float | None = 3.0
    pending: Array | None = None
    unit: Array | float = 1.0  # the strategy sees y · unit + offset
    offset: Array | float = 0.0
    space: Space | None = None  # by default a box
    outcomes: Array | None = None

    def proposal(self, strategy: Strategy) -> tuple[Array, str, list[str]]:
        y, ones = self.y * self.unit + self.offset, np.ones(self.y.shape[1])
        reference = None if self.reference is None else (self.reference * ones * self.unit + self.offset).tolist()
        space = self.space or Space.box([-1] * _VARIABLES, [2] * _VARIABLES, len(ones), reference)
        options: dict[str, Any] = {"round": self.number, "state": self.state, "pending": self.pending}
        options["outcomes"] = self.outcomes
        proposal, state, services = propose(strategy, space, self.x, y, q=self.q, seed=0, remaining=12, **options)
        return proposal.points, state, services.accounts.fallbacks

    def points(self, strategy: Strategy) -> Array:
        return self.proposal(strategy)[0]


def _bowls(x: Array, objectives: int) -> Array:
    return ((x[:, None] - np.linspace(0.25, 0.7, objectives)[:, None]) ** 2).sum(axis=2)


def strategy_trials(strategy: Strategy) -> Iterator[Trial]:
    """Each is made once the one before has been attempted."""
    settings = (Setting(_VARIABLES, objectives, q) for q, objectives in product((2, 1), (2, 1, 3, 4)))
    if (setting := next((each for each in settings if not strategy.decline(each)), None)) is None:
        fix = "Let `decline` return None for some setting with two variables and up to four objectives."
        yield Trial("it accepts a small problem", fix, _declined)
        return
    x, q = np.random.default_rng(0).random((_POINTS, _VARIABLES)), setting.batch_size
    y, history = _bowls(x, setting.n_objectives), []

    def three_rounds(strategy: Strategy) -> None:
        seen, state = x, None
        for number in (1, 2, 3):
            current = _Round(seen, _bowls(seen, setting.n_objectives), q, number, state)
            points, state, fallbacks = current.proposal(strategy)
            if REPEATED in fallbacks:
                raise ValueError("a batch holds the same point twice")
            history.append((current, points, state))
            seen = np.vstack([seen, points])

    fix = "Return a context.q × context.n_variables array of different points in [0, 1]; `context.fill` tops one up."
    yield Trial("q distinct points in bounds", fix, three_rounds)
    if len(history) < 3:
        return
    (first, first_points, first_state), _, (last, last_points, _) = history
    fix = "Draw all randomness from `context.rng`, and do not depend on the clock or on the order of sets."
    yield Trial("the same points in another process", fix, first.points, first_points)
    fix = "Keep nothing between rounds in attributes or globals: return it as `Proposal(points, state=...)`."
    yield Trial("the same points after a resume", fix, last.points, last_points)

    fix = "Standardise the objectives: subtract their means and divide by `hedgerow.output_scale(context.y)`."
    yield Trial("the same points in other units", fix, partial(_check_units, [played for played, *_ in history]))

    constant, failed = y.copy(), y.copy()
    constant[:, 0], failed[:2] = 1.0, np.nan
    awkward = {
        "a constant objective": _Round(x, constant, q),
        "ten identical rows": _Round(x[[0] * _POINTS], y[[0] * _POINTS], q, reference=None),
        "no point beats the reference": _Round(x, y, q, reference=-1.0),
        "pending and failed points": _Round(x, failed, q, pending=first_points),
    }
    for name, situation in awkward.items():
        fix = "Guard against zero ranges and empty fronts; if need be call `context.fallback(why)` and sample instead."
        yield Trial(name, fix, situation.points)

    if not why_declined(strategy, replace(setting, has_pending=True)):
        waiting = replace(first, number=2, state=first_state, pending=first_points)
        fix = "Keep away from `context.pending`, as `context.surrogate` does, or decline `setting.has_pending`."
        yield Trial("no pending point is proposed again", fix, partial(_check_no_repeat, waiting))
    yield from _space_trials(strategy, setting)


def _space_trials(strategy: Strategy, setting: Setting) -> Iterator[Trial]:
    """Points are projected for a strategy that knows only the cube, so it need only give an answer."""
    objectives, rng = dict.fromkeys("fghi"[: setting.n_objectives], "minimize"), np.random.default_rng(0)
    mixed = Space(variables=_MIXED, objectives=objectives, constraints=["width + fins <= 6"])
    table = mixed.with_candidates(mixed.to_native(mixed.domain.design("sobol", 3 * _POINTS, rng)))
    limited = Space(variables=_MIXED, objectives=objectives, constraints=["stress <= 0"])
    on_domain = "Draw and search with `context.domain`, or decline where `setting.is_box` is false."
    unmet = "Seek a feasible point while `context.feasible` has none, or take 'constraints' out of `supports`."
    for name, space, fix in [
        ("mixed variables under a linear constraint", mixed, on_domain),
        ("the rows of a table", table, on_domain),
        ("no feasible point yet", limited, unmet),
    ]:
        asked = replace(setting, n_variables=len(_MIXED), n_constraints=space.n_constraints, is_box=False)
        if not why_declined(strategy, asked):
            x = space.domain.design("sobol", _POINTS, rng)
            stress = 0.1 + x[:, : len(space.outcomes)]
            situation = _Round(x, _bowls(x, setting.n_objectives), setting.batch_size, space=space, outcomes=stress)
            yield Trial(name, fix, situation.points)


def _check_no_repeat(played: _Round, strategy: Strategy) -> None:
    if REPEATED in played.proposal(strategy)[2]:
        raise ValueError("it proposed a point that is still being evaluated")


def _check_units(rounds: list[_Round], strategy: Strategy) -> None:
    """Rounding can tip a near tie, so it is enough that one of the rounds agrees."""
    unit = np.resize([2.0**-17, 2.0**7], rounds[0].y.shape[1])
    for played in rounds:
        plain = replace(played, state=None)  # a state may be in the old units
        points = plain.points(strategy)
        moved = np.abs(replace(plain, unit=unit, offset=-100 * unit).points(strategy) - points).max()
        if moved < 0.02 or not np.array_equal(plain.points(strategy), points):  # the latter is another trial's fault
            return
    raise ValueError(f"with the objectives scaled and shifted, a point moved by {moved:.2f} of the box")


def _declined(strategy: Strategy) -> None:
    raise ValueError(strategy.decline(Setting(_VARIABLES, 2, 1)))


def problem_trials(problem: Problem) -> Iterator[Trial]:
    results = []
    fix = "`space()` returns a Space, and `evaluate(x)` maps n × d inputs to n × M finite values."
    fix += " `measure(x)` also gives each outcome that a constraint names."
    yield Trial("values of the right shape", fix, lambda problem: results.append(_values(problem)))
    if not results or problem.noise_free() is False:
        return
    fix = "Compute each row from that row alone."
    yield Trial("a point's values do not depend on its batch", fix, partial(_check_alone, results[0]))
    fix = "Draw what is random in `for_seed`, and let the study's `noise` add noise."
    yield Trial("the same values in another process", fix, _values, results[0])


def _values(problem: Problem, count: int = 3) -> Array:
    """The objectives and outcomes at the first `count` of three legal points."""
    space = problem.space()
    points = space.to_native(space.domain.sample(3, np.random.default_rng(0))[:count])
    rows = measure(problem.for_seed(0), points, len(space.objectives), 0, range(count))
    rows = [with_outcomes(row, space.outcomes) for row in rows]
    if count > 1 and all(row.get("error") for row in rows):
        raise ValueError(rows[0]["error"])
    return np.array([row["f"] + row.get("outcomes", []) for row in rows])


def _check_alone(together: Array, problem: Problem) -> None:
    if not np.allclose(alone := _values(problem, 1)[0], together[0], rtol=1e-9, atol=0, equal_nan=True):
        raise ValueError(f"a point gave {alone} alone and {together[0]} in a batch")
