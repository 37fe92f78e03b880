"""Snapshots of plugin files and the local modules that they import.

Python imports plugins from their snapshot, never from disk, here and on every worker. So the code that runs is the
code that was hashed, even if the file is edited meanwhile or the worker shares no disk.
"""

import ast
import hashlib
import importlib
import importlib.abc
import importlib.util
import linecache
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import cache
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from hedgerow.errors import InputError

PLUGIN_PREFIX = "_hedgerow_plugin_"
OURS = {"hedgerow", "hedgerow_strategies", "hedgerow_problems", "hedgerow_dashboards"}


class Source(NamedTuple):
    path: str
    text: str
    is_package: bool


Snapshot = dict[str, Source]  # by module name

_installed: Snapshot = {}
_plugin_snapshots: dict[str, Snapshot] = {}
_imported_at = dict.fromkeys(sys.modules, time.time())  # for those loaded already, the latest that it can have been


class _Importer(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        _imported_at[name] = time.time()
        if (source := _installed.get(name)) is None:
            return None
        folders = [str(Path(source.path).parent)] if source.is_package else None
        return importlib.util.spec_from_file_location(
            name, source.path, loader=self, submodule_search_locations=folders
        )

    def exec_module(self, module: ModuleType) -> None:
        path, text, _ = _installed[module.__name__]
        linecache.cache[path] = len(text), None, text.splitlines(keepends=True), path  # for tracebacks
        exec(compile(text, path, "exec"), module.__dict__)


_importer = _Importer()
sys.meta_path.insert(0, _importer)


def install(snapshot: Snapshot) -> None:
    """Serve these modules from now on. If any has changed, all are imported afresh."""
    if any(_installed.get(name) != source for name, source in snapshot.items()):
        for name in snapshot:
            if name in _installed and not name.startswith(PLUGIN_PREFIX):
                sys.modules.pop(name, None)
        _installed.update(snapshot)
        for name in snapshot:
            if name.startswith(PLUGIN_PREFIX):
                _offer_to_children(name, snapshot)


def _offer_to_children(name: str, snapshot: Snapshot) -> None:
    """A process that joblib or `multiprocessing` spawns imports a plugin's functions by name, along our `sys.path`."""
    stub = f"from hedgerow.plugins.sources import Source, become\nbecome(__name__, {snapshot!r})\n"
    Path(_stub_folder().name, f"{name}.py").write_text(stub, encoding="utf-8")


@cache
def _stub_folder() -> "tempfile.TemporaryDirectory[str]":
    folder = tempfile.TemporaryDirectory(prefix="hedgerow-plugins-", ignore_cleanup_errors=True)
    sys.path.append(folder.name)
    return folder


def become(name: str, snapshot: Snapshot) -> None:
    """Turn the stub that is being imported into its plugin."""
    _installed.update(snapshot)
    sys.modules[name].__file__ = snapshot[name].path
    _importer.exec_module(sys.modules[name])


def import_file(path: Path) -> ModuleType:
    """Import a plugin file under a name made from its content, so that it can shadow nothing."""
    try:
        snapshot = take_snapshot(PLUGIN_PREFIX, path, path.parent)
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(f"cannot read the plugin {path}: {error}") from error
    name = PLUGIN_PREFIX + hashlib.sha256(repr(snapshot).encode()).hexdigest()[:16]
    snapshot[name] = snapshot.pop(PLUGIN_PREFIX)
    if name not in sys.modules:
        for helper in snapshot.keys() - _installed.keys():
            sys.modules.pop(helper, None)  # the user may have imported an older text
    _plugin_snapshots[name] = snapshot
    install(snapshot)
    try:
        return importlib.import_module(name)
    except (Exception, SystemExit) as error:
        raise InputError(f"importing {path} raised {type(error).__name__}: {error}") from error


def snapshot_of(module: ModuleType) -> Snapshot:
    """An imported module with the modules that it imports from its own folder or package."""
    name = module.__name__
    if name in _plugin_snapshots:
        return _plugin_snapshots[name]
    path = Path(module.__file__ or "")
    return take_snapshot(name, path, path.parents[name.count(".") + hasattr(module, "__path__")])


def neighbours(snapshot: Snapshot) -> Snapshot:
    """The user's modules that it reaches elsewhere on the path, as in an editable install. They are not shipped."""
    found: Snapshot = {}
    waiting = list(snapshot.values())
    while waiting:
        for name in _imports(ast.parse(waiting.pop().text), ""):
            top = name.partition(".")[0]
            if name in snapshot or name in found or top in snapshot or top in OURS or top in sys.stdlib_module_names:
                continue
            root = _root_of(top)
            if root and not is_library(root) and (path := _locate(name, root)):
                new = {key: source for key, source in take_snapshot(name, path, root).items() if key not in found}
                found |= new
                waiting += new.values()
    return found


def _root_of(top: str) -> Path | None:
    """The folder from which a top-level Python module or package is imported."""
    spec = getattr(sys.modules[top], "__spec__", None) if top in sys.modules else importlib.util.find_spec(top)
    if spec and spec.submodule_search_locations:
        return Path(next(iter(spec.submodule_search_locations))).parent
    return Path(spec.origin).parent if spec and spec.origin and spec.origin.endswith(".py") else None


def refuse_stale(snapshot: Snapshot) -> None:
    """Otherwise the code in memory would run under the identity of the newer text on disk."""
    for name, source in snapshot.items():
        if (module := sys.modules.get(name)) is None or not source.text:
            continue
        if module.__loader__ is _importer:
            stale = _installed[name].text != source.text
        else:
            stale = _imported_at.get(name, time.time()) < Path(source.path).stat().st_mtime <= time.time()
        if stale:
            raise InputError(f"{source.path} was edited after Python imported it; reload it, or restart Python")


def take_snapshot(name: str, path: Path, root: Path) -> Snapshot:
    """Follow import statements, wherever in a file they stand, to the modules under `root`."""
    snapshot: Snapshot = {}
    waiting = [(name, path)]
    # Of installed packages, only the plugin's own is followed.
    within = name.partition(".")[0] if root.name in ("site-packages", "dist-packages") else None
    while waiting:
        name, path = waiting.pop()
        if name in snapshot:
            continue
        text = "" if path.is_dir() else importlib.util.decode_source(path.read_bytes())
        path = path / "__init__.py" if path.is_dir() else path
        snapshot[name] = Source(str(path), text, path.name == "__init__.py")
        package = name if snapshot[name].is_package else name.rpartition(".")[0]
        for imported in [package, *_imports(ast.parse(text, str(path)), package)]:
            if within in (None, imported.partition(".")[0]) and (found := _locate(imported, root)):
                waiting.append((imported, found))
    return snapshot


def _imports(tree: ast.AST, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            names = [f"{base}.{alias.name}" for alias in node.names]
        else:
            continue
        for name in names:
            parts = name.split(".")
            yield from (".".join(parts[:end]) for end in range(1, len(parts) + 1))


def _locate(name: str, root: Path) -> Path | None:
    top = name.partition(".")[0]
    if not name or top in sys.stdlib_module_names or _belongs_to_a_library(top, root):
        return None
    stem = root.joinpath(*name.split("."))
    return next((path for path in (stem / "__init__.py", stem.with_suffix(".py"), stem) if _is_code(path)), None)


def _is_code(path: Path) -> bool:
    return path.is_file() if path.suffix == ".py" else path.is_dir()


def _belongs_to_a_library(top: str, root: Path) -> bool:
    """A file or folder that merely shares a library's name, such as the plugin `optuna.py`, must not hide it."""
    if top in _installed or not any(map(_is_code, (root / top, root / f"{top}.py"))):
        return False
    origin = getattr(importlib.util.find_spec(top), "origin", None)
    return top.startswith("hedgerow") or (bool(origin) and is_library(Path(str(origin))) and not is_library(root))


def is_library(path: Path) -> bool:
    """Whether the path lies among installed packages."""
    return not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
