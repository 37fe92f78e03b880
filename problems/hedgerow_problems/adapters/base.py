"""What the adapters share: a library's problem is built, described in our terms, and given our front if we have it."""

import json
import uuid
from collections.abc import Callable
from functools import lru_cache
from typing import Annotated, Any, ClassVar, NamedTuple, Self

import numpy as np
from pydantic import Discriminator, Field, JsonValue, Tag

from hedgerow import Array, Code, Direction, InputError, Space, numerics
from hedgerow_problems import constrained, cre, dtlz, engineering, single, synthetic, zdt
from hedgerow_problems.formula import (
    Formula,
    MultiObjective,
    inputs,
    numbered,
    outcome_constraints,
    per_objective,
    whole_numbers,
)


def _kind(source: Any) -> str:
    return "name" if isinstance(source, str) and ":" not in source and not source.endswith(".py") else "class"


Source = Annotated[Annotated[str, Tag("name")] | Annotated[Code, Tag("class")], Discriminator(_kind)]

# Library classes, by name, that are one of our problems. They take its checked front in place of the library's.
_TWINS: dict[str, type[Formula]] = {
    **{f"ZDT{n}": getattr(zdt, f"Zdt{n}") for n in (1, 2, 4, 6)},
    **{f"DTLZ{n}": getattr(dtlz, f"Dtlz{n}") for n in range(1, 8)},
    "BraninCurrin": synthetic.BraninCurrin,
    "WeldedBeam": engineering.WeldedBeam,
    "VehicleSafety": engineering.VehicleCrash,
    "Carside": engineering.CarSide,
    "CarSideImpact": engineering.CarSide,
    "Branin": single.Branin,
    "SixHumpCamel": single.SixHumpCamel,
    "Hartmann": single.Hartmann6,
}
# Likewise where the constraints are kept. BoTorch's SRN and WeldedBeam are refused, and pymoo's C2DTLZ2 is another.
CONSTRAINED_TWINS: dict[str, type[Formula]] = {
    "BNH": constrained.Bnh,
    "CONSTR": constrained.Constr,
    "ConstrainedBraninCurrin": constrained.ConstrainedBraninCurrin,
    "DiscBrake": constrained.DiscBrake,
    "MW7": constrained.Mw7,
    "OSY": constrained.Osy,
    "SRN": constrained.Srn,
    "TNK": constrained.Tnk,
    "WeldedBeam": constrained.ConstrainedWeldedBeam,
    "Carside": cre.Cre31,
}


class Described(NamedTuple):
    """A library's problem in our terms."""

    variables: dict[str, Any]  # as in a Space
    n_objectives: int
    n_constraints: int
    reference: Any = None
    direction: Direction = "minimize"


@lru_cache(32)
def _built(adapter: type["Adapter"], source: Any, arguments: str, run: str) -> Any:
    """One instance for each run, so that whatever a problem remembers never reaches another."""
    maker = adapter.find(source) if isinstance(source, str) else source
    try:
        return maker(**json.loads(arguments))
    except InputError:
        raise
    except Exception as error:
        sizes = " and ".join(adapter.size_arguments)
        hint = f" (n_variables and n_objectives set {sizes})" if isinstance(error, TypeError) else ""
        raise InputError(f"cannot build {getattr(source, '__name__', source)}: {error}{hint}") from error


def between(low: float, high: float, whole: bool) -> Any:
    return whole_numbers(low, high) if whole else {"values": [low]} if low == high else (low, high)


