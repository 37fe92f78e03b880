"""Optuna's samplers as strategies. Every round builds a study in memory from the observations and the state."""

import hashlib
import importlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from hedgerow import Array, Code, Context, Domain, Proposal, Setting, Strategy
from hedgerow_strategies.adapters import optuna_internals
from hedgerow_strategies.adapters.translation import Told, legal_batch, listed_levels

_SHORT_NAMES = {
    "gp": "GPSampler",
    "tpe": "TPESampler",
    "nsga2": "NSGAIISampler",
    "nsga3": "NSGAIIISampler",
    "qmc": "QMCSampler",
    "random": "RandomSampler",
}


def _short_name(name: Any) -> Any:
    for short, full in _SHORT_NAMES.items():
        if isinstance(name, str) and name.lower() in (short, full.lower()):
            return short
    if isinstance(name, str) and ":" not in name:
        raise ValueError(f"unknown sampler '{name}'; choose from {', '.join(_SHORT_NAMES)}, or write module:Class")
    return name


class Optuna(Strategy):
    """Any Optuna sampler. The earlier points of a batch are running trials to it."""

    version = 2
    supports = frozenset({"constraints"})
    requires = ("optuna",)
    extra = "optuna"

    sampler: Annotated[Literal["gp", "tpe", "nsga2", "nsga3", "qmc", "random"] | Code, BeforeValidator(_short_name)] = (
        Field("tpe", description="A short name, or a class or function that takes `seed`, as module:Name")
    )
    options: dict[str, Any] = Field({}, description="Further arguments of the sampler")

    @model_validator(mode="after")
    def _check_seed(self) -> Self:
        if "seed" in self.options:
            raise ValueError("each run seeds the sampler; remove the option 'seed'")
        return self

    def prepare(self) -> None:
        super().prepare()
        if isinstance(self._seeded(0), _samplers().GPSampler):
            optuna_internals.load_gp()

    def decline(self, setting: Setting) -> str | None:
        try:
            sampler = self._seeded(0)
        except Exception as error:
            return f"the sampler cannot be built: {type(error).__name__}: {error}"
        if isinstance(sampler, _samplers().CmaEsSampler):
            return "CmaEsSampler keeps its state as a pickle; use the strategy pymoo with its CMAES"
        if isinstance(sampler, _samplers().GPSampler) and setting.n_objectives > 4:
            return "GPSampler's exact expected hypervolume would take more than 2 GB beyond four objectives"
        return None

    def propose(self, context: Context) -> Proposal:
        """Samplers keep notes on the study and on its trials, such as their generation. The state carries those."""
        import optuna

        sampler = self._seeded(int(context.rng.integers(2**31)))
        if isinstance(sampler, _samplers().QMCSampler | _samplers().GridSampler):  # one sequence for the whole run
            sampler = self._seeded(int(context.run_rng().integers(2**31)))
        state = context.state or _first_state(sampler, context.x)
        storage = optuna.storages.InMemoryStorage()
        parameters = _Parameters(context.domain)
        with _quiet():
            study = optuna.create_study(
                directions=["minimize"] * context.n_objectives, sampler=sampler, storage=storage, study_name="run"
            )
        study_id = storage.get_study_id_from_name("run")
        for key, note in state["study"].items():
            storage.set_study_system_attr(study_id, key, note)
        study.add_trials(_trials(context, parameters, dict(state["trials"])))
        if is_gp := isinstance(sampler, _samplers().GPSampler):
            optuna_internals.restore_warm_starts(sampler, state)
            optuna_internals.score_in_chunks(sampler)
        numbers = [study.ask(parameters.distributions).number for _ in range(context.q)]
        asked = study.get_trials(deepcopy=False)[numbers[0] :]
        points = legal_batch(np.array([parameters.point(trial.params) for trial in asked]), context)
        notes = [{k: v for k, v in trial.system_attrs.items() if "relative_params" not in k} for trial in asked]
        state = {
            "study": storage.get_study_system_attrs(study_id),
            "trials": state["trials"] + [[_key(point), note] for point, note in zip(points, notes) if note],
        }
        return Proposal(points, state=state | (optuna_internals.warm_starts(sampler) if is_gp else {}))

    def _seeded(self, seed: int) -> Any:
        build: Callable[..., Any] = (
            getattr(_samplers(), _SHORT_NAMES[self.sampler]) if isinstance(self.sampler, str) else self.sampler
        )
        return build(seed=seed, **self.options)


def _samplers() -> Any:
    return importlib.import_module("optuna.samplers")


@contextmanager
def _quiet() -> Iterator[None]:
    """Optuna announces every new study."""
    from optuna import logging

    level = logging.get_verbosity()
    logging.set_verbosity(max(level, logging.WARNING))
    try:
        yield
    finally:
        logging.set_verbosity(level)


def _key(point: Any) -> str:
    """Names a point, and survives its trip through the user's units."""
    return hashlib.sha256(np.round(np.multiply(point, 2**24)).astype("<i4").tobytes()).hexdigest()[:12]


def _first_state(sampler: Any, design: Array) -> dict[str, Any]:
    """A genetic sampler ignores trials of no generation, so the initial design joins its first."""
    genetic = isinstance(sampler, _samplers().BaseGASampler)
    trials = [[_key(point), {optuna_internals.generation_key(sampler): 0}] for point in design] if genetic else []
    return {"study": {}, "trials": trials}


class _Parameters:
    """Optuna's form of the variables: a share of the range, the number of a level, or that of a choice."""

    def __init__(self, domain: Domain) -> None:
        from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

        self._levels = listed_levels(domain)
        self.distributions: dict[str, Any] = {f"x{j + 1}": FloatDistribution(0, 1) for j in range(domain.n_variables)}
        for j, levels in self._levels.items():
            self.distributions[f"x{j + 1}"] = (
                CategoricalDistribution(range(len(levels)))
                if domain.categorical[j]
                else IntDistribution(0, len(levels) - 1)
            )

    def of(self, point: Array) -> dict[str, float]:
        numbers = point.clip(0, 1).tolist()
        for j, levels in self._levels.items():
            numbers[j] = int(np.abs(levels - point[j]).argmin())
        return dict(zip(self.distributions, numbers))

    def point(self, parameters: dict[str, Any]) -> list[float]:
        numbers = [parameters[name] for name in self.distributions]
        return [self._levels[j][number] if j in self._levels else number for j, number in enumerate(numbers)]


def _trials(context: Context, parameters: _Parameters, notes: dict[str, dict[str, Any]]) -> Iterator[Any]:
    """Observations come first, so that their numbers never change. Failed points get the worst values seen."""
    from optuna.trial import TrialState, create_trial

    def trial(point: Array, note: dict[str, Any] | None, **result: Any) -> Any:
        place = {"params": parameters.of(point), "distributions": parameters.distributions}
        return create_trial(**place, system_attrs=dict(note or {}), **result)

    def result(values: Array, violations: Array) -> dict[str, Any]:
        return {"values": values.tolist(), "constraints": {str(k): each for k, each in enumerate(violations.tolist())}}

    told = Told.of(context)
    for point, values, violations in zip(told.x, told.y, told.violations):
        yield trial(point, notes.get(_key(point)), **result(values, violations))
    for point in context.failed if len(told.x) else []:
        yield trial(point, None, **result(told.y.max(axis=0), told.violations.max(axis=0)))
    for point in context.pending:
        yield trial(point, notes.get(_key(point)), state=TrialState.RUNNING)
