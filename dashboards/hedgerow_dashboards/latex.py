"""Tables for LaTeX that need only booktabs, and fit a given width. Lengths are in points.

Text is wrapped here, from estimates of its width, because LaTeX cannot move columns that do not fit. A table that is
still too wide continues below itself with its first columns repeated, and one that is too long in another float.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import ceil
from typing import NamedTuple

from hedgerow_dashboards.text import WIDTHS, Cell, slug, wrap

_GAP = 10  # between columns
_LINE = 9.5
_HEIGHT = 500  # of a float with its caption; an article's page holds 550
_NARROWEST_HEADER, _LONGEST_WORD = 36, 64  # that a header keeps whole
_TYPE = rf"\centering\fontsize{{8}}{{{_LINE}}}\selectfont\setlength{{\tabcolsep}}{{{_GAP / 2:g}pt}}%"
_OPENING = r"""% Needs \usepackage{booktabs}. Inside a float of your own, this file gives the table without its caption.
\ifcsname @captype\endcsname
  \long\def\hedgerowtable#1#2#3{{#3}}%
\else
  \long\def\hedgerowtable#1#2#3{\begin{#1}[tbp]#2\smallskip#3\end{#1}}%
\fi
"""


class _Set(NamedTuple):
    """A cell or a row as LaTeX, with the room that it takes."""

    code: str
    width: float
    lines: int


def table(name: str, title: str, caption: str, grid: Sequence[Sequence[Cell]], text_columns: int, width: str) -> str:
    """The first row of `grid` is the header. `width` is one of `WIDTHS`; what is too wide for a column takes both."""
    room = WIDTHS[width]
    columns = _wrapped(list(zip(*grid)), text_columns, room)
    if width == "column" and _width(columns) > room:
        return table(name, title, caption, grid, text_columns, "page")
    keys, aligns = columns[:text_columns], "l" * text_columns
    blocks = [keys + block for block in _side_by_side(columns[text_columns:], room - _width(keys))]
    kind = "table" if max(map(_width, blocks)) <= WIDTHS["column"] and width != "page" else "table*"
    caption_lines = ceil(1.3 * _measure(f"Table 10: {title}. {caption}") / WIDTHS[width if "*" in kind else "column"])
    floats = []
    for place, tabulars in enumerate(_floats(blocks, aligns, max(_HEIGHT - 12 * caption_lines, 120))):
        words = f"{title}, continued." if place else f"{title}. {caption}"
        label = "" if place else rf"\label{{tab:{slug(name)}}}"
        heading = rf"\caption[{{{_paragraph(title)}}}]{{{_paragraph(words)}}}{label}"
        body = "\\par\\medskip\n".join(tabulars)
        floats.append(f"\\hedgerowtable{{{kind}}}{{{heading}}}{{%\n{_TYPE}\n{body}\\par}}%\n")
    return _OPENING + "".join(floats)


def _wrapped(columns: list[Sequence[Cell]], text_columns: int, room: float) -> list[list[_Set]]:
    """Wraps words no more than it takes to fit all columns side by side, or else until the first ones leave room."""
    for share in (1, 0.45, min(0.3, 1 / (text_columns + 2))):
        done = [[_cell(cell, share * room, "l") for cell in column] for column in columns[:text_columns]]
        left = room - _width(done) - _GAP
        for header, *cells in columns[text_columns:]:
            body = [_cell(cell, left, "r") for cell in cells]
            words = (min(_measure(word), _LONGEST_WORD) for word in f"{header.text} {header.detail}".split())
            widest = max([_NARROWEST_HEADER, *words, *(cell.width for cell in body)])
            done.append([_cell(header, min(widest, left) if share < 1 else left, "r"), *body])
        if _width(done) <= room:
            break
    return done


def _width(columns: Sequence[Sequence[_Set]]) -> float:
    return sum(max(cell.width for cell in column) + _GAP for column in columns)


def _side_by_side(columns: list[list[_Set]], room: float) -> list[list[list[_Set]]]:
    """The fewest groups of about equally many columns, such that each fits."""
    widths = [_width([column]) for column in columns]
    for count in range(max(1, ceil(sum(widths) / max(room, 1))), len(columns) + 1):
        size = ceil(len(columns) / count)
        starts = range(0, len(columns), size)
        if size == 1 or all(sum(widths[start : start + size]) <= room for start in starts):
            return [columns[start : start + size] for start in starts]
    return [[column] for column in columns] or [[]]


def _floats(blocks: list[list[list[_Set]]], aligns: str, height: float) -> Iterator[list[str]]:
    """The tabulars of each float."""
    tabulars: list[str] = []
    used = 0.0
    for block in blocks:
        for rows in _pages(list(zip(*block)), height):
            if tabulars and used + _height(rows) > height:
                yield tabulars
                tabulars, used = [], 0
            header, *body = (" & ".join(cell.code for cell in row) + r" \\" for row in rows)
            lines = [rf"\begin{{tabular}}{{{aligns.ljust(len(block), 'r')}}}", r"\toprule", header, r"\midrule", *body]
            tabulars.append("\n".join([*lines, r"\bottomrule", r"\end{tabular}"]))
            used += _height(rows)
    yield tabulars


def _pages(rows: list[Sequence[_Set]], height: float) -> Iterator[list[Sequence[_Set]]]:
    """Runs of rows that fit the height, each under the header."""
    header, *body = rows
    page, used = [header], _height([header])
    for row in body:
        if len(page) > 1 and used + _row_height(row) > height:
            yield page
            page, used = [header], _height([header])
        page.append(row)
        used += _row_height(row)
    yield page


def _row_height(row: Sequence[_Set]) -> float:
    return _LINE * max(cell.lines for cell in row)


def _height(rows: Sequence[Sequence[_Set]]) -> float:
    return 22 + sum(map(_row_height, rows))  # with the rules, and the gap to the next tabular


@lru_cache(maxsize=2**14)
def _cell(cell: Cell, most: float, align: str) -> _Set:
    weight, form = (1.16, r"\textbf{{{}}}") if cell.tone == "best" else (1, "{}")
    text, detail = wrap(cell.text, most / weight, _measure), wrap(cell.detail, most, _measure) if cell.detail else []
    lines = [form.format(escape(line)) for line in text]
    if cell.mark:  # it hangs into the gap, so that digits stay aligned
        lines[-1] += rf"\rlap{{\textsuperscript{{{escape(cell.mark)}}}}}"
    lines += [rf"{{\fontsize{{7}}{{{_LINE}}}\selectfont {escape(line)}}}" for line in detail]
    width = max([weight * _measure(line) for line in text] + [_measure(line) for line in detail])
    code = r"\\".join(lines)
    if len(lines) > 1:
        code = rf"\begin{{tabular}}[t]{{@{{}}{align}@{{}}}}{code}\end{{tabular}}"
    return _Set(code, width, len(lines))


def _paragraph(text: str) -> str:
    """A long label may break anywhere that it has to."""
    return " ".join(r"\allowbreak{}".join(map(escape, wrap(word, 120, _measure))) for word in text.split())


# The widest of each kind in Computer Modern at 8 points, which is wider than the other usual faces.
_CHARACTER_WIDTHS = {
    char: width
    for chars, width in {
        "il.,:;'!|[]": 2.4,
        " -fjI": 3.1,
        "()rst": 3.4,
        "0123456789aceoz/*?$": 4.3,
        "bdghknpquvxy": 4.75,
        "mMW%@#&—…→←": 8.8,
    }.items()
    for char in chars
}


@lru_cache(maxsize=2**14)
def _measure(text: str) -> float:
    return sum(_CHARACTER_WIDTHS.get(char) or (48 if "Umathchar" in _character(char) else 7.1) for char in text)


_GREEK = {
    char: unicodedata.name(char).split()[-1].lower().replace("lamda", "lambda").replace("epsilon", "varepsilon")
    for char in "αβγδεζηθικλμνξπρστυφχψω"
}
_MATH = (
    _GREEK
    | {char: _GREEK[char.lower()].capitalize() for char in "ΓΔΘΛΞΠΣΦΨΩ"}
    | {"±": "pm", "×": "times", "÷": "div", "·": "cdot", "≤": "leq", "≥": "geq", "≠": "neq", "≈": "approx"}
    | {"∞": "infty", "→": "rightarrow", "←": "leftarrow", "↑": "uparrow", "↓": "downarrow", "√": "surd", "µ": "mu"}
)
_SPECIAL = (
    {char: f"\\{char}" for char in "#$%&_{}"}
    | {char: f"$\\{name}$" for char, name in _MATH.items()}
    | {char: f"$^{{{plain}}}$" for char, plain in zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", "0123456789+-")}
    | {char: f"$_{{{plain}}}$" for char, plain in zip("₀₁₂₃₄₅₆₇₈₉", "0123456789")}
    | {
        char: f"\\text{name}{{}}"
        for char, name in {
            "\\": "backslash",
            "~": "asciitilde",
            "^": "asciicircum",
            "<": "less",
            ">": "greater",
            "|": "bar",
            "–": "endash",
            "—": "emdash",
            "…": "ellipsis",
            "“": "quotedblleft",
            "”": "quotedblright",
            "\u2018": "quoteleft",
            "\u2019": "quoteright",
            "†": "dagger",
        }.items()
    }
    | {'"': r'\texttt{"}', "`": r"\`{}", "−": "$-$", "°": r"$^\circ$"}
    | {"[": "{[}", "*": "{*}"}  # these two would be read as options of the line break before them
)
_ACCENTED = re.compile("[A-Za-z][\u0300-\u0304\u0308\u030a\u030c\u0327]|[ßæÆøØłŁ]")


@lru_cache(maxsize=2**14)
def escape(text: str) -> str:
    """Text that prints as typed."""
    return re.sub("-(?=-)", "-{}", "".join(map(_character, " ".join(text.split()))))


def _character(char: str) -> str:
    if char in _SPECIAL or " " <= char <= "~":
        return _SPECIAL.get(char, char)
    if char < "\u0180" and _ACCENTED.fullmatch(unicodedata.normalize("NFD", char)):
        return char
    # pdfLaTeX stops at other characters, so it gets their numbers; XeLaTeX and LuaLaTeX get the characters.
    return rf"\ifdefined\Umathchar\symbol{{{ord(char)}}}\else{{[}}U+{ord(char):04X}]\fi{{}}"
