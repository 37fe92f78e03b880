"""Optuna's samplers as strategies. Every round builds a study in memory from the observations and the state."""

import hashlib
import importlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from hedgerow import Array, Code, Context, Proposal, Setting, Strategy, output_scale

_SHORT_NAMES = {
    "gp": "GPSampler",
    "tpe": "TPESampler",
    "nsga2": "NSGAIISampler",
    "nsga3": "NSGAIIISampler",
    "qmc": "QMCSampler",
    "random": "RandomSampler",
}
_GP_PARAMETERS = ("inverse_squared_lengthscales", "kernel_scale", "noise_var")
_GP_CHUNK = 32  # points scored at once; each takes 2 kB per objective and box of the front's decomposition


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
            for module in ("acqf", "gp", "optim_mixed"):
                importlib.import_module(f"optuna._gp.{module}")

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
        space = {f"x{j}": optuna.distributions.FloatDistribution(0, 1) for j in range(1, context.n_variables + 1)}
        with _quiet():
            study = optuna.create_study(
                directions=["minimize"] * context.n_objectives, sampler=sampler, storage=storage, study_name="run"
            )
        study_id = storage.get_study_id_from_name("run")
        for key, note in state["study"].items():
            storage.set_study_system_attr(study_id, key, note)
        study.add_trials(_trials(context, space, state["trials"]))
        if is_gp := isinstance(sampler, _samplers().GPSampler):
            _adapt_gp(sampler, state["kernels"])
        numbers = [study.ask(space).number for _ in range(context.q)]
        asked = study.get_trials(deepcopy=False)[numbers[0] :]
        points = [[trial.params[name] for name in space] for trial in asked]
        notes = [{k: v for k, v in trial.system_attrs.items() if "relative_params" not in k} for trial in asked]
        fitted = (is_gp and sampler._gprs_cache_list) or []
        return Proposal(
            np.array(points),
            state={
                "study": storage.get_study_system_attrs(study_id),
                "trials": state["trials"] + [[_key(point), note] for point, note in zip(points, notes) if note],
                "kernels": [[getattr(gp, name).tolist() for name in _GP_PARAMETERS] for gp in fitted],
            },
        )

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
    trials = [[_key(point), {sampler._get_generation_key(): 0}] for point in design] if genetic else []
    return {"study": {}, "trials": trials, "kernels": []}


def _trials(context: Context, space: dict[str, Any], notes: list[tuple[str, dict[str, Any]]]) -> Iterator[Any]:
    """Observations come first, so that their numbers never change. Failed points get the worst values seen."""
    from optuna.trial import TrialState, create_trial

    by_key = dict(notes)
    standard = (context.y - context.y.mean(axis=0)) / output_scale(context.y)  # TPE's reference point is a multiple
    worst = standard.max(axis=0).tolist()
    rows = [(x, y.tolist(), by_key.get(_key(x))) for x, y in zip(context.x, standard)]
    rows += [(x, worst, None) for x in context.failed] + [(x, None, by_key.get(_key(x))) for x in context.pending]
    for point, values, note in rows:
        yield create_trial(
            state=TrialState.RUNNING if values is None else TrialState.COMPLETE,
            params=dict(zip(space, point.tolist())),
            distributions=space,
            values=values,
            system_attrs=note,
        )


def _adapt_gp(sampler: Any, kernels: list[list[Any]]) -> None:
    """Give GPSampler the warm start that it would have kept in memory, and let it score its samples in chunks."""
    import torch

    sampler._gprs_cache_list = [
        SimpleNamespace(**{name: torch.tensor(value, dtype=torch.float64) for name, value in zip(_GP_PARAMETERS, gp)})
        for gp in kernels
    ] or None
    optimize = sampler._optimize_acqf

    def in_chunks(acquisition: Any, starts: Any) -> Any:
        score = acquisition.eval_acqf_no_grad
        acquisition.eval_acqf_no_grad = lambda x: (
            score(x)
            if x.ndim == 1
            else np.concatenate([score(x[i : i + _GP_CHUNK]) for i in range(0, len(x), _GP_CHUNK)])
        )
        return optimize(acquisition, starts)

    sampler._optimize_acqf = in_chunks
