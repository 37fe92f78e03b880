"""What makes two parts the same: their options and their code.

Labels, comments, formatting and the places of files do not count. Built-in code counts by name alone, and its versions
are kept apart, because an expensive run outlives them.
"""

import ast
import dis
import hashlib
import inspect
import json
import pickle
import sys
from collections.abc import Iterator, Mapping
from functools import lru_cache, partial
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from pydantic import BaseModel

from hedgerow.errors import InputError
from hedgerow.plugins.registry import name_of
from hedgerow.plugins.sources import OURS, PLUGIN_PREFIX, Snapshot, is_library, neighbours, refuse_stale, snapshot_of


def digest(data: Any) -> str:
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()[:16]


def identity(value: Any, sources: Snapshot | None = None) -> Any:
    """JSON data that changes whenever the value's behaviour may.

    With `sources`, the plugin files met are added to it, and must be the ones that Python has loaded.
    """
    return Describer(sources).describe(value)


class Describer:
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

    def options(self, model: BaseModel) -> dict[str, Any]:
        """A built-in option counts only away from its default, so that adding one changes no identity."""
        return {key: value for key, value in all_options(model).items() if not at_built_in_default(model, key)}

    def built_in(self, code: type | FunctionType) -> Any:
        return code.__name__

    def source(self, text: str) -> str:
        return fingerprint(text)

    def compiled(self, code: CodeType) -> Any:
        """By its instructions, which leave the docstring out."""
        steps = [[step.opname, step.argval] for step in dis.get_instructions(code) if step.opname != "NOP"]
        return [code.co_varnames[: code.co_argcount + code.co_kwonlyargcount], self.describe(steps)]

    def is_defined(self, code: type | FunctionType, module: ModuleType) -> bool:
        """Whether the module's text says all about it: not after a reload, nor of a wrapper under another's name."""
        found = getattr(module, code.__qualname__, code)
        return found is code or (not hasattr(code, "__wrapped__") and inspect.unwrap(found) is code)

    def adds_nothing(self, wrapper: Any) -> bool:
        """Libraries' wrappers, such as caches and compilers, leave the values alone. The user's own may not."""
        module = type(wrapper).__module__
        file = getattr(sys.modules.get(module), "__file__", None) or ""
        return module.partition(".")[0] in sys.stdlib_module_names or is_library(Path(file))

    def _compound(self, value: Any) -> Any:
        if isinstance(value, BaseModel):
            return self.describe([type(value), self.options(value)])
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
            return self.compiled(value)
        if isinstance(value, partial):
            return self.describe([value.func, value.args, value.keywords])
        if isinstance(value, property):
            return self.describe(value.fget)
        if inspect.ismethod(value):
            return self.describe([value.__self__, value.__func__])
        if hasattr(value, "__wrapped__") and not isinstance(value, type | FunctionType) and self.adds_nothing(value):
            return self.describe(value.__wrapped__)
        if isinstance(value, type | FunctionType):
            return self._code(value)
        return self._object(value)

    def _code(self, code: type | FunctionType) -> Any:
        module = sys.modules.get(code.__module__)
        if is_built_in(code):
            return self.built_in(code)
        bases = self.describe(code.__bases__) if isinstance(code, type) else None
        if module and code.__module__ != "__main__" and "<" not in code.__qualname__ and self.is_defined(code, module):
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
        """Libraries count by name, and runs record their versions; plugins count by their code."""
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
        texts = {"" if name.startswith(PLUGIN_PREFIX) else name: source.text for name, source in hashed.items()}
        return digest(sorted((name, self.source(text)) for name, text in texts.items()))

    def _object(self, value: Any) -> Any:
        """Anything else counts by the data that pickling would keep."""
        try:
            reduced = value.__reduce_ex__(pickle.DEFAULT_PROTOCOL) if not isinstance(value, bytes) else value.hex()
        except Exception:
            return self.describe(type(value))
        if isinstance(reduced, str):
            return digest(reduced)
        return self.describe([list(item) if isinstance(item, Iterator) else item for item in reduced])


def is_built_in(code: type | FunctionType) -> bool:
    return code.__module__.partition(".")[0] in OURS


def all_options(model: BaseModel) -> dict[str, Any]:
    """Those that bear on results, by name."""
    incidental = getattr(model, "incidental", ())
    return {key: getattr(model, key) for key in sorted(type(model).model_fields) if key not in incidental}


def at_built_in_default(model: BaseModel, key: str) -> bool:
    """A plugin's own defaults always count: its source need not show where they came from."""
    declares = (base for base in type(model).__mro__ if key in inspect.get_annotations(base))
    return is_built_in(next(declares)) and _equals(getattr(model, key), type(model).model_fields[key].default)


def _equals(value: Any, default: Any) -> bool:
    """A default may be written as a part's name."""
    if isinstance(value, BaseModel) and isinstance(default, str):
        return name_of(type(value)) == default and all(at_built_in_default(value, key) for key in all_options(value))
    if isinstance(value, list | tuple) and isinstance(default, list | tuple):
        return len(value) == len(default) and all(map(_equals, value, default))
    return bool(value == default)


@lru_cache(maxsize=1024)
def fingerprint(text: str) -> str:
    """Of Python source without its comments, docstrings and layout. It is the same in every version of Python."""
    return digest(_syntax(ast.parse(text)))


def _syntax(node: Any) -> Any:
    if isinstance(node, list):
        is_text = (isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant) for each in node)
        return [_syntax(each) for each, skipped in zip(node, is_text) if not skipped]
    if not isinstance(node, ast.AST):
        return repr(node)
    # Later versions add fields, which are empty for the code that earlier ones can read.
    fields = {name: value for name, value in ast.iter_fields(node) if name != "kind" and value not in (None, [])}
    return [type(node).__name__, {name: _syntax(value) for name, value in sorted(fields.items())}]


def _is_plugin(item: Any, module: ModuleType) -> bool:
    return isinstance(item, type) and hasattr(item, "incidental") and item.__module__ == module.__name__


def _is_own(key: str, item: Any) -> bool:
    """Whether a class attribute was written by its author, rather than added by Python or pydantic."""
    return isinstance(item, FunctionType) or not key.startswith(("__", "_abc", "model_"))


def _global_names(code: CodeType) -> list[str]:
    names = [step.argval for step in dis.get_instructions(code) if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")]
    return names + [name for inner in code.co_consts if isinstance(inner, CodeType) for name in _global_names(inner)]
