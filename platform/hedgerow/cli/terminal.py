"""Plain output. Users' text is never read as markup or as control codes."""

import math
from collections.abc import Iterable, Sequence
from numbers import Number
from typing import Any


def printable(text: str) -> str:
    return "".join(c if c.isprintable() or c == "\n" else c.encode("unicode_escape").decode() for c in text)


def say(text: str = "") -> None:
    print(printable(text), flush=True)


def table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Numbers are aligned to the right."""
    rows = list(rows)
    lines = [list(header), *([_cell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines)]
    right = [any(isinstance(row[k], Number) for row in rows) for k in range(len(header))]
    for line in lines:
        cells = (cell.rjust(width) if flush else cell.ljust(width) for cell, width, flush in zip(line, widths, right))
        say("  " + "  ".join(cells).rstrip())


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return "-" if math.isnan(value) else f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else printable(str(value)).replace("\n", "\\n")
