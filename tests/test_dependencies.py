import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[1]
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))


def plain(requirement):
    return re.sub(r"[_.]", "-", re.match(r"[\w.-]+", requirement)[0]).lower()


def imported():
    for package in SETTINGS["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]:
        for path in (ROOT / package).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.Import):
                    yield from (alias.name.partition(".")[0] for alias in node.names)
                elif isinstance(node, ast.ImportFrom) and not node.level:
                    yield node.module.partition(".")[0]


def test_every_imported_library_is_declared():
    extras = SETTINGS["project"]["optional-dependencies"]
    lists = [SETTINGS["project"]["dependencies"], *(each for name, each in extras.items() if name != "dev")]
    declared = {plain(requirement) for each in lists for requirement in each}
    libraries = {name for name in imported() if name not in sys.stdlib_module_names and not name.startswith("hedgerow")}
    owners = packages_distributions()
    assert {name for name in libraries if declared.isdisjoint(map(plain, owners.get(name, [name])))} == set()
