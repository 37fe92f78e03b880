"""All that we use of Optuna's private names. They are why its version is capped."""

import importlib
from types import SimpleNamespace
from typing import Any

import numpy as np

# Where GPSampler keeps its fitted processes, by their key in our state.
_CACHES = {"kernels": "_gprs_cache_list", "constraint_kernels": "_constraints_gprs_cache_list"}
_GP_PARAMETERS = ("inverse_squared_lengthscales", "kernel_scale", "noise_var")
_GP_CHUNK = 32  # points scored at once; each takes 2 kB per objective and box of the front's decomposition


def load_gp() -> None:
    """GPSampler imports these on first use."""
    for module in ("acqf", "gp", "optim_mixed"):
        importlib.import_module(f"optuna._gp.{module}")


def generation_key(sampler: Any) -> str:
    """The note in which a genetic sampler keeps a trial's generation."""
    return sampler._get_generation_key()


def warm_starts(sampler: Any) -> dict[str, Any]:
    """GPSampler's kernel parameters, as JSON data."""
    return {
        key: [[getattr(gp, name).tolist() for name in _GP_PARAMETERS] for gp in getattr(sampler, cache) or []]
        for key, cache in _CACHES.items()
    }


def restore_warm_starts(sampler: Any, state: dict[str, Any]) -> None:
    """Give GPSampler the kernel parameters that it would have kept in memory."""
    import torch

    def process(parameters: list[Any]) -> SimpleNamespace:
        tensors = (torch.tensor(value, dtype=torch.float64) for value in parameters)
        return SimpleNamespace(**dict(zip(_GP_PARAMETERS, tensors)))

    for key, cache in _CACHES.items():
        setattr(sampler, cache, [process(each) for each in state.get(key, [])] or None)


def score_in_chunks(sampler: Any) -> None:
    """Bound the memory that GPSampler takes for its starting samples."""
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
