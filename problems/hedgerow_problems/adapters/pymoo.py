"""pymoo's problems."""

import inspect
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from hedgerow import Array, InputError, suggest
from hedgerow_problems import wfg
from hedgerow_problems.adapters.base import Adapter, Described, between, is_a
from hedgerow_problems.formula import FRONT_SIZE, PYMOO, numbered, whole_numbers


def _common_type(problem: Any) -> type:
    """The type of all its variables. ZDT5's are bits, although it says otherwise."""
    kind = "i" if is_a(problem, "pymoo", "ZDT5") else np.dtype(problem.vtype).kind
    return {"b": bool, "i": int, "u": int}.get(kind, float)


def _variable(name: str, variable: Any) -> Any:
    """One of a mixed problem's `vars`."""
    if variable.vtype is bool:
        return whole_numbers(0, 1)
    if hasattr(variable, "options"):
        return {"choices": [str(option) for option in variable.options]}
    if None in variable.bounds:
        raise InputError(f"the variable '{name}' needs both its bounds")
    low, high = variable.bounds
    return between(low, high, variable.vtype is int)


def _value(variable: Any, number: float) -> Any:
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
        if is_a(problem, "pymoo", "TravelingSalesman", "FlowshopScheduling"):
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
            return {name: _variable(name, variable) for name, variable in problem.vars.items()}
        if not problem.has_bounds():
            raise InputError("the problem needs numeric variables between the bounds xl and xu")
        whole = _common_type(problem) is not float
        return numbered("x", (between(low, high, whole) for low, high in np.transpose(problem.bounds()).tolist()))

    def call(self, problem: Any, point: Array, constrained: bool) -> tuple[Any, ...]:
        if hasattr(problem, "vars"):
            x: Any = [{name: _value(kind, number) for (name, kind), number in zip(problem.vars.items(), point[0])}]
        else:
            x = point.astype(_common_type(problem))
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
