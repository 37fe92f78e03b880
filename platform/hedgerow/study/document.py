"""A study's text: its data, and the line on which each value stands."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

from hedgerow.contracts.part import explain
from hedgerow.errors import InputError, suggest
from hedgerow.study.bundled import bundled

MAX_BYTES = 1_000_000
MAX_VALUES = 500_000  # with aliases expanded

Place = tuple[str | int, ...]  # keys and list positions, from the top


@dataclass(frozen=True)
class Document:
    data: Any
    name: str
    folder: Path  # that plugin paths are relative to
    origin: str = "study"
    root: Node | None = None

    def error(self, place: Sequence[str | int], message: str) -> InputError:
        """`file:line: strategies[1].beta: message`, for as much of the place as the text has."""
        node, line, data, shown = self.root, None, self.data, ""
        for step in place:
            if isinstance(data, Mapping) and step in data:
                data, shown = data[step], f"{shown}.{step}"
            elif isinstance(data, list) and isinstance(step, int) and step < len(data):
                data, shown = data[step], f"{shown}[{step}]"
            else:
                continue  # such as a union's branch, or a default
            if isinstance(node, MappingNode):
                key, node = next(((key, value) for key, value in node.value if key.value == step), (node, None))
                line = key.start_mark.line
            elif isinstance(node, SequenceNode):
                node = node.value[step]
                line = node.start_mark.line
        where = self.origin if line is None else f"{self.origin}:{line + 1}"
        return InputError(": ".join(filter(None, [where, shown.lstrip("."), message])))

    @contextmanager
    def at(self, *place: str | int) -> Iterator[None]:
        """Whatever goes wrong within is bad input at this place."""
        try:
            yield
        except ValidationError as invalid:
            within, message = explain(invalid)
            raise self.error([*place, *within], message) from None
        except Exception as error:
            kind = "" if isinstance(error, ValueError) else f"{type(error).__name__}: "
            raise self.error(place, f"{kind}{error}") from error


def read(study: str | PathLike[str] | Mapping[str, Any]) -> Document:
    """From a file, a bundled name, or the same data as a mapping."""
    if isinstance(study, Mapping):
        return Document(study, "study", Path.cwd())
    path = Path(study).expanduser()
    if not path.is_file():
        if (name := str(study).lower()) not in bundled():
            nearby = [str(each) for each in path.parent.glob("*.y*ml")]
            raise InputError(
                f"there is no study file or bundled study '{study}'; {suggest(name, [*bundled(), *nearby])}"
            )
        path = bundled()[name]
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {study}: {error.strerror}") from error
    if len(content) > MAX_BYTES:
        raise InputError(f"{study} is larger than {MAX_BYTES:,} bytes, the limit for a study file")
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = _Constructor
    try:
        root = yaml.compose(content)
        if _expanded_size(root, {}) > MAX_VALUES:
            raise InputError(f"{study} holds more than {MAX_VALUES:,} values once its aliases are expanded")
        data = None if root is None else yaml.constructor.construct_document(root)
    except RecursionError:
        raise InputError(f"{study} is nested too deeply, or holds an alias to itself") from None
    except YAMLError as error:
        raise InputError(_syntax_message(str(study), error, content)) from None
    return Document(data, path.stem, path.resolve().parent, str(study), root)


class _Constructor(SafeConstructor):
    """A label such as 2027-01-01 is text."""


_Constructor.add_constructor("tag:yaml.org,2002:timestamp", SafeConstructor.construct_yaml_str)


def _expanded_size(node: Node | None, sizes: dict[int, int]) -> int:
    if not isinstance(node, MappingNode | SequenceNode):
        return 1
    if id(node) not in sizes:
        children = node.value if isinstance(node, SequenceNode) else [each for pair in node.value for each in pair]
        sizes[id(node)] = 1 + sum(_expanded_size(child, sizes) for child in children)
    return sizes[id(node)]


def _syntax_message(origin: str, error: Any, content: bytes) -> str:
    if not (mark := getattr(error, "problem_mark", None)):
        return f"{origin}: {str(error).splitlines()[0]}; save the file as UTF-8 text"
    problem = error.problem.partition(" with value")[0]
    if "duplicate key" in problem:
        problem += "; keep one of them"
    elif "'\\t'" in problem:
        problem = "YAML does not allow a tab here; use spaces"
    elif error.context and error.context_mark:
        problem += f" ({error.context}, from line {error.context_mark.line + 1})"
    before, pasted, _ = content.partition("\N{NO-BREAK SPACE}".encode())
    if pasted:
        problem += f"; line {len((before + pasted).splitlines())} holds a no-break space, which is no space to YAML"
    return f"{origin}:{mark.line + 1}: {problem}"
