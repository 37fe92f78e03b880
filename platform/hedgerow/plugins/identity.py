"""What makes two parts the same: their options and their code, but not their labels or where their files lie."""

import dis
import hashlib
import inspect
import json
import pickle
import sys
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from pydantic import BaseModel

from hedgerow.errors import InputError
from hedgerow.plugins.sources import OURS, PLUGIN_PREFIX, Snapshot, is_library, neighbours, refuse_stale, snapshot_of

NUMERICS_VERSION = 1  # raise it whenever the shared numerics or the round logic change any result


def digest(data: Any) -> str:
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()[:16]


def identity(value: Any, sources: Snapshot | None = None) -> Any:
    """JSON data that changes whenever the value's behaviour may.

    With `sources`, the plugin files met are added to it, and must be the ones that Python has loaded.
    """
    return _Describer(sources).describe(value)


class _Describer:
    def __init__(self, sources: Snapshot | None) -> None:
        self.sources = sources
        self.open: set[int] = set()

    def describe(self, value: Any) -> Any:
        if value is None or isinstance(value, str | int | float):
            return value
        if id(value) in self.open:
            return "recursive"
        self.open.add(id(value))
        try:
            return self._compound(value)
        finally:
            self.open.remove(id(value))

    def _compound(self, value: Any) -> Any:
        if isinstance(value, BaseModel):
            incidental = getattr(value, "incidental", ())
            options = {key: item for key, item in sorted(value) if key not in incidental}
            return self.describe([type(value), options])
        if isinstance(value, Mapping):
            return [self.describe(item) for item in value.items()]
        if isinstance(value, list | tuple):
            return [self.describe(item) for item in value]
        if isinstance(value, set | frozenset):
            return sorted(digest(self.describe(item)) for item in value)
        if isinstance(value, np.ndarray) and value.dtype != object:
            return [value.shape, str(value.dtype), hashlib.sha256(value.tobytes()).hexdigest()]
        if isinstance(value, ModuleType):
            return self._module(value)
        if isinstance(value, CodeType):
            return [value.co_code.hex(), value.co_names, self.describe(value.co_consts)]
        if isinstance(value, partial):
            return self.describe([value.func, value.args, value.keywords])
        if isinstance(value, property):
            return self.describe(value.fget)
        if inspect.ismethod(value):
            return self.describe([value.__self__, value.__func__])
        if hasattr(value, "__wrapped__") and not isinstance(value, type | FunctionType):
            return self.describe(value.__wrapped__)
        if isinstance(value, type | FunctionType):
            return self._code(value)
        return self._object(value)

    def _code(self, code: type | FunctionType) -> Any:
        module = sys.modules.get(code.__module__)
        if code.__module__.partition(".")[0] in OURS:
            lineage = code.__mro__ if isinstance(code, type) else ()
            return [code.__name__, [vars(base)["version"] for base in lineage if "version" in vars(base)]]
        bases = self.describe(code.__bases__) if isinstance(code, type) else None
        superseded = inspect.unwrap(getattr(module, code.__qualname__, code)) is not inspect.unwrap(code)
        if module and code.__module__ != "__main__" and "<" not in code.__qualname__ and not superseded:
            return [code.__qualname__, self._module(module), bases]
        # From a notebook, a script, a closure or before a reload: there is no file that holds this alone.
        if isinstance(code, type):
            members = {key: item for key, item in vars(code).items() if _is_own(key, item)}
            private = vars(code).get("__private_attributes__", {})  # where pydantic moves names with an underscore
            members |= {key: [each.default, each.default_factory] for key, each in private.items()}
            return [code.__qualname__, bases, self.describe(members)]
        used = {name: code.__globals__[name] for name in _global_names(code.__code__) if name in code.__globals__}
        cells = [cell.cell_contents for cell in code.__closure__ or ()]
        return self.describe([code.__code__, code.__defaults__, code.__kwdefaults__, cells, used])

    def _module(self, module: ModuleType) -> Any:
        """Libraries count by name, and runs record their versions; plugins count by their text."""
        top, file = module.__name__.partition(".")[0], getattr(module, "__file__", None) or ""
        if top in OURS or top in sys.stdlib_module_names or not file.endswith(".py"):
            return module.__name__
        installed = is_library(Path(file))
        if installed and not any(_is_plugin(item, module) for item in vars(module).values()):
            return module.__name__
        snapshot = snapshot_of(module)
        hashed = snapshot if installed else snapshot | neighbours(snapshot)
        if self.sources is not None and not installed:
            refuse_stale(hashed)
            for name, source in snapshot.items():
                if (other := self.sources.setdefault(name, source)).text != source.text:
                    raise InputError(f"{source.path} and {other.path} are both imported as {name}; rename one")
        return digest(sorted(("" if key.startswith(PLUGIN_PREFIX) else key, s.text) for key, s in hashed.items()))

    def _object(self, value: Any) -> Any:
        """Anything else counts by the data that pickling would keep."""
        try:
            reduced = value.__reduce_ex__(pickle.DEFAULT_PROTOCOL) if not isinstance(value, bytes) else value.hex()
        except Exception:
            return self.describe(type(value))
        if isinstance(reduced, str):
            return digest(reduced)
        return self.describe([list(item) if isinstance(item, Iterator) else item for item in reduced])


def _is_plugin(item: Any, module: ModuleType) -> bool:
    return isinstance(item, type) and hasattr(item, "incidental") and item.__module__ == module.__name__


def _is_own(key: str, item: Any) -> bool:
    """Whether a class attribute was written by its author, rather than added by Python or pydantic."""
    return isinstance(item, FunctionType) or not key.startswith(("__", "_abc", "model_"))


def _global_names(code: CodeType) -> list[str]:
    names = [step.argval for step in dis.get_instructions(code) if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")]
    return names + [name for inner in code.co_consts if isinstance(inner, CodeType) for name in _global_names(inner)]
