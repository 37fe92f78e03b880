"""The base of strategies, problems, surrogates and searches: frozen options that know their own type."""

import copy
import importlib.util
import pkgutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ModelWrapValidatorHandler,
    PlainSerializer,
    ValidationError,
    ValidationInfo,
    model_serializer,
    model_validator,
)
from pydantic_core import PydanticCustomError

from hedgerow.errors import InputError, suggest
from hedgerow.plugins import registry
from hedgerow.plugins.identity import is_built_in

OPTIONS = ConfigDict(
    frozen=True,
    extra="forbid",
    allow_inf_nan=False,
    validate_default=True,
    coerce_numbers_to_str=True,
    use_attribute_docstrings=False,
    defer_build=True,
)


def _find_code(value: Any, info: ValidationInfo) -> Any:
    return registry.find_code(value, (info.context or {}).get("folder")) if isinstance(value, str) else value


# An option that holds a function or class, written `file.py:name` in study files.
Code = Annotated[Callable[..., Any], BeforeValidator(_find_code), PlainSerializer(registry.name_of)]


def refuse_unknown_keys(given: Mapping[Any, Any], known: list[str], also: Sequence[str] = ()) -> None:
    """`also` are keys that have been taken out already, but that a misspelt one may have meant."""
    for key in given:
        if key not in known:
            hint = suggest(str(key), {*known, *also} - {key})
            raise PydanticCustomError("unknown_key", "unknown key '{key}'; {hint}", {"key": key, "hint": hint})


def explain(invalid: ValidationError) -> tuple[list[str | int], str]:
    """The place of the first fault, and a message for users."""
    first = invalid.errors()[0]
    place, message = list(first["loc"]), first["msg"].removeprefix("Value error, ")
    if first["type"] == "unknown_key":
        return [*place, first["ctx"]["key"]], message
    if first["type"] == "missing":
        return place, f"'{place[-1]}' is missing" if isinstance(place[-1], str) else "a value is missing"
    if first["type"] == "value_error":
        return place, message
    given = "nothing" if first["input"] is None else f"{first['input']!r:.80}"
    return place, f"{message[0].lower()}{message[1:].replace(' after validation', '')} (given {given})"


@contextmanager
def explained() -> Iterator[None]:
    """Turns pydantic's errors into ours."""
    try:
        yield
    except ValidationError as invalid:
        place, message = explain(invalid)
        raise InputError(f"{'.'.join(map(str, place))}: {message}" if place else message) from None


