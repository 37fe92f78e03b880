"""Counts that may grow with the number of variables: 30, 2d, 2d+2, 2(d+1), 50d^2."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator

_FORM = re.compile(r"(\d*)\*?(?:d(\^2)?([+-]\d+)?|\(d([+-]\d+)\))")


def _tidy(count: Any) -> int | str:
    text = str(count).replace(" ", "").lower().removesuffix(".0")
    if text.isdecimal() and int(text) > 0:
        return int(text)
    if not _FORM.fullmatch(text):
        raise ValueError("expected a positive whole number, or a number per variable such as 2d or 2d+2")
    return text


Count = Annotated[int | str, BeforeValidator(_tidy)]


def resolve_count(count: int | str, n_variables: int) -> int:
    """The count for a problem with that many variables."""
    if not (form := _FORM.fullmatch(str(count))):
        return int(count)
    factor, squared, added, inner = form.groups()
    return int(factor or 1) * (n_variables + int(inner or 0)) ** (2 if squared else 1) + int(added or 0)
