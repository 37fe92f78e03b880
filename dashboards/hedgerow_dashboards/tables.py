"""A table, and its text as CSV, Markdown and LaTeX. Users' labels stay plain text in each."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from hedgerow_dashboards import latex
from hedgerow_dashboards.text import Cell as Cell

Row = Sequence[Cell | str]
_SIGNS = tuple("=+-@\t\r'")


@dataclass(frozen=True)
class Table:
    name: str  # identifies it within a report, and names its files
    title: str
    caption: str
    header: Row
    rows: Sequence[Row]
    data: pd.DataFrame  # the numbers behind it, unrounded, one row per observation
    text_columns: int = 1  # how many of the first columns are words, and so aligned left

    @cached_property
    def files(self) -> dict[str, str]:
        """By suffix."""
        return {"csv": self.csv(), "md": self.markdown(), "tex": self.latex()}

    def csv(self) -> str:
        """`read_csv` gives the data back."""
        text = io.StringIO()
        cells = self.data.to_numpy(object, na_value=None, copy=True)
        for place, kind in enumerate(self.data.dtypes):
            if kind.kind == "O":
                cells[:, place] = np.fromiter(map(_no_formula, cells[:, place]), object)
        csv.writer(text, lineterminator="\n").writerows([map(_no_formula, self.data), *cells.tolist()])
        return text.getvalue()

    def markdown(self) -> str:
        rule = [":--" if place < self.text_columns else "--:" for place in range(len(self.header))]
        header, *rows = (list(map(_markdown_cell, row)) for row in self._grid)
        lines = "".join(f"| {' | '.join(row)} |\n" for row in [header, rule, *rows])
        return f"**{_markdown(self.title)}.** {_markdown(self.caption)}\n\n{lines}"

    def latex(self, width: str = "text") -> str:
        """A float with its caption, to \\input where a line is as wide as a `column`, the `text` or the `page`."""
        return latex.table(self.name, self.title, self.caption, self._grid, self.text_columns, width)

    @cached_property
    def _grid(self) -> list[list[Cell]]:
        return [[Cell(cell) if isinstance(cell, str) else cell for cell in row] for row in [self.header, *self.rows]]


def read_csv(path: str | PathLike[str]) -> pd.DataFrame:
    """An exported table with its labels as they are in `runs`, so that the two can be joined."""
    labels = dict.fromkeys(["problem", "strategy", "baseline", "member", "origin", "run_id"], str)
    frame = pd.read_csv(path, dtype=labels, keep_default_na=False, na_values=[""])
    for name in [name for name, kind in frame.dtypes.items() if kind.kind == "O"]:
        frame[name] = frame[name].map(_as_typed)
    return frame.rename(columns=_as_typed)


def _no_formula(value: Any) -> Any:
    """Spreadsheets run a cell that begins with a sign, but not after a quote. A quote gains one too, to be undone."""
    return f"'{value}" if isinstance(value, str) and value.startswith(_SIGNS) else value


def _as_typed(value: Any) -> Any:
    return value.removeprefix("'") if isinstance(value, str) else value


def _markdown_cell(cell: Cell) -> str:
    return f"**{_markdown(str(cell))}**" if cell.tone == "best" else _markdown(str(cell))


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", " ".join(text.split()))