class Part(BaseModel):
    """Fields are options. Wherever a part is expected, `"name"` and `{"use": "name", **options}` will do."""

    model_config = OPTIONS

    kind: ClassVar[str]
    version: ClassVar[int] = 1  # built-ins raise it whenever their results change
    requires: ClassVar[tuple[str, ...]] = ()  # modules or public names, loaded before the clock starts
    extra: ClassVar[str | None] = None  # Hedgerow's extra that installs them
    incidental: ClassVar[tuple[str, ...]] = ("label",)  # options that are no part of a run's identity
    essential: ClassVar[tuple[str, ...]] = ()  # options that a study-wide `surrogate` or `search` leaves alone

    label: str | None = Field(None, min_length=1, max_length=200, description="The name in results")

    @model_validator(mode="wrap")
    @classmethod
    def _build(cls, value: Any, handler: ModelWrapValidatorHandler[Self], info: ValidationInfo) -> Self:
        if isinstance(value, Part):
            return handler(value)
        context = info.context or {}
        if isinstance(value, str) or callable(value):
            value = {"use": value}
        if not isinstance(value, Mapping) or ("use" not in value and "kind" in vars(cls)):
            raise ValueError(f"expected the name of a {cls.kind}, or a mapping with `use: NAME` and its options")
        options = dict(value)
        if "use" in options:
            found = cls.resolve_use(options.pop("use"), context.get("folder"))
            if not (isinstance(found, type) and issubclass(found, cls)):
                return cls.adopt(found, options, context)
            return found.model_validate(options, context=context)
        refuse_unknown_keys(options, [cls.option_key(field) for field in cls.model_fields], context.get("also", ()))
        inherited = {key: part for key, part in context.get("defaults", {}).items() if cls._inherits(key, options)}
        part = handler(options | inherited)
        part.__pydantic_fields_set__.difference_update(inherited)
        return part

    @classmethod
    def resolve_use(cls, use: Any, folder: Path | None) -> Any:
        """The class or function that a `use` value stands for."""
        return use if callable(use) else registry.find(cls.kind, str(use), folder)

    @classmethod
    def _inherits(cls, key: str, options: Mapping[str, Any]) -> bool:
        """Whether a study-wide part replaces this option. A part that is built around its own default keeps that."""
        return key in cls.model_fields and key not in options and key not in cls.essential

    @classmethod
    def option_key(cls, field: str) -> str:
        """What users type for a field. An option called `name` needs an alias, as that attribute is taken."""
        return cls.model_fields[field].alias or field

    @classmethod
    def built(cls, value: Any) -> Self:
        """A part that is ready for use, from whatever a study file may hold in its place."""
        with explained():
            part = cls.model_validate(value)
        part.check_installed()
        return part

    @classmethod
    def adopt(cls, code: Any, options: dict[str, Any], context: dict[str, Any]) -> Self:
        """Make a part from something that is not one."""
        raise ValueError(f"{registry.name_of(code)} is not a subclass of hedgerow.{cls.__name__}")

    @model_serializer(mode="plain")
    def spec(self) -> dict[str, Any]:
        """Plain data from which the same part can be built again."""
        return {"use": registry.name_of(type(self)), **{self.option_key(key): _plain(value) for key, value in self}}

    @property
    def name(self) -> str:
        """The label, or else the `use` value with the options that were given."""
        if self.label:
            return self.label
        given = [
            f"{self.option_key(key)}={brief(value)}" for key, value in self if key in self.model_fields_set - {"label"}
        ]
        return brief(type(self)) + (f"({', '.join(given)})" if given else "")

    def parts(self) -> Iterator["Part"]:
        """This part and all that are nested in its options."""
        yield self
        for _, value in self:
            for item in value if isinstance(value, list | tuple) else [value]:
                if isinstance(item, Part):
                    yield from item.parts()

    def is_built_in(self) -> bool:
        """Whether it is made of Hedgerow's own code alone."""
        options = (value for part in self.parts() for _, value in part)
        return all(is_built_in(type(part)) for part in self.parts()) and not any(map(callable, options))

    def raised_versions(self) -> dict[str, int]:
        """By class, the raised `version`s of the built-in code in this part."""
        classes = {base for part in self.parts() for base in type(part).__mro__ if is_built_in(base)}
        return dict(
            sorted((base.__name__, vars(base)["version"]) for base in classes if vars(base).get("version", 1) > 1)
        )

    def fresh_copy(self) -> Self:
        """A copy for one run, so that whatever the run leaves in its attributes reaches no other."""
        own = copy.copy(self)
        for attributes in (vars(own), own.__pydantic_private__ or {}):
            attributes.update({name: _fresh(value) for name, value in attributes.items()})
        return own

    def check_installed(self) -> None:
        for part in self.parts():
            for module in part.requires:
                if importlib.util.find_spec(module.partition(".")[0]) is None:
                    fix = f"install Hedgerow's `{part.extra}` extra: pip install '.[{part.extra}]'"
                    raise InputError(f"{part.name} needs the package {module}; {fix if part.extra else 'install it'}")

    def prepare(self) -> None:
        """Load what this part needs. Called before the clock starts."""
        for module in self.requires:
            _load(module)


_load = cache(pkgutil.resolve_name)


def _fresh(value: Any) -> Any:
    if isinstance(value, Part):
        return value.fresh_copy()
    if type(value) in (list, tuple):
        return type(value)(map(_fresh, value))
    if not (isinstance(value, BaseModel) or callable(value)):  # a space is frozen, and a function is the user's own
        with suppress(TypeError):  # a lock or an open file cannot be copied, and is shared
            return copy.deepcopy(value)
    return value


def _plain(value: Any) -> Any:
    if isinstance(value, Part):
        return value.spec()
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    return registry.name_of(value) if callable(value) else value


def brief(value: Any) -> str:
    """An option's value as labels show it."""
    if isinstance(value, Part):
        return value.name
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(brief, value))}]"
    if isinstance(value, Mapping):
        return f"{{{', '.join(f'{key}: {brief(item)}' for key, item in value.items())}}}"
    if callable(value):
        return registry.name_of(value).replace("\\", "/").rpartition("/")[2].removeprefix("__main__:")
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
