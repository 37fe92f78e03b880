"""The decorator for compiled kernels, and the cache that keeps their machine code.

numba's own cache watches only the file that defines a kernel, so it serves old code after an edit to a helper in
another file, and its index can mix up processors that share a disk. Here a file is named after all that went into it.
This module and `simd/lanes.py` hold the names of numba's that are not public.
"""

import dis
import hashlib
import os
import pickle
import sys
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.extending import _Intrinsic, is_jitted
from numba.misc.appdirs import user_cache_dir

_ANNOUNCED = "HEDGEROW_ANNOUNCED_COMPILING"
_TOOLS = sys.version, numba.__version__, llvmlite.__version__, np.__version__
_SETTINGS = "OPT", "BOUNDSCHECK", "LOOP_VECTORIZE", "SLP_VECTORIZE"  # those of numba's that change the machine code


def compiled(signature: str, **options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit` for one signature, compiled at import and kept for later processes.

    Helpers that only kernels call take a plain `numba.njit`, and are kept inside their callers.
    """

    def decorate(function: Callable[..., Any]) -> Any:
        kernel = numba.njit(**options)(function)
        if is_jitted(kernel):  # it is not under NUMBA_DISABLE_JIT
            kernel._cache = _Cache(kernel, signature)
            kernel.compile(signature)
            kernel.disable_compile()
        return kernel

    return decorate


class _Cache(NullCache):
    """One file, which never changes once it is written."""

    def __init__(self, kernel: Any, signature: str) -> None:
        function, processor = kernel.py_func, kernel.targetctx.codegen().magic_tuple()
        settings = [getattr(numba.config, name) for name in _SETTINGS]
        key = repr([_TOOLS, settings, processor, function.__module__, signature, _describe(kernel, ())])
        self._name = f"{function.__name__}-{hashlib.sha256(key.encode()).hexdigest()[:32]}.nbc"
        self._source = Path(function.__code__.co_filename)

    def load_overload(self, signature: str, context: Any) -> Any:
        context.refresh()
        for folder in _folders(self._source):
            with suppress(OSError, EOFError, pickle.UnpicklingError):
                return CompileResult._rebuild(context, *pickle.loads((folder / self._name).read_bytes()))
        _announce()
        return None

    def save_overload(self, signature: str, result: Any) -> None:
        if result.library.has_dynamic_globals:  # addresses that hold in this process alone
            return
        for folder in _folders(self._source):
            partial = folder / f".{uuid.uuid4().hex}"
            try:
                folder.mkdir(parents=True, exist_ok=True)
                partial.write_bytes(serialize.dumps(result._reduce()))
                partial.replace(folder / self._name)
                return
            except OSError:
                with suppress(OSError):
                    partial.unlink()


def _folders(source: Path) -> Iterator[Path]:
    """Where machine code is looked for. It is written to the first of these that allows it."""
    if numba.config.CACHE_DIR:
        yield Path(numba.config.CACHE_DIR)
    yield Path(user_cache_dir("hedgerow"))
    yield source.parent / "__pycache__"
    with suppress(OSError, AttributeError):  # Windows has no user ids
        private = Path(tempfile.gettempdir(), f"hedgerow-compiled-{os.getuid()}")
        private.mkdir(mode=0o700, exist_ok=True)
        status = private.lstat()
        if status.st_uid == os.getuid() and not status.st_mode & 0o077:  # never load what another user could write
            yield private


def _announce() -> None:
    """Once for this process and those that it starts, such as Ray's workers."""
    if not os.environ.get(_ANNOUNCED):
        os.environ[_ANNOUNCED] = "1"
        print("Hedgerow is compiling its numerical code for this processor. Later runs reuse it.", file=sys.stderr)


def _describe(value: Any, callers: tuple[Any, ...]) -> Any:
    """What the compiler sees of a value: for a function, its bytecode and every global that it reaches."""
    if any(value is caller for caller in callers):
        return "recursive"
    callers = (*callers, value)
    if is_jitted(value):
        return _describe([value.py_func, value.targetoptions, value.locals], callers)
    if isinstance(value, _Intrinsic):
        return _describe(value._defn, callers)
    if isinstance(value, FunctionType):
        if value.__module__.partition(".")[0] in ("numba", "numpy"):
            return value.__qualname__
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        return _describe([value.__code__, value.__defaults__, cells, list(_globals(value, value.__code__))], callers)
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, value.co_argcount, _describe(value.co_consts, callers)
    if isinstance(value, dict):
        return _describe(sorted(value.items()), callers)
    if isinstance(value, list | tuple):
        return [_describe(item, callers) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    if isinstance(value, np.ndarray):
        return value.shape, value.dtype.str, value.tobytes()
    # A module's or a library function's repr holds a path or an address.
    return getattr(value, "__name__", None) or repr(value).partition(" at 0x")[0]


def _globals(function: FunctionType, code: CodeType) -> Iterator[Any]:
    """The globals that the code reads, and the attributes that it reads from modules."""
    value = None
    for step in dis.get_instructions(code):
        if step.opname == "LOAD_GLOBAL":
            yield (value := function.__globals__.get(step.argval))
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD") and isinstance(value, ModuleType):
            yield (value := getattr(value, step.argval, None))
        elif step.opname != "EXTENDED_ARG":
            value = None
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _globals(function, inner)
