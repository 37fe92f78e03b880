"""The entries of `problems` and `strategies`: sweeps expanded, parts built, labels settled."""

import logging
import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any, Generic, TypeVar

from hedgerow.contracts.part import Part, brief
from hedgerow.errors import suggest
from hedgerow.study.document import Document, Place
from hedgerow.study.form import MAX_ENTRIES, Form, StudyForm

P = TypeVar("P", bound=Part)
F = TypeVar("F", bound=Form)


@dataclass
class Entry(Generic[P, F]):
    part: P
    keys: F  # the study's, or the entry's own
    own: dict[str, Any]
    place: Place
    label: str
    key: str = ""  # its identity


def read_entries(
    document: Document, form: StudyForm, section: str, base: type[P], keys: type[F], context: dict[str, Any]
) -> list[Entry[P, F]]:
    entries: list[Entry[P, F]] = []
    inherited = {name: document.data[name] for name in keys.model_fields if name in document.data}
    for position, written in enumerate(getattr(form, section)):
        with document.at(section, position):
            for value, swept in _swept(written, MAX_ENTRIES - len(entries)):
                own = {}
                if isinstance(value, Mapping):
                    own = {name: value[name] for name in keys.model_fields if name in value}
                    value = {name: item for name, item in value.items() if name not in own}
                    if own and "use" in value:
                        _refuse_clash(base.resolve_use(value["use"], context["folder"]), own)
                part = base.model_validate(value, context=context | {"also": [*keys.model_fields, "sweep"]})
                part.check_installed()
                apart = {name: item for name, item in swept.items() if name in own or part.label}
                label = _with(part.name, apart)
                entries.append(Entry(part, keys.model_validate(inherited | own), own, (section, position), label))
    return entries


def _refuse_clash(kind: Any, own: Mapping[str, Any]) -> None:
    """Otherwise the study would take the value, and the plugin would keep its default."""
    is_part = isinstance(kind, type) and issubclass(kind, Part)
    if clashes := own.keys() & ({kind.option_key(field) for field in kind.model_fields} if is_part else set()):
        raise ValueError(
            f"`{min(clashes)}` is both an option of {brief(kind)} and a key that the study takes from its entries; "
            "rename the option, or give the study's key at the top of the file"
        )


def settle(document: Document, entries: list[Entry[P, F]]) -> dict[str, str]:
    """Drop repeated entries and tell the others apart. Returns the final label for each label written."""
    counts = Counter(entry.label for entry in entries)
    by_key: dict[str, Entry[P, F]] = {}
    keys: dict[str, str] = {}
    for entry in entries:
        if counts[entry.label] > 1 and not entry.part.label:
            entry.label = _with(entry.label, entry.own)
        if keys.setdefault(entry.label, entry.key) != entry.key:
            raise document.error(
                entry.place, f"another entry is also called '{entry.label}'; give each its own `label`"
            )
        if (first := by_key.setdefault(entry.key, entry)) is not entry:
            logging.getLogger("hedgerow").warning("%s is the same as %s, so it is run once", entry.label, first.label)
    entries[:] = by_key.values()
    return {label: by_key[key].label for label, key in keys.items()}


def find_label(name: str, labels: Mapping[str, str], kind: str) -> str:
    found = labels.get(name) or {label.lower(): final for label, final in labels.items()}.get(name.lower())
    if found is None:
        raise ValueError(f"the study has no {kind} labelled '{name}'; {suggest(name, labels)}")
    return found


def _swept(entry: Any, room: int) -> Iterator[tuple[Any, dict[str, Any]]]:
    """Each combination of the entry's `sweep`, with the values that it chose."""
    sweep = entry.get("sweep", {}) if isinstance(entry, Mapping) else {}
    if not isinstance(sweep, Mapping) or not all(isinstance(values, list) and values for values in sweep.values()):
        raise ValueError("`sweep` maps options to lists of values, such as {beta: [1, 2, 4]}")
    if math.prod(map(len, sweep.values())) > room:
        raise ValueError(f"a study holds at most {MAX_ENTRIES:,} problems and as many strategies, sweeps included")
    if not isinstance(entry, Mapping):
        yield entry, {}
        return
    if both := sweep.keys() & entry.keys():
        raise ValueError(f"'{min(both)}' is both set and swept")
    for values in product(*sweep.values()):
        chosen = dict(zip(sweep, values))
        yield {name: item for name, item in entry.items() if name != "sweep"} | chosen, chosen


def _with(label: str, options: Mapping[str, Any]) -> str:
    if not options:
        return label
    added = ", ".join(f"{name}={brief(value)}" for name, value in options.items())
    return f"{label[:-1]}, {added})" if label.endswith(")") else f"{label}({added})"
