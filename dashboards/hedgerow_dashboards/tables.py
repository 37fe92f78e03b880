"""A table, and its text as CSV, Markdown and LaTeX. Users' labels stay plain text in each."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import pandas as pd


@dataclass(frozen=True)
class Cell:
    text: str
    detail: str = ""  # a second, quieter line
    strategy: bool = False  # the text is a strategy's label, and gets its colour
    tone: str = ""  # best (bold, in print too), good, bad or quiet
    link: str = ""  # a place in the dashboard

    def __str__(self) -> str:
        return f"{self.text} ({self.detail})" if self.detail else self.text


Row = Sequence[Cell | str]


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
        words = [name for name, kind in self.data.dtypes.items() if kind.kind == "O"]
        return self.data.assign(**{name: self.data[name].map(_no_formula) for name in words}).to_csv(
            index=False, lineterminator="\n"
        )

    def markdown(self) -> str:
        rule = [":--" if place < self.text_columns else "--:" for place in range(len(self.header))]
        header, *rows = ([_emphasised(cell, _markdown(str(cell)), "**{}**") for cell in row] for row in self._all_rows)
        lines = "".join(f"| {' | '.join(row)} |\n" for row in [header, rule, *rows])
        return f"**{_markdown(self.title)}.** {_markdown(self.caption)}\n\n{lines}"

    def latex(self) -> str:
        """A bare `tabular`, to \\input inside one's own float. It needs only booktabs."""
        header, *rows = (
            " & ".join(_emphasised(cell, _latex(str(cell)), r"\textbf{{{}}}") for cell in row) + r" \\"
            for row in self._all_rows
        )
        columns = ("l" * self.text_columns).ljust(len(self.header), "r")
        opening = [f"% {_latex(f'{self.title}. {self.caption}')}", rf"\begin{{tabular}}{{{columns}}}", r"\toprule"]
        return "\n".join([*opening, header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}", ""])

    @property
    def _all_rows(self) -> list[Row]:
        return [self.header, *self.rows]


def _emphasised(cell: Cell | str, text: str, bold: str) -> str:
    return bold.format(text) if isinstance(cell, Cell) and cell.tone == "best" else text


def _no_formula(value: Any) -> Any:
    """Spreadsheets run a cell that begins with one of these."""
    return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", " ".join(text.split()))


_LATEX = {char: f"\\{char}" for char in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r'\texttt{"}',
    "`": r"\`{}",
    "[": "{[}",  # these two would be read as options of the line break before them
    "*": "{*}",
    "−": "$-$",
    "±": r"$\pm$",
    "×": r"$\times$",
    "–": r"\textendash{}",
}
_GREEK = dict(
    zip(
        "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ",
        [
            "alpha",
            "beta",
            "gamma",
            "delta",
            "varepsilon",
            "zeta",
            "eta",
            "theta",
            "iota",
            "kappa",
            "lambda",
            "mu",
            "nu",
            "xi",
            "pi",
            "rho",
            "sigma",
            "tau",
            "upsilon",
            "phi",
            "chi",
            "psi",
            "omega",
            "Gamma",
            "Delta",
            "Theta",
            "Lambda",
            "Xi",
            "Pi",
            "Sigma",
            "Phi",
            "Psi",
            "Omega",
        ],
        strict=True,
    )
)
_ACCENTED = re.compile("[A-Za-z][\u0300-\u0304\u0308\u030a\u030c\u0327]|[ßæÆøØłŁ]")


@lru_cache(maxsize=4096)
def _latex(text: str) -> str:
    return re.sub("-(?=-)", "-{}", "".join(map(_latex_character, " ".join(text.split()))))


def _latex_character(char: str) -> str:
    if char in _GREEK:
        return f"$\\{_GREEK[char]}$"
    if char in _LATEX or " " <= char <= "~":
        return _LATEX.get(char, char)
    if char < "\u0180" and _ACCENTED.fullmatch(unicodedata.normalize("NFD", char)):
        return char
    # pdfLaTeX stops at other characters, so it gets their numbers; XeLaTeX and LuaLaTeX get the characters.
    return rf"\ifdefined\Umathchar\symbol{{{ord(char)}}}\else{{[}}U+{ord(char):04X}]\fi{{}}"
