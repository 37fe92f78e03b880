"""Keeps a computation independent of the process that it happens to run in, and the process independent of it.

Within these guards, users' code behaves as it does in plain Python.
"""

import importlib.abc
import importlib.machinery
import os
import random
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import numpy as np
from numpy.random import mtrand
from threadpoolctl import ThreadpoolController

Result = TypeVar("Result")
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")

_spare_twisters: list[np.random.MT19937] = []  # swapping one in is a hundred times as quick as saving a state


@contextmanager
def threads(count: int) -> Iterator[None]:
    """Give BLAS, OpenMP and torch this many threads, here and in the programs that are started from here."""
    with ExitStack() as restore:

        def limit_torch(torch: Any) -> None:
            if (before := torch.get_num_threads()) != count:
                torch.set_num_threads(count)
                restore.callback(torch.set_num_threads, before)

        restore.enter_context(_thread_pools(len(sys.modules)).limit(limits=count))
        restore.enter_context(_with_torch(limit_torch))
        for name in THREAD_VARIABLES:
            restore.callback(_set_variable, name, os.environ.get(name))
            os.environ[name] = str(count)
        yield


def one_thread() -> Any:
    """Runs are timed on one thread, which also keeps their sums in one order."""
    return threads(1)


def seeded(rng: np.random.Generator, compute: Callable[[], Result]) -> Result:
    """Compute with the global generators of Python, NumPy and torch seeded from `rng`.

    They, and the working folder, are put back afterwards. NumPy's stays a Mersenne Twister, so that code which seeds it
    again gets the numbers that it gets anywhere else.
    """
    seed = int(rng.integers(2**32))
    with ExitStack() as restore:

        def seed_torch(torch: Any) -> None:
            restore.callback(torch.default_generator.set_state, torch.default_generator.get_state())
            torch.default_generator.manual_seed(seed)

        restore.callback(os.chdir, Path.cwd())
        restore.callback(random.setstate, random.getstate())
        random.seed(seed)
        twister = _spare_twisters.pop() if _spare_twisters else np.random.MT19937()
        restore.callback(_spare_twisters.append, twister)
        restore.callback(mtrand.set_bit_generator, mtrand.get_bit_generator())
        mtrand.set_bit_generator(twister)
        mtrand.seed(seed)
        restore.enter_context(_with_torch(seed_torch))
        return compute()


def plain_signals() -> None:
    """Let SIGTERM end this process, as it ends a plain one.

    Under a handler that raises instead, a worker on a node that shuts down would take that for its function's failure,
    and the children of a `multiprocessing.Pool` would outlive it.
    """
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _after_fork() -> None:
    if signal.getsignal(signal.SIGTERM) is signal.default_int_handler:  # a study's own, which stands for Ctrl-C
        plain_signals()


if os.name == "posix":
    os.register_at_fork(after_in_child=_after_fork)


@lru_cache(maxsize=1)
def _thread_pools(modules_loaded: int) -> Any:
    """Finding them takes milliseconds, so it is repeated only after an import."""
    return ThreadpoolController()


def _set_variable(name: str, value: str | None) -> None:
    if value is None:
        os.environ.pop(name, None)
    else:
        os.environ[name] = value


@contextmanager
def _with_torch(configure: Callable[[Any], None]) -> Iterator[None]:
    """Configure torch now or, since it takes seconds to import, only if the code within imports it."""
    if "torch" in sys.modules:
        configure(sys.modules["torch"])
    _torch_watcher.waiting.append(configure)
    try:
        yield
    finally:
        _torch_watcher.waiting.remove(configure)


class _TorchWatcher(importlib.abc.MetaPathFinder):
    """Calls whoever is waiting, from the outermost guard inwards, as soon as torch has been imported."""

    def __init__(self) -> None:
        self.waiting: list[Callable[[Any], None]] = []

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name != "torch" or not self.waiting or not (spec := importlib.machinery.PathFinder.find_spec(name)):
            return None
        loader: Any = spec.loader
        load = loader.exec_module

        def load_and_configure(torch: ModuleType) -> None:
            load(torch)
            for configure in self.waiting:
                configure(torch)

        loader.exec_module = load_and_configure
        return spec


_torch_watcher = _TorchWatcher()
sys.meta_path.insert(0, _torch_watcher)
