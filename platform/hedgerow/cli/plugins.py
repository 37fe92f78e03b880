"""`hedgerow new` and `hedgerow check`."""

import inspect
import keyword
import re
import shlex
import textwrap
from argparse import Namespace
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from hedgerow.cli.terminal import counted, say
from hedgerow.contracts.problem import Problem
from hedgerow.contracts.strategy import Strategy
from hedgerow.errors import InputError
from hedgerow.plugins.sources import import_file

_SCHEMA = "study.schema.json"


def new_command(options: Namespace) -> None:
    given = Path(options.name)
    stem = given.stem if given.suffix in (".py", ".yaml", ".yml") else given.name
    name = "".join(word[:1].upper() + word[1:] for word in re.split(r"[-_ ]+", stem))
    if not re.fullmatch(r"[^\W\d_][\w -]*", stem) or not name.isidentifier() or keyword.iskeyword(name):
        raise InputError(f"a name starts with a letter and holds letters, digits, - and _, unlike '{stem}'")
    is_study = options.kind == "study"
    module = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[- ]", "_", stem).lower()
    path = given.with_name(f"{stem}.yaml" if is_study else f"{module}.py")
    if path.exists():
        raise InputError(f"{path} exists already; choose another name")
    template = Template((files("hedgerow.cli") / "templates" / f"{options.kind}.txt").read_text(encoding="utf-8"))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(template.safe_substitute(name=name, file=path.name), encoding="utf-8")
    if is_study:
        from hedgerow.cli.catalogue import schema_text

        path.with_name(_SCHEMA).write_text(schema_text(), encoding="utf-8")
        say(f"Wrote {path}, and {_SCHEMA} for your editor. Run it with:\n  hedgerow run {shlex.quote(str(path))}")
    else:
        say(f"Wrote {path}. Name it in a study as {path}:{name}, and test it with:")
        say(f"  hedgerow check {shlex.quote(str(path))}")


def check_command(options: Namespace) -> int:
    from hedgerow.checks.conformance import findings

    faults = 0
    for finding in findings([plugin for text in options.plugins for plugin in _plugins(text)]):
        say(f"{'FAILED' if finding.fault else 'ok':<7} {finding.plugin}: {finding.check}")
        if finding.fault:
            say(textwrap.indent(finding.fault, " " * 8))
            faults += 1
    say(f"\n{counted(faults, 'check')} failed" if faults else "\nAll checks passed")
    return min(faults, 1)


def _plugins(text: str) -> Iterator[Any]:
    """A file stands for all the strategies and problems that it defines."""
    if text.startswith("{"):
        try:
            yield YAML(typ="safe", pure=True).load(text)
        except YAMLError as error:
            raise InputError(f"cannot read {text}: {error}") from error
    elif text.endswith(".py"):
        module = import_file(Path(text).resolve())
        defined = (each for each in vars(module).values() if getattr(each, "__module__", None) == module.__name__)
        if not (own := list(filter(_is_plugin, defined))):
            raise InputError(f"{text} defines no subclass of Strategy or Problem; name a function as {text}:name")
        yield from own
    else:
        yield text


def _is_plugin(item: Any) -> bool:
    if inspect.isfunction(item):
        return list(inspect.signature(item).parameters) == ["context"] and not item.__name__.startswith("_")
    return isinstance(item, type) and issubclass(item, Strategy | Problem)
