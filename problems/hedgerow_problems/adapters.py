"""Any test problem of pymoo or BoTorch, or a class written for either."""

import importlib
import inspect
import json
import re
from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np
from pydantic import Discriminator, Field, JsonValue, Tag

from hedgerow import Array, Code, Direction, InputError, Space, numerics, suggest
from hedgerow_problems import dtlz, engineering, single, synthetic, wfg, zdt
from hedgerow_problems.formula import FRONT_SIZE, PYMOO, Formula, MultiObjective, per_objective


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


class Described(NamedTuple):
    """A library's problem in our terms."""

    bounds: Array  # 2 × d
    n_objectives: int
    constrained: bool
    whole: list[int]  # the variables to round
    reference: Any = None
    direction: Direction = "minimize"


@cache
def _built(adapter: type["Adapter"], source: Any, arguments: str) -> Any:
    maker = adapter.find(source) if isinstance(source, str) else source
    try:
        return maker(**json.loads(arguments))
    except InputError:
        raise
    except Exception as error:
        sizes = " and ".join(adapter.size_arguments)
        hint = f" (n_variables and n_objectives set {sizes})" if isinstance(error, TypeError) else ""
        raise InputError(f"cannot build {getattr(source, '__name__', source)}: {error}{hint}") from error


class Adapter(MultiObjective):
    library: ClassVar[str]
    size_arguments: ClassVar[tuple[str, str]]  # what the library calls `n_variables` and `n_objectives`

    source: Source = Field(alias="name", description="The problem's name in the library, or a class as `file.py:Name`")
    n_variables: int | None = Field(None, ge=1, le=1000, description="For a problem that scales")
    n_objectives: int | None = Field(None, ge=1, le=20, description="For a problem that scales")
    options: dict[str, JsonValue] = Field({}, description="Further arguments of the problem's constructor")
    ignore_constraints: bool = Field(False, description="Accept a constrained problem, and optimise over its whole box")
    cheap: bool = Field(True, description="Evaluate a batch in the run's own process, instead of a task per point")

    @classmethod
    def find(cls, name: str) -> Callable[..., Any]:
        """The constructor of the library's problem of that name."""
        raise NotImplementedError

    def describe(self, problem: Any) -> Described:
        raise NotImplementedError

    def call(self, problem: Any, point: Array) -> Any:
        """1 × d → the M objectives."""
        raise NotImplementedError

    def own_front(self, problem: Any) -> Any:
        """What the library offers as the best front. It may raise."""
        raise NotImplementedError

    def own_hypervolume(self, problem: Any) -> float | None:
        raise NotImplementedError

    def _problem(self) -> Any:
        sizes = {key: size for key, size in zip(self.size_arguments, (self.n_variables, self.n_objectives)) if size}
        return _built(type(self), self.source, json.dumps(self.options | sizes))

    def _library_class(self) -> str:
        """The name of the problem's class, if that is the library's own."""
        kind = type(self._problem())
        return kind.__name__ if kind.__module__.startswith(f"{self.library}.") else ""

    def _twin(self, described: Described, reference: Any = None) -> Formula | None:
        if (kind := _TWINS.get(self._library_class())) is None:
            return None
        given = {
            "n_variables": described.bounds.shape[1],
            "n_objectives": described.n_objectives,
            "reference": reference,
        }
        twin = kind(**{key: value for key, value in given.items() if key in kind.model_fields})
        return twin if np.array_equal(twin.space().bounds, described.bounds) else None

    def space(self) -> Space:
        described = self.describe(self._problem())
        if described.constrained and not self.ignore_constraints:
            raise InputError("the problem has constraints, which no strategy handles; set `ignore_constraints: true`")
        d, m = described.bounds.shape[1], described.n_objectives
        if self.n_variables not in (None, d) or self.n_objectives not in (None, m):
            raise InputError(f"the problem does not take that size: it has {d} variables and {m} objectives")
        reference = self.reference or described.reference
        if reference is None and (twin := self._twin(described)):
            reference = twin.space().reference
        low, high = described.bounds
        box = Space.box(low, high, m, None if reference is None else per_objective(reference, m))
        return Space(**dict(box) | {"objectives": dict.fromkeys(box.objectives, described.direction)})

    def is_cheap(self) -> bool:
        return self.cheap

    def formula(self, x: Array) -> Array:
        """Point by point, as both libraries round some rows differently in a batch."""
        problem = self._problem()
        described = self.describe(problem)
        x[:, described.whole] = x[:, described.whole].round()
        values = [self.call(problem, point[None]) for point in x]
        return np.array(values, dtype=float).reshape(len(x), described.n_objectives)

    def best_front(self) -> Array | None:
        problem, space = self._problem(), self.space()
        described = self.describe(problem)
        if twin := self._twin(described, space.reference):
            return twin.best_front()
        if described.constrained:  # the library's front is that of another problem
            return None
        try:
            front, again = (np.asarray(self.own_front(problem), float).reshape(-1, len(space.signs)) for _ in range(2))
        except Exception:  # the libraries have no one way to say that they lack a front
            return None
        if not np.array_equal(front, again):  # drawn without a seed, or NaN
            return None
        return front[numerics.nondominated(front * space.signs)]

    def best_hypervolume(self) -> float | None:
        described = self.describe(self._problem())
        if twin := self._twin(described, self.space().reference):
            return twin.best_hypervolume()
        return None if described.constrained else self.own_hypervolume(self._problem())


