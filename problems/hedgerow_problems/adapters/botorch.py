"""BoTorch's problems."""

import importlib
import inspect
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from hedgerow import Array, InputError, suggest
from hedgerow_problems import constrained
from hedgerow_problems.adapters.base import CONSTRAINED_TWINS, Adapter, Described, between, is_a
from hedgerow_problems.formula import FRONT_SIZE, numbered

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
    twins = CONSTRAINED_TWINS | {"C2DTLZ2": constrained.C2Dtlz2}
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
        if is_a(problem, "botorch", "WeldedBeam") and not self.ignore_constraints:
            raise InputError("BoTorch's WeldedBeam has its constraints' signs inverted; use `constrained-welded-beam`")
        if is_a(problem, "botorch", "SRN") and not self.ignore_constraints:
            raise InputError("BoTorch's SRN has other constraints than the published problem; use `srn`")
        placeholder = is_a(problem, "botorch", "BNH", "SRN") and not problem.ref_point.any()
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
            else between(low, high, j in problem.discrete_inds)
            for j, (low, high) in enumerate(problem.bounds.T.tolist())
        ]
        for name, fidelities in _FULL_FIDELITY.items():
            if is_a(problem, "botorch", name):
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
        doubtful = self.space().constraints or is_a(problem, "botorch", *_FULL_FIDELITY)
        return None if self.reference or doubtful else getattr(problem, "_max_hv", None)
