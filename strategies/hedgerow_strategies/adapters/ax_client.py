"""Ax's default method as a strategy. Every round builds a client from the observations, so it needs no state."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from hedgerow import Array, BotorchStrategy, Context, Domain, Strategy
from hedgerow_strategies.adapters.translation import Told, legal_batch, listed_levels


class Ax(Strategy):
    """What Ax's Client does by default after its initial design (Olson et al., 2025)."""

    supports = frozenset({"constraints"})
    requires = ("ax.api.client", *BotorchStrategy.requires)  # the latter keeps BoTorch from compiling under a lock
    extra = "ax"

    def prepare(self) -> None:
        with _quiet():
            super().prepare()

    def propose(self, context: Context) -> Array:
        """Ax's random numbers come from the global generators, which each round seeds."""
        from ax.api.client import Client

        told, parameters = Told.of(context), _Parameters(context.domain)
        if not len(told.x):
            return context.fill(told.x)
        objectives = [f"f{m}" for m in range(context.n_objectives)]
        violations = [f"g{k}" for k in range(told.violations.shape[1])]
        limits = [f"{name} <= 0" for name in violations]
        if told.reference is not None and len(objectives) > 1:  # Ax takes limits on objectives as its reference point
            limits += [f"{name} <= {value:.12f}" for name, value in zip(objectives, told.reference)]
        with _quiet():
            client = Client()
            client.configure_experiment(parameters.configs(), parameters.inequalities())
            client.configure_optimization(", ".join(f"-{name}" for name in objectives), limits)
            client.configure_generation_strategy(initialization_budget=0)  # the study has made the initial design
            for point, values in zip(told.x, np.hstack([told.y, told.violations]).tolist()):
                client.complete_trial(
                    client.attach_trial(parameters.of(point)), dict(zip(objectives + violations, values))
                )
            for point in context.domain.project(context.failed):
                client.mark_trial_abandoned(client.attach_trial(parameters.of(point)))
            for point in context.domain.project(context.pending):
                client.attach_trial(parameters.of(point))
            asked = [parameters.point(each) for each in client.get_next_trials(context.q).values()]
        return context.fill(legal_batch(np.reshape(asked, (-1, context.n_variables)), context))


class _Parameters:
    """Ax's form of the variables. Each holds its unit coordinate; a choice holds it as a name."""

    def __init__(self, domain: Domain) -> None:
        self._domain, self._names = domain, [f"x{j}" for j in range(domain.n_variables)]
        self._levels = listed_levels(domain)

    def configs(self) -> list[Any]:
        from ax.api.configs import ChoiceParameterConfig, RangeParameterConfig

        configs = [RangeParameterConfig(name, (0.0, 1.0), "float") for name in self._names]
        for j, levels in self._levels.items():
            values, ordered = [self._typed(j, level) for level in levels], not self._domain.categorical[j]
            configs[j] = ChoiceParameterConfig(self._names[j], values, "float" if ordered else "str", ordered)
        return configs

    def inequalities(self) -> list[str]:
        """Those known constraints that Ax's client can take: no equality, and none on a log scale."""
        if (linear := getattr(self._domain, "linear", None)) is None:
            return []
        low, high = self._domain.bounds
        log = np.array([getattr(variable, "log", False) for variable in self._domain.variables])
        texts = []
        for row, room, equality in zip(linear.matrix * (high - low), -linear.excess(low), linear.is_equality):
            if row.any() and not equality and not row[log].any():
                scale = np.abs(row).max()
                terms = (f"{row[j] / scale:+.15f} * {self._names[j]}" for j in np.flatnonzero(row))
                texts.append(f"{' '.join(terms)} <= {room / scale:.15f}")
        return texts

    def of(self, point: Array) -> dict[str, Any]:
        values = point.clip(0, 1).tolist()
        for j, levels in self._levels.items():
            values[j] = self._typed(j, levels[np.abs(levels - point[j]).argmin()])
        return dict(zip(self._names, values))

    def point(self, parameters: dict[str, Any]) -> list[float]:
        return [float(parameters[name]) for name in self._names]

    def _typed(self, column: int, level: float) -> Any:
        return str(float(level)) if self._domain.categorical[column] else float(level)


@contextmanager
def _quiet() -> Iterator[None]:
    """Ax announces its every step. BoTorch retries on some warnings, so the caller's filters must not decide."""
    disabled = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(record=True, action="always"):
            yield
    finally:
        logging.disable(disabled)
