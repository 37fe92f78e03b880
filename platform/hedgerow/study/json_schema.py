"""A JSON Schema of study files, for editors. It guides typing; `hedgerow plan` has the last word."""

from collections.abc import Mapping
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel

from hedgerow.contracts.part import Part
from hedgerow.loop.schedules import SCHEDULES
from hedgerow.study.form import Noise, ProblemKeys, StrategyKeys, StudyForm

Schema = dict[str, Any]
_SIMPLE = {bool: "boolean", int: "integer", float: "number", str: "string", NoneType: "null"}
_BESIDE_OPTIONS: dict[str, type[BaseModel]] = {"problem": ProblemKeys, "strategy": StrategyKeys}


def study_schema(parts: Mapping[str, Mapping[str, type[Part]]]) -> Schema:
    """`parts` are the installed classes, by kind and name."""
    study = _object(StudyForm)
    shapes = {
        "problems": _one_or_list(_reference("problem")),
        "strategies": _one_or_list(_reference("strategy")),
        "surrogate": _reference("surrogate"),
        "search": _reference("search"),
        "seeds": _one_or_list({"type": "integer", "minimum": 0}),
        "schedules": _one_or_list({"enum": list(SCHEDULES)}),
        "batch_sizes": _one_or_list({"type": "integer", "minimum": 1}),
    }
    for name, shape in shapes.items():
        study["properties"][name] = {"description": study["properties"][name]["description"], **shape}
    definitions = {kind: _entry(kind, classes) for kind, classes in parts.items()}
    return {"$schema": "http://json-schema.org/draft-07/schema#", **study, "definitions": definitions}


def _entry(kind: str, classes: Mapping[str, type[Part]]) -> Schema:
    name = {"anyOf": [{"enum": list(classes)}, {"type": "string", "pattern": ":"}]}
    shared = {"use": name}
    if beside := _BESIDE_OPTIONS.get(kind):
        shared |= _object(beside)["properties"] | {"sweep": {"additionalProperties": {"type": "array"}}}
    cases = []
    for use, part in classes.items():
        options: Schema = _object(part) | {"required": []}  # a sweep may give them
        options["properties"] |= dict.fromkeys(shared, True)
        cases.append({"if": {"properties": {"use": {"const": use}}}, "then": options})
    return {"anyOf": [name, {"type": "object", "required": ["use"], "properties": shared, "allOf": cases}]}


def _object(model: type[BaseModel]) -> Schema:
    fields = {field.alias or name: field for name, field in model.model_fields.items()}
    described = {name: _type(f.annotation) | {"description": f.description or ""} for name, f in fields.items()}
    required = [name for name, field in fields.items() if field.is_required()]
    return {"type": "object", "properties": described, "required": required, "additionalProperties": False}


def _type(annotation: Any) -> Schema:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _type(arguments[0])
    if origin is Literal:
        return {"enum": list(arguments)}
    if origin in (Union, UnionType):
        return {"anyOf": [_type(each) for each in arguments]}
    if origin in (list, tuple):
        return {"type": "array", "items": _type(arguments[0])}
    if origin is dict:
        return {"type": "object", "additionalProperties": _type(arguments[1])}
    if annotation is Noise:
        return {"anyOf": [{"type": ["number", "string"]}, _object(Noise)]}
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return _reference(annotation.kind) if issubclass(annotation, Part) else _object(annotation)
    return {"type": _SIMPLE[annotation]} if annotation in _SIMPLE else {}


def _reference(kind: str) -> Schema:
    return {"$ref": f"#/definitions/{kind}"}


def _one_or_list(item: Schema) -> Schema:
    return {"anyOf": [{"type": "array", "items": item}, item]}
