"""`hedgerow list`: what is installed, from the parts' own docstrings and fields."""

import inspect
import json
import shutil
import textwrap
from argparse import Namespace
from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from hedgerow.cli.terminal import say
from hedgerow.contracts.part import Part, brief
from hedgerow.errors import InputError, suggest
from hedgerow.plugins import registry
from hedgerow.study.bundled import bundled

KINDS = {"strategy": "strategies", "problem": "problems", "surrogate": "surrogates", "search": "searches"}

Catalogue = dict[str, dict[str, type[Part] | str]]  # by kind and name: the class, or why it cannot be loaded


def list_command(options: Namespace) -> None:
    catalogue = {kind: dict(_load(kind)) for kind in KINDS}
    wanted = options.name and registry.normal_name(options.name)
    if options.format == "schema":
        print(schema_text(catalogue))
    elif options.format == "markdown":
        print("\n".join(_markdown(catalogue)))
    elif wanted in (None, "study", "studies", *KINDS, *KINDS.values()):
        _overview(catalogue, wanted)
    elif wanted in bundled() or any(wanted in parts for parts in catalogue.values()):
        _details(catalogue, wanted)
    else:
        names = [*KINDS.values(), *bundled(), *(name for parts in catalogue.values() for name in parts)]
        raise InputError(f"nothing is called '{options.name}'; {suggest(options.name, names)}")


def schema_text(catalogue: Catalogue | None = None) -> str:
    from hedgerow.study.json_schema import study_schema

    catalogue = catalogue or {kind: dict(_load(kind)) for kind in KINDS}
    usable = {kind: {n: p for n, p in parts.items() if not isinstance(p, str)} for kind, parts in catalogue.items()}
    return json.dumps(study_schema(usable), indent=1, ensure_ascii=False)


def _load(kind: str) -> Iterator[tuple[str, type[Part] | str]]:
    for name in sorted({registry.normal_name(entry.name) for entry in registry.registered(kind)}):
        try:
            found = registry.find(kind, name)
            yield name, found if isinstance(found, type) and issubclass(found, Part) else _summary(found)
        except InputError as error:
            yield name, f"BROKEN: {error}"


def _summary(code: Any) -> str:
    return " ".join(inspect.cleandoc(code.__doc__ or "").partition("\n\n")[0].split())


def _fields(part: type[Part] | str) -> dict[str, FieldInfo]:
    return (
        {} if isinstance(part, str) else {f.alias or key: f for key, f in part.model_fields.items() if key != "label"}
    )


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "(required)"
    value = field.get_default(call_default_factory=True)
    if isinstance(value, dict) and "use" in value:
        return f"{value['use']}({', '.join(f'{key}={brief(item)}' for key, item in value.items() if key != 'use')})"
    return json.dumps(value) if value is None or isinstance(value, bool) else brief(value)


def _meaning(field: FieldInfo) -> str:
    choices = f"One of: {', '.join(map(str, get_args(field.annotation)))}" * (get_origin(field.annotation) is Literal)
    return ". ".join(filter(None, [(field.description or "").rstrip("."), choices]))


def _wrapped(name: str, text: str, indent: int = 20) -> str:
    width = max(shutil.get_terminal_size((120, 0)).columns, 60)
    return textwrap.fill(text or "-", width, initial_indent=f"  {name} ".ljust(indent), subsequent_indent=" " * indent)


def _overview(catalogue: Catalogue, wanted: str | None) -> None:
    for kind, parts in catalogue.items():
        if wanted in (None, kind, KINDS[kind]):
            say(KINDS[kind].capitalize())
            for name, part in parts.items():
                say(_wrapped(name, part if isinstance(part, str) else _summary(part)))
                if fields := _fields(part):
                    say(_wrapped("", f"options: {', '.join(fields)}"))
            say()
    if wanted in (None, "study", "studies"):
        say(f"Bundled studies\n  {', '.join(bundled())}\n")
    say("`hedgerow list NAME` explains a part's options, or prints a bundled study.")


def _details(catalogue: Catalogue, name: str) -> None:
    for kind, parts in catalogue.items():
        if (part := parts.get(name)) is not None:
            say(f"{name} ({kind})\n\n{part if isinstance(part, str) else inspect.cleandoc(part.__doc__ or '')}\n")
            for option, field in _fields(part).items():
                say(_wrapped(f"{option}: {_default(field)}", _meaning(field), 36))
            say()
    if name in bundled():
        say(bundled()[name].read_text(encoding="utf-8"))


def _markdown(catalogue: Catalogue) -> Iterator[str]:
    yield "# Catalogue\n\nWritten by `hedgerow list --format markdown`. Every part also takes a `label`."
    yield "Formulas, sources and our own choices are in [the methods' pages](methods) and [Problems](problems.md)."
    for kind, parts in catalogue.items():
        yield f"\n## {KINDS[kind].capitalize()}"
        for name, part in parts.items():
            yield f"\n### `{name}`\n\n{part if isinstance(part, str) else inspect.cleandoc(part.__doc__ or '')}"
            if fields := _fields(part):
                yield "\n| Option | Default | Meaning |\n|---|---|---|"
                for option, field in fields.items():
                    yield f"| `{option}` | `{_default(field)}` | {_meaning(field).replace('|', '&#124;')} |"
