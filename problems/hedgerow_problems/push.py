"""Robot pushing (Wang and Jegelka, 2017) as De Ath et al. (2021) pose it, simulated by Box2D."""

import math
import warnings
from functools import cache
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from pydantic import Field

from hedgerow import Array, InputError, Space, numerics
from hedgerow_problems.formula import Formula

Point = tuple[float, float]

SPEED = 10
GAIN = 30  # of the controller that holds a hand at its velocity
SETTLING_STEPS = 100
REPEATS = 30  # the paper's; each run of so many seeds shares one Latin hypercube of targets
SEPARATION = 1.1  # the least distance between two targets


class _Hand(NamedTuple):
    body: Any
    velocity: Any
    steps: int


@cache
def _box2d() -> Any:
    """Its bindings warn as they load, and crash the interpreter if warnings are errors."""
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        import Box2D
    return Box2D


def _final_positions(unit: list[list[float]], discs: tuple[Point, ...]) -> list[Point]:
    """Where the discs come to rest. Each has a hand, with four inputs: start x, start y, duration and angle."""
    box2d = _box2d()
    world = box2d.b2World(gravity=(0, 0), doSleep=True)
    table = world.CreateStaticBody(shapes=box2d.b2PolygonShape(box=(500, 500)))

    def place(position: Point, angle: float, grip: float, **fixture: Any) -> Any:
        body = world.CreateDynamicBody(position=position, angle=angle)
        body.CreateFixture(**fixture)
        world.CreateFrictionJoint(bodyA=table, bodyB=body, maxForce=grip, maxTorque=2)
        return body

    bodies = [place(disc, 0, 5, shape=box2d.b2CircleShape(radius=1), density=0.05, friction=0.01) for disc in discs]
    hands = []
    for (x, y, duration, angle), disc in zip(unit, discs):
        start = 10 * x - 5, 10 * y - 5
        body = place(start, 2 * math.pi * angle, 2, shape=box2d.b2PolygonShape(box=(0.3, 1)), density=0.1, friction=0.1)
        heading = np.subtract(disc, start) / (math.dist(disc, start) or 1)
        hands.append(_Hand(body, box2d.b2Vec2(*(SPEED * heading)), round(1 + 299 * duration)))
    for step in range(max(hand.steps for hand in hands) + SETTLING_STEPS):
        for body, velocity, steps in hands:
            if step < steps:
                body.ApplyTorque(-body.mass * body.angularVelocity * GAIN, True)
                body.ApplyForceToCenter(body.mass * (velocity - body.linearVelocity) * GAIN, True)
        world.Step(0.01, 10, 10)
    return [(body.position.x, body.position.y) for body in bodies]


@cache
def _drawn_targets(block: int, n_discs: int) -> Array:
    """REPEATS × discs × 2."""
    rng = np.random.default_rng([n_discs, block])
    while True:
        targets = 10 * numerics.latin_hypercube(REPEATS, 2 * n_discs, rng).reshape(REPEATS, n_discs, 2) - 5
        if (np.linalg.norm(np.diff(targets, axis=1), axis=2) >= SEPARATION).all():
            return targets


class Push(Formula):
    requires = ("Box2D", "hedgerow.numerics.latin_hypercube")
    extra = "problems"
    discs: ClassVar[tuple[Point, ...]]  # where they start

    targets: tuple[Point, ...] | None = Field(None, description="One `[x, y]` per disc; by default drawn for each seed")

    def prepare(self) -> None:
        _box2d()
        super().prepare()

    def space(self) -> Space:
        if self.targets is not None and len(self.targets) != len(self.discs):
            raise InputError(f"`targets` needs one [x, y] per disc, so {len(self.discs)}")
        hands = range(1, len(self.discs) + 1)
        names = [f"hand {hand} {setting}" for hand in hands for setting in ("x", "y", "duration", "angle")]
        return Space(variables=dict.fromkeys(names, (0, 1)), objectives={"distance": "minimize"})

    def _targets(self, seed: int) -> tuple[Point, ...]:
        if self.targets is not None:
            return self.targets
        return tuple(map(tuple, _drawn_targets(seed // REPEATS, len(self.discs))[seed % REPEATS].tolist()))

    def for_seed(self, seed: int) -> Self:
        return self.model_copy(update={"targets": self._targets(seed)})

    def formula(self, x: Array) -> Array:
        ends = (_final_positions(unit, self.discs) for unit in x.reshape(len(x), len(self.discs), 4).tolist())
        return np.array([math.fsum(map(math.dist, end, self._targets(0))) for end in ends])

    def best_front(self) -> Array:
        return np.zeros((1, 1))


class Push4(Push):
    """A hand pushes a disc towards a target that changes with the seed; minimise the distance left."""

    discs = ((0, 0),)


class Push8(Push):
    """Two hands, two discs, two targets. Zero may be out of reach, so the regret is the raw distance (our choice)."""

    discs = ((-3, 0), (3, 0))