class Pymoo(Adapter):
    """A problem of `pymoo.problems.get_problem`, or a `pymoo.core.problem.Problem` class. No front is downloaded."""

    requires = PYMOO
    library = "pymoo"
    size_arguments = "n_var", "n_obj"

    @classmethod
    def find(cls, name: str) -> Callable[..., Any]:
        from pymoo.problems import get_problem

        def build(**arguments: Any) -> Any:
            try:
                return get_problem(name, **arguments)
            except Exception as error:
                if str(error) != "Problem not found.":
                    raise
                # The table of names is local to that function.
                names = re.findall(r'"(\S+)": \w+,', inspect.getsource(get_problem))
                raise InputError(f"pymoo has no problem '{name}'; {suggest(name, names)}") from None

        return build

    def _wfg_number(self) -> int | None:
        match = re.fullmatch(r"WFG(\d)", self._library_class())
        return int(match[1]) if match else None

    def describe(self, problem: Any) -> Described:
        from pymoo.core.problem import Problem

        if not isinstance(problem, Problem):
            raise InputError(f"{type(problem).__name__} is not a pymoo Problem")
        if hasattr(problem, "vars") or not problem.has_bounds():
            raise InputError("the problem needs numeric variables between the bounds xl and xu")
        reference = None
        if self._wfg_number():
            reference = wfg.extents(problem.n_obj) + 1
            if problem.l < 1:
                raise InputError(f"WFG needs more variables than its {problem.k} position variables")
        whole = list(range(problem.n_var)) if problem.vtype in (int, bool) else []
        return Described(np.array(problem.bounds()), problem.n_obj, problem.has_constraints(), whole, reference)

    def call(self, problem: Any, point: Array) -> Any:
        return problem.evaluate(point, return_values_of=["F"])

    def own_front(self, problem: Any) -> Any:
        from unittest import mock

        if number := self._wfg_number():
            return wfg.best_front(number, problem.n_obj)
        size = [FRONT_SIZE] if self._library_class() == "ZDT3" else []
        with mock.patch("pymoo.util.remote.Remote.load", side_effect=LookupError("fronts are never downloaded")):
            return problem.pareto_front(*size, use_cache=False)

    def own_hypervolume(self, problem: Any) -> float | None:
        number = self._wfg_number()
        return wfg.best_hypervolume(number, np.array(self.space().reference)) if number else None


class Botorch(Adapter):
    """A class of `botorch.test_functions`, or a `BaseTestProblem` class, in its own direction. It loads torch."""

    library = "botorch"
    size_arguments = "dim", "num_objectives"
    requires = tuple(
        f"botorch.test_functions.{module}"
        for module in (
            "synthetic",
            "multi_objective",
            "multi_fidelity",
            "multi_objective_multi_fidelity",
            "sensitivity_analysis",
        )
    )

    @classmethod
    def find(cls, name: str) -> Callable[..., Any]:
        members = (member for module in cls.requires for member in vars(importlib.import_module(module)).values())
        classes = {
            kind.__name__: kind for kind in members if hasattr(kind, "evaluate_true") and not inspect.isabstract(kind)
        }
        by_letters = {key.lower(): kind for key, kind in classes.items()}
        if (letters := re.sub(r"[-_ ]", "", name.lower())) not in by_letters:
            raise InputError(f"BoTorch has no test problem '{name}'; {suggest(letters, by_letters)}")
        return by_letters[letters]

    def describe(self, problem: Any) -> Described:
        from botorch.test_functions.base import BaseTestProblem, ConstrainedBaseTestProblem

        if not isinstance(problem, BaseTestProblem):
            raise InputError(f"{type(problem).__name__} is not a BoTorch BaseTestProblem")
        if self._library_class() == "DTLZ4":
            raise InputError("BoTorch's DTLZ4 ignores its exponent and equals DTLZ2; use the problem `dtlz4`")
        if problem.noise_std is not None:
            raise InputError("runs are scored on noise-free values; set the study's `noise` in place of `noise_std`")
        if problem.negate:
            raise InputError("every problem is optimised in its own direction; drop `negate`")
        if problem.categorical_inds:
            raise InputError("the problem has categorical variables, which no strategy handles")
        return Described(
            problem.bounds.numpy(),
            getattr(problem, "num_objectives", 1),
            isinstance(problem, ConstrainedBaseTestProblem),
            problem.discrete_inds,
            problem.ref_point.tolist() if hasattr(problem, "ref_point") else None,
            "minimize" if problem._is_minimization_by_default else "maximize",  # the public form takes one objective
        )

    def call(self, problem: Any, point: Array) -> Any:
        import torch

        with torch.no_grad():
            return problem.evaluate_true(torch.from_numpy(point)).numpy()

    def own_front(self, problem: Any) -> Any:
        return problem.gen_pareto_front(FRONT_SIZE) if hasattr(problem, "ref_point") else problem.optimal_value

    def own_hypervolume(self, problem: Any) -> float | None:
        return getattr(problem, "_max_hv", None) if self.reference is None else None
