"""Any test problem of pymoo or BoTorch, or a class written for either."""

import importlib
import inspect
import json
import re
import uuid
from collections.abc import Callable
from functools import lru_cache
from typing import Annotated, Any, ClassVar, NamedTuple, Self

import numpy as np
from pydantic import Discriminator, Field, JsonValue, Tag

from hedgerow import Array, Code, Direction, InputError, Space, numerics, suggest
from hedgerow_problems import constrained, cre, dtlz, engineering, single, synthetic, wfg, zdt
from hedgerow_problems.formula import (
    FRONT_SIZE,
    PYMOO,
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
_CONSTRAINED_TWINS: dict[str, type[Formula]] = {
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


def _between(low: float, high: float, whole: bool) -> Any:
    return whole_numbers(low, high) if whole else {"values": [low]} if low == high else (low, high)


class Adapter(MultiObjective):
    version = 2
    twins: ClassVar[dict[str, type[Formula]]] = _CONSTRAINED_TWINS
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


def _is_a(problem: Any, library: str, *names: str) -> bool:
    """Whether the problem is of one of these classes of the library, or of a subclass."""
    return any(kind.__name__ in names and kind.__module__.startswith(f"{library}.") for kind in type(problem).__mro__)


def _pymoo_type(problem: Any) -> type:
    """The type of all its variables. ZDT5's are bits, although it says otherwise."""
    kind = "i" if _is_a(problem, "pymoo", "ZDT5") else np.dtype(problem.vtype).kind
    return {"b": bool, "i": int, "u": int}.get(kind, float)


def _pymoo_variable(name: str, variable: Any) -> Any:
    """One of a mixed problem's `vars`."""
    if variable.vtype is bool:
        return whole_numbers(0, 1)
    if hasattr(variable, "options"):
        return {"choices": [str(option) for option in variable.options]}
    if None in variable.bounds:
        raise InputError(f"the variable '{name}' needs both its bounds")
    low, high = variable.bounds
    return _between(low, high, variable.vtype is int)


def _pymoo_value(variable: Any, number: float) -> Any:
    return variable.options[int(number)] if hasattr(variable, "options") else variable.vtype(number)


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
        if _is_a(problem, "pymoo", "TravelingSalesman", "FlowshopScheduling"):
            raise InputError("the problem's variables are a permutation, which no strategy handles")
        if problem.n_eq_constr and not self.ignore_constraints:
            raise InputError(
                "the problem has equality constraints, which cannot be modelled; set `ignore_constraints: true`"
            )
        reference = None
        if self._wfg_number():
            reference = wfg.extents(problem.n_obj) + 1
            if problem.l < 1:
                raise InputError(f"WFG needs more variables than its {problem.k} position variables")
        return Described(self._variables(problem), problem.n_obj, problem.n_constr, reference)

    def _variables(self, problem: Any) -> dict[str, Any]:
        if hasattr(problem, "vars"):
            return {name: _pymoo_variable(name, variable) for name, variable in problem.vars.items()}
        if not problem.has_bounds():
            raise InputError("the problem needs numeric variables between the bounds xl and xu")
        whole = _pymoo_type(problem) is not float
        return numbered("x", (_between(low, high, whole) for low, high in np.transpose(problem.bounds()).tolist()))

    def call(self, problem: Any, point: Array, constrained: bool) -> tuple[Any, ...]:
        if hasattr(problem, "vars"):
            x: Any = [
                {name: _pymoo_value(kind, number) for (name, kind), number in zip(problem.vars.items(), point[0])}
            ]
        else:
            x = point.astype(_pymoo_type(problem))
        wanted = ["F", "G"] if constrained else ["F"]
        results = problem.evaluate(x, return_values_of=wanted, return_as_dictionary=True)
        return tuple(results[key] for key in wanted)

    def own_front(self, problem: Any) -> Any:
        from unittest import mock

        if number := self._wfg_number():
            return wfg.best_front(number, problem.n_obj)
        size = {"ZDT3": [FRONT_SIZE], "ZDT5": [31]}.get(self._library_class(), [])  # ZDT5's front is 31 points
        with mock.patch("pymoo.util.remote.Remote.load", side_effect=LookupError("fronts are never downloaded")):
            return problem.pareto_front(*size, use_cache=False)

    def own_hypervolume(self, problem: Any) -> float | None:
        number = self._wfg_number()
        return wfg.best_hypervolume(number, np.array(self.space().reference)) if number else None


# BoTorch's multi-fidelity problems, with the values that their last variables have at full fidelity.
_FULL_FIDELITY = {
    "AugmentedBranin": [1],
    "AugmentedHartmann": [1],
    "AugmentedRosenbrock": [1, 1],
    "BoreholeMultiFidelity": [0],
    "WingWeightMultiFidelity": [0],
    "MOMFBraninCurrin": [1],
    "MOMFPark": [1],
}


class Botorch(Adapter):
    """A class of `botorch.test_functions`, or a `BaseTestProblem` class, in its own direction. It loads torch."""

    library = "botorch"
    twins = _CONSTRAINED_TWINS | {"C2DTLZ2": constrained.C2Dtlz2}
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
        if problem.noise_std is not None or getattr(problem, "constraint_noise_std", None) is not None:
            raise InputError("runs are scored on noise-free values; set the study's `noise` in place of `noise_std`")
        if problem.negate:
            raise InputError("every problem is optimised in its own direction; drop `negate`")
        if _is_a(problem, "botorch", "WeldedBeam") and not self.ignore_constraints:
            raise InputError("BoTorch's WeldedBeam has its constraints' signs inverted; use `constrained-welded-beam`")
        if _is_a(problem, "botorch", "SRN") and not self.ignore_constraints:
            raise InputError("BoTorch's SRN has other constraints than the published problem; use `srn`")
        placeholder = _is_a(problem, "botorch", "BNH", "SRN") and not problem.ref_point.any()
        return Described(
            self._variables(problem),
            getattr(problem, "num_objectives", 1),
            problem.num_constraints if isinstance(problem, ConstrainedBaseTestProblem) else 0,
            problem.ref_point.tolist() if hasattr(problem, "ref_point") and not placeholder else None,
            "minimize" if problem._is_minimization_by_default else "maximize",  # the public form takes one objective
        )

    def _variables(self, problem: Any) -> dict[str, Any]:
        """A fidelity is pinned at its best, as the stated optimum holds only there."""
        variables = [
            {"choices": list(range(int(low), int(high) + 1))}
            if j in problem.categorical_inds
            else _between(low, high, j in problem.discrete_inds)
            for j, (low, high) in enumerate(problem.bounds.T.tolist())
        ]
        for name, fidelities in _FULL_FIDELITY.items():
            if _is_a(problem, "botorch", name):
                variables[-len(fidelities) :] = [{"values": [fidelity]} for fidelity in fidelities]
        return numbered("x", variables)

    def call(self, problem: Any, point: Array, constrained: bool) -> tuple[Any, ...]:
        import torch

        x = torch.tensor(point)
        x[:, problem.categorical_inds] += problem.bounds[0, problem.categorical_inds]  # from positions to values
        with torch.no_grad():
            values = problem.evaluate_true(x).numpy()
            return (values, -problem.evaluate_slack_true(x).numpy()) if constrained else (values,)

    def own_front(self, problem: Any) -> Any:
        if not hasattr(problem, "ref_point"):
            return problem.optimal_value
        return np.nan if self.space().constraints else problem.gen_pareto_front(FRONT_SIZE)  # which knows no constraint

    def own_hypervolume(self, problem: Any) -> float | None:
        """Its figures for constrained and multi-fidelity problems can be beaten."""
        doubtful = self.space().constraints or _is_a(problem, "botorch", *_FULL_FIDELITY)
        return None if self.reference or doubtful else getattr(problem, "_max_hv", None)
