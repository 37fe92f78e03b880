"""Drives a pymoo algorithm round by round without storing it.

Given its seed, an algorithm is determined by the order of its asks and tells and by the values told. So the state is
that list of steps, and playing them again against the observations gives the algorithm back.
"""

import copy
import hashlib
import inspect
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from unittest.mock import patch

import numpy as np
from pymoo.core.algorithm import Algorithm, LoopwiseAlgorithm
from pymoo.core.problem import Problem
from pymoo.core.termination import NoTermination
from pymoo.termination.max_gen import MaximumGenerationTermination
from scipy.spatial import KDTree

from hedgerow import Array, Context, Domain, Proposal, Setting, numerics
from hedgerow_strategies.shared.directions import riesz_weights

ASK = 0  # any other step n tells the oldest open generation, from the first n observations
_KEPT = 16  # algorithms in `_live`
_live: dict[Any, "ReplayedAlgorithm"] = {}  # only saves replaying, whose cost would grow with every round


@dataclass(frozen=True)
class Recipe:
    """The options of the strategy `pymoo`, and its name."""

    name: str
    algorithm: Callable[..., Any]
    options: dict[str, Any]
    population: int | None
    generations: int | None


class UnitCube(Problem):
    """Answers from `observations`, which are set only while a generation is being told."""

    def __init__(self, domain: Domain, n_objectives: int) -> None:
        super().__init__(n_var=domain.n_variables, n_obj=n_objectives, xl=0.0, xu=1.0)
        self.domain = domain
        self.observations: tuple[Array, Array] | None = None

    def _evaluate(self, x: Array, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        """A point stands for its projection. One that failed, or that a portfolio left out, gets the worst values."""
        if self.observations is None:
            raise RuntimeError("it evaluates points by itself instead of asking for them")
        inputs, values = self.observations
        points = self.domain.project(x)
        nearest = values[KDTree(inputs).query(points)[1]]
        out["F"] = np.where(self.domain.is_new(points, inputs)[:, None], values.max(axis=0), nearest)


class ReplayedAlgorithm:
    """An algorithm whose first generation begins with the best of the initial design, x (n × d) and y (n × M)."""

    def __init__(self, recipe: Recipe, domain: Domain, population: int, x: Array, y: Array, seed: int) -> None:
        self.steps: list[int] = []
        self.open: deque[tuple[Any, int]] = deque()  # generations not yet told, each with its end in `asked`
        self._seed, self._problem = seed, UnitCube(domain, y.shape[1])
        ending = MaximumGenerationTermination(recipe.generations) if recipe.generations else NoTermination()
        with self._seeded():
            self.algorithm = _build(recipe, population, y.shape[1])
            self.algorithm.setup(self._problem, seed=seed, termination=ending)
            first = self.algorithm.ask()
        best = x[np.sort(numerics.rank_and_crowd(y, len(first))[0])]
        first[: len(best)].set("X", best)
        self.asked: Array = _inputs(first)[len(best) :]  # every point that it has wanted evaluated
        self.open.append((first, len(self.asked)))

    def step(self, step: int, x: Array, y: Array) -> None:
        self.steps.append(step)
        with self._seeded():
            if step != ASK:
                infills = self.open.popleft()[0]
                self._problem.observations = x[:step], y[:step]
                self.algorithm.evaluator.eval(self._problem, infills, algorithm=self.algorithm)
                self._problem.observations = None
                self.algorithm.tell(infills=infills)
            elif (infills := self.algorithm.ask()) is not None:
                self.asked = np.vstack([self.asked, _inputs(infills)])
                self.open.append((infills, len(self.asked)))

    def can_ask(self) -> bool:
        """Most algorithms can breed again while they wait for results; one that is written as a loop cannot."""
        waits = isinstance(self.algorithm, LoopwiseAlgorithm) or not hasattr(self.algorithm, "n_offsprings")
        return not self.open or (self.algorithm.is_initialized and not waits)

    @contextmanager
    def _seeded(self) -> Iterator[None]:
        """pymoo makes an unseeded generator wherever it forgets to pass its own, and cma draws from the global one."""
        make, outside = np.random.default_rng, np.random.mtrand.get_bit_generator()
        rng = make([self._seed, len(self.steps)])
        np.random.mtrand.set_bit_generator(rng.bit_generator)
        try:
            with patch.object(np.random, "default_rng", lambda seed=None: make(rng if seed is None else seed)):
                yield
        finally:
            np.random.mtrand.set_bit_generator(outside)


def next_batch(recipe: Recipe, context: Context) -> Proposal:
    """Tell the generations that are finished, ask until q points are waiting, and hand those out."""
    state = context.state or {
        "initial": len(context.x),
        "population": _population(recipe, len(context.x), context.q),
        "steps": [],
        "handed": 0,
    }
    initial, population, handed = state["initial"], state["population"], state["handed"]
    seed = int(context.run_rng().integers(1, 2**31))  # cma takes 0 to mean the clock
    settings = repr([recipe.options, recipe.generations, population, initial, seed, context.domain.variables])

    def key(steps: list[int]) -> Any:
        told = max([initial, *steps])
        data = hashlib.sha256(context.x[:told].tobytes() + context.y[:told].tobytes()).digest()
        return recipe.algorithm, settings, data, *steps

    replay = _live.pop(key(state["steps"]), None)
    replay = replay or ReplayedAlgorithm(
        recipe, context.domain, population, context.x[:initial], context.y[:initial], seed
    )
    for step in state["steps"][len(replay.steps) :]:
        replay.step(step, context.x, context.y)
    if handed and not np.array_equal(replay.asked[handed - 1 : handed], state["last"]):
        raise RuntimeError(f"{recipe.name} cannot resume: with the same seed and values it asks for other points")

    def is_finished(infills: Any, end: int) -> bool:
        domain = context.domain
        return end <= handed and bool(domain.is_new(domain.project(_inputs(infills)), context.pending).all())

    while replay.open and is_finished(*replay.open[0]):
        replay.step(len(context.x), context.x, context.y)
    for _ in range(context.q):
        if len(replay.asked) < handed + context.q and replay.can_ask():
            replay.step(ASK, context.x, context.y)
    points = replay.asked[handed : handed + context.q]
    _live[key(replay.steps)] = replay
    if len(_live) > _KEPT:
        del _live[next(iter(_live))]
    handed += len(points)
    state = state | {"steps": replay.steps[:], "handed": handed, "last": replay.asked[:handed][-1:]}
    return Proposal(context.fill(points), state=state)


def rehearse(recipe: Recipe, setting: Setting) -> str | None:
    """Why the algorithm cannot run in that setting, judged by two short runs on made-up values."""
    try:
        replay, again = _rehearsal(recipe, setting), _rehearsal(recipe, setting)
    except Exception as error:
        return f"pymoo cannot run it here: {type(error).__name__}: {error}"
    if setting.n_objectives > 1 and type(replay.algorithm).__module__.startswith("pymoo.algorithms.soo"):
        return "it handles one objective"
    if not np.array_equal(replay.asked, again.asked):
        return "it draws random numbers that its seed does not control"
    if not replay.can_ask() and (size := len(_inputs(replay.open[-1][0]))) % setting.batch_size:
        return f"it waits for the results of each generation of {size}, which the batch size must divide"
    return None


def _rehearsal(recipe: Recipe, setting: Setting) -> ReplayedAlgorithm:
    rng = np.random.default_rng(0)
    design, weights = rng.random((20, setting.n_variables)), rng.random((setting.n_variables, setting.n_objectives))
    population = _population(recipe, len(design), setting.batch_size)
    replay = ReplayedAlgorithm(
        recipe, Domain.box(setting.n_variables), population, design, np.cos(3 * design) @ weights, seed=1
    )
    for _ in range(10):
        x = np.vstack([design, replay.asked])
        replay.step(len(x) if replay.open else ASK, x, np.cos(3 * x) @ weights)
    return replay


def _population(recipe: Recipe, initial: int, q: int) -> int:
    """By default whole batches, so that generations end where batches do."""
    return recipe.population or max(initial - initial % q, q)


def _inputs(infills: Any) -> Array:
    """Of a population or of one individual."""
    return np.atleast_2d(infills.get("X")).clip(0, 1)


def _build(recipe: Recipe, population: int, n_objectives: int) -> Algorithm:
    options = {key: np.array(value) if isinstance(value, list) else value for key, value in recipe.options.items()}
    accepted = inspect.signature(recipe.algorithm).parameters
    if "ref_dirs" in accepted:
        options.setdefault("ref_dirs", riesz_weights(population, n_objectives).copy())
    elif "pop_size" in accepted:
        options.setdefault("pop_size", population)
    # Default operators are shared between instances, and some of them keep state.
    return copy.deepcopy(recipe.algorithm(**options))
