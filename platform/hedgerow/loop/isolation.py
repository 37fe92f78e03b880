"""Keeps a computation on one thread and independent of the process that it happens to run in."""

import random
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
from numpy.random import mtrand
from threadpoolctl import ThreadpoolController

Result = TypeVar("Result")


@lru_cache(maxsize=1)
def _thread_pools(modules_loaded: int) -> Any:
    """Finding them takes milliseconds, so it is repeated only after an import."""
    return ThreadpoolController()


@contextmanager
def one_thread() -> Iterator[None]:
    """Limit BLAS and OpenMP, and with it torch."""
    with ExitStack() as restore:
        restore.enter_context(_thread_pools(len(sys.modules)).limit(limits=1))
        if (torch := sys.modules.get("torch")) and (threads := torch.get_num_threads()) > 1:
            torch.set_num_threads(1)
            restore.callback(torch.set_num_threads, threads)
        yield


def seeded(rng: np.random.Generator, compute: Callable[[], Result]) -> Result:
    """Compute with the global generators of Python, NumPy and torch seeded from `rng`, and put them back after."""
    seed = int(rng.integers(2**32))
    torch = sys.modules.get("torch")
    with ExitStack() as restore:
        restore.callback(random.setstate, random.getstate())
        random.seed(seed)
        restore.callback(mtrand.set_bit_generator, mtrand.get_bit_generator())
        mtrand.set_bit_generator(rng.bit_generator)
        if torch:
            restore.callback(torch.default_generator.set_state, torch.default_generator.get_state())
            torch.default_generator.manual_seed(seed)
        return compute()
