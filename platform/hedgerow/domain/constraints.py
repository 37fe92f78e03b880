"""Constraints as users write them, parsed into linear forms. Nothing is ever evaluated as code."""

import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np

from hedgerow.domain.variables import Choices, Variable
from hedgerow.numerics.arrays import Array

Form = dict[str | None, float]  # a coefficient for each name, and the constant under None

_NUMBER = re.compile(r"([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_WORDS = re.compile(r"[^\W\d][\w.%]*( +\w[\w.%]*)*")
_UNIT = re.compile(r" *\[[^][]*\]| +\([^()]*\)")  # as in "stress (MPa)" or "g[0]"
_QUOTED = re.compile(r"`[^`]+`")
_SIGN = re.compile(r"\*\*|[<>=!]=|\S")
_SPELLINGS = {"≤": "<=", "≥": ">=", "\N{MINUS SIGN}": "-", "\N{MULTIPLICATION SIGN}": "*"}
_COMPARISONS = ("<=", ">=", "==")
_MAX_DEPTH = 50
_NOT_LINEAR = "it must be linear, as in 'a + 2 * b <= 3'; return anything else from the function, and limit it by name"


class Constraint(NamedTuple):
    """Σ coefficient × name ≤ bound, or = bound."""

    terms: tuple[tuple[str, float], ...]
    bound: float
    is_equality: bool

    @property
    def names(self) -> list[str]:
        return [name for name, _ in self.terms]


def coefficients(constraints: Sequence[Constraint], names: Sequence[str]) -> Array:
    """K × len(names)."""
    rows = [dict(constraint.terms) for constraint in constraints]
    return np.reshape([[row.get(name, 0.0) for name in names] for row in rows], (len(rows), len(names)))


def read_constraint(text: str, variables: Mapping[str, Variable], objectives: Collection[str]) -> list[Constraint]:
    """One constraint, or two for a range such as '1 <= a + b <= 2'. Each is on variables alone, or on none."""
    try:
        constraints = _Parser(list(_tokens(text, [*variables, *objectives]))).comparisons()
        for constraint in constraints:
            _check(constraint, variables)
    except ValueError as error:
        raise ValueError(f"in {text!r:.200}: {error}") from None
    return constraints


def _check(constraint: Constraint, variables: Mapping[str, Variable]) -> None:
    known = [name for name in constraint.names if name in variables]
    others = [name for name in constraint.names if name not in variables]
    if not constraint.terms:
        raise ValueError("it limits nothing; name a variable, an objective or an outcome")
    if not all(map(math.isfinite, [constraint.bound, *dict(constraint.terms).values()])):
        raise ValueError("a number is too large to compute with")
    if unordered := [name for name in known if isinstance(variables[name], Choices)]:
        raise ValueError(f"'{unordered[0]}' has choices, which are not numbers; use `values`, or a table of the rows")
    if known and others:
        near = get_close_matches(others[0].lower(), variables, n=1)
        fix = f"did you mean '{near[0]}'?" if near else "return the whole expression from the function, and limit that"
        raise ValueError(f"'{others[0]}' is not a variable, but '{known[0]}' is, and the two kinds do not mix; {fix}")
    if others and constraint.is_equality:
        raise ValueError(f"'{others[0]}' is not a variable, so it cannot be held exactly; give a range with <= and >=")


def _tokens(text: str, known: Sequence[str]) -> Iterator[Form | str]:
    """Numbers and names as forms, and signs as text. The longest reading wins, so names may hold any character."""
    rest = text.strip()
    while rest:
        readings: list[tuple[int, Form | str]] = []
        if number := _NUMBER.match(rest):
            readings.append((number.end(), {None: float(number[0])}))
        if quoted := _QUOTED.match(rest):
            readings.append((quoted.end(), {quoted[0][1:-1]: 1.0}))
        readings += [(len(name), {name: 1.0}) for name in known if name and rest.startswith(name)]
        if words := _WORDS.match(rest):
            unit = _UNIT.match(rest, words.end())
            end = unit.end() if unit and set(re.findall(r"\w+", unit[0])).isdisjoint(known) else words.end()
            readings.append((end, {rest[:end]: 1.0}))
        if sign := _SIGN.match(rest):
            readings.append((sign.end(), _SPELLINGS.get(sign[0], sign[0])))
        length, token = max(readings, key=lambda reading: reading[0])
        yield token
        rest = rest[length:].lstrip()


def _scaled(form: Form, factor: float) -> Form:
    return {name: factor * value for name, value in form.items()}


def _added(first: Form, second: Form, sign: float) -> Form:
    return first | {name: first.get(name, 0.0) + sign * value for name, value in second.items()}


class _Parser:
    """Recursive descent: comparisons of sums, of products, of factors."""

    def __init__(self, tokens: list[Form | str]) -> None:
        self.left = ["", *reversed(tokens)]  # the next token is the last, and "" marks the end

    def comparisons(self) -> list[Constraint]:
        constraints, before = [], self._sum(0)
        while sign := self._take(*_COMPARISONS):
            after = self._sum(0)
            form = _added(after, before, -1) if sign == ">=" else _added(before, after, -1)
            terms = tuple((name, value) for name, value in form.items() if name is not None and value)
            constraints.append(Constraint(terms, -form.get(None, 0.0), sign == "=="))
            before = after
        if self.left[-1] or not constraints:
            raise self._unexpected("<=, >= or ==")
        return constraints

    def _sum(self, depth: int) -> Form:
        form = self._product(depth)
        while sign := self._take("+", "-"):
            form = _added(form, self._product(depth), 1 if sign == "+" else -1)
        return form

    def _product(self, depth: int) -> Form:
        form = self._factor(depth)
        while sign := self._take("*", "/"):
            factor = self._factor(depth)
            if sign == "*" and list(form) == [None]:
                form, factor = factor, form
            if list(factor) != [None]:
                raise ValueError(_NOT_LINEAR)
            if sign == "/" and not factor[None]:
                raise ValueError("it divides by zero")
            form = _scaled(form, factor[None] if sign == "*" else 1 / factor[None])
        return form

    def _factor(self, depth: int) -> Form:
        if depth > _MAX_DEPTH:
            raise ValueError("it is nested too deeply; multiply the brackets out")
        if sign := self._take("+", "-"):
            return _scaled(self._factor(depth + 1), 1 if sign == "+" else -1)
        if self._take("("):
            form = self._sum(depth + 1)
            if not self._take(")"):
                raise self._unexpected("')'")
            return form
        if isinstance(token := self.left[-1], str):
            raise self._unexpected("a name or a number")
        self.left.pop()
        return token

    def _take(self, *signs: str) -> str | None:
        return str(self.left.pop()) if self.left[-1] in signs else None

    def _unexpected(self, wanted: str) -> ValueError:
        token = self.left[-1]
        if not isinstance(token, str):
            name, value = next(iter(token.items()))
            return ValueError(f"a sign is missing before '{name or f'{value:g}'}'; write '2 * a', and leave units out")
        if token in ("<", ">", "="):
            return ValueError(f"compare with <=, >= or ==, not with {token}")
        if token in ("**", "^", "("):
            return ValueError(_NOT_LINEAR)
        if token == ",":
            return ValueError("write decimals with a point, and each constraint as its own entry of the list")
        fix = f" instead of '{token}'; put an unusual name in `backticks`" if token else " at the end"
        return ValueError(f"expected {wanted}{fix}")
