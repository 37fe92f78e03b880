"""From the names that users type to classes and functions, and back."""

import importlib
import sys
from functools import cache, reduce
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any

from hedgerow.errors import InputError, suggest
from hedgerow.plugins.sources import PLUGIN_PREFIX, import_file

GROUPS = {
    "strategy": "hedgerow.strategies",
    "problem": "hedgerow.problems",
    "surrogate": "hedgerow.surrogates",
    "search": "hedgerow.searches",
    "view": "hedgerow.views",
}


@cache
def _entry_points() -> list[EntryPoint]:
    installed = entry_points()
    return [entry for group in GROUPS.values() for entry in installed.select(group=group)]


def registered(kind: str) -> list[EntryPoint]:
    """The entry points of one kind, not yet loaded."""
    return [entry for entry in _entry_points() if entry.group == GROUPS[kind]]


def normal_name(name: str) -> str:
    return name.strip().lower().replace("_", "-")


def find(kind: str, name: str, folder: Path | None = None) -> Any:
    """What a registered name, `file.py:Name` or `package.module:Name` stands for."""
    if ":" in name or name.endswith(".py"):
        return find_code(name, folder)
    entries = {entry.value: entry for entry in registered(kind) if normal_name(entry.name) == normal_name(name)}
    if not entries:
        raise InputError(f"unknown {kind} '{name}'; {suggest(name, (entry.name for entry in registered(kind)))}")
    if len(entries) > 1:
        raise InputError(f"several packages register the {kind} '{name}'; write one of {', '.join(entries)}")
    [entry] = entries.values()
    try:
        return entry.load()
    except Exception as error:
        raise InputError(f"the {kind} '{name}' cannot be loaded: {type(error).__name__}: {error}") from error


def find_code(reference: str, folder: Path | None = None) -> Any:
    """The object at `file.py:name`, relative to `folder`, or at `package.module:name`."""
    place, _, name = reference.strip().rpartition(":")
    if not place:
        raise InputError(f"'{reference}' does not say where to look; write file.py:name")
    if place.endswith(".py"):
        module = import_file(((folder or Path()) / Path(place.replace("\\", "/")).expanduser()).resolve())
    else:
        try:
            module = importlib.import_module(place)
        except Exception as error:
            raise InputError(f"cannot import {place} ({error}); a file is written {place}.py:{name}") from error
    try:
        return reduce(getattr, name.split("."), module)
    except AttributeError:
        own = [key for key, value in vars(module).items() if getattr(value, "__module__", None) == module.__name__]
        raise InputError(f"{place} defines no '{name}'; {suggest(name, own)}") from None


def name_of(code: Any) -> str:
    """A name by which `find` gives this class or function back."""
    module = getattr(code, "__module__", None) or type(code).__module__
    name = getattr(code, "__qualname__", type(code).__qualname__)
    if hasattr(code, "__wrapped__") and module in sys.modules:  # it may bear the name of what it wraps
        name = next((key for key, value in vars(sys.modules[module]).items() if value is code), name)
    if module.startswith(PLUGIN_PREFIX):
        return f"{sys.modules[module].__file__}:{name}"
    return _registered_names().get(f"{module}:{name}", f"{module}:{name}")


@cache
def _registered_names() -> dict[str, str]:
    return {entry.value: entry.name for entry in _entry_points()}