class Adapter(MultiObjective):
    twins: ClassVar[dict[str, type[Formula]]] = CONSTRAINED_TWINS
    library: ClassVar[str]
    size_arguments: ClassVar[tuple[str, str]]  # what the library calls `n_variables` and `n_objectives`

    source: Source = Field(alias="name", description="The problem's name in the library, or a class as `file.py:Name`")
    n_variables: int | None = Field(None, ge=1, le=1000, description="For a problem that scales")
    n_objectives: int | None = Field(None, ge=1, le=20, description="For a problem that scales")
    options: dict[str, JsonValue] = Field({}, description="Further arguments of the problem's constructor")
    ignore_constraints: bool = Field(False, description="Optimise a constrained problem over its whole box")
    cheap: bool = Field(True, description="Evaluate a batch in the run's own process, instead of a task per point")

    _run: str = ""

    @classmethod
    def find(cls, name: str) -> Callable[..., Any]:
        """The constructor of the library's problem of that name."""
        raise NotImplementedError

    def describe(self, problem: Any) -> Described:
        raise NotImplementedError

    def call(self, problem: Any, point: Array, constrained: bool) -> tuple[Any, ...]:
        """1 × d native numbers → the M objectives and, if `constrained`, K amounts that must be at most 0."""
        raise NotImplementedError

    def own_front(self, problem: Any) -> Any:
        """What the library offers as the best front. It may raise."""
        raise NotImplementedError

    def own_hypervolume(self, problem: Any) -> float | None:
        raise NotImplementedError

    def _problem(self) -> Any:
        sizes = {key: size for key, size in zip(self.size_arguments, (self.n_variables, self.n_objectives)) if size}
        return _built(type(self), self.source, json.dumps(self.options | sizes), self._run)

    def _library_class(self) -> str:
        """The name of the problem's class, if that is the library's own."""
        kind = type(self._problem())
        return kind.__name__ if kind.__module__.startswith(f"{self.library}.") else ""

    def _twin(self, space: Space) -> Formula | None:
        if (kind := (self.twins if space.constraints else _TWINS).get(self._library_class())) is None:
            return None
        given = {"n_variables": len(space.variables), "n_objectives": len(space.signs), "reference": space.reference}
        if "n_objectives" not in kind.model_fields and len(kind().space().signs) != len(space.signs):
            return None
        twin = kind(**{key: value for key, value in given.items() if key in kind.model_fields})
        bounds = twin.space().bounds
        return twin if bounds.shape == space.bounds.shape and np.allclose(bounds, space.bounds, 0, 1e-12) else None

    def _drops_constraints(self) -> bool:
        """If so, the library's front is that of another problem."""
        return self.ignore_constraints and self.describe(self._problem()).n_constraints > 0

    def space(self) -> Space:
        described = self.describe(self._problem())
        d, m = len(described.variables), described.n_objectives
        if self.n_variables not in (None, d) or self.n_objectives not in (None, m):
            raise InputError(f"the problem does not take that size: it has {d} variables and {m} objectives")
        reference = self.reference or described.reference
        space = Space(
            variables=described.variables,
            objectives=numbered("f", [described.direction] * m),
            reference=None if reference is None else per_objective(reference, m),
            constraints=() if self.ignore_constraints else outcome_constraints(described.n_constraints),
        )
        if reference is None and (twin := self._twin(space)):
            return space.model_copy(update={"reference": twin.space().reference})
        return space

    def is_cheap(self) -> bool:
        return self.cheap

    def noise_free(self) -> bool | None:
        return True if self._library_class() else None

    def evaluation_identity(self) -> Any:
        return self.model_copy(update={"reference": None})

    def for_seed(self, seed: int) -> Self:
        fresh = self.model_copy()
        fresh._run = uuid.uuid4().hex
        return fresh

    def evaluate(self, x: Array) -> Array:
        return self.measure(x)[0]

    def measure(self, x: Array) -> tuple[Array, dict[str, Array]]:
        """Point by point, as both libraries round some rows differently in a batch."""
        problem, space, x = self._problem(), self.space(), inputs(self, x)
        for j, variable in space.domain.discrete.items():
            x[:, j] = variable.at(variable.level(x[:, j]))
        results = np.empty((len(x), len(space.signs) + space.n_constraints))
        for row, point in zip(results, x):
            row[:] = np.concatenate(self.call(problem, point[None], space.n_constraints > 0), axis=None)
        values, outcomes = np.hsplit(results, [len(space.signs)])
        return values, dict(zip(space.outcomes, outcomes.T))

    def best_front(self) -> Array | None:
        problem, space = self._problem(), self.space()
        if twin := self._twin(space):
            return twin.best_front()
        if self._drops_constraints():
            return None
        try:
            front, again = (np.asarray(self.own_front(problem), float).reshape(-1, len(space.signs)) for _ in range(2))
        except Exception:  # the libraries have no one way to say that they lack a front
            return None
        if not np.array_equal(front, again):  # drawn without a seed, or NaN
            return None
        return front[numerics.nondominated(front * space.signs)]

    def best_hypervolume(self) -> float | None:
        if twin := self._twin(self.space()):
            return twin.best_hypervolume()
        return None if self._drops_constraints() else self.own_hypervolume(self._problem())


def is_a(problem: Any, library: str, *names: str) -> bool:
    """Whether the problem is of one of these classes of the library, or of a subclass."""
    return any(kind.__name__ in names and kind.__module__.startswith(f"{library}.") for kind in type(problem).__mro__)
