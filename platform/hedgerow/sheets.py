"""The one reader of users' tables. A sheet gives what its tidy form would, or an error that names the cause."""

import csv
import io
import os
import re
import unicodedata
from collections.abc import Sequence
from itertools import islice
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from hedgerow.errors import InputError

MAX_BYTES = 10**9
MAX_CELLS = 50_000_000
HEADER_WITHIN = 100  # lines

_NUMBER = r"[+-]?(([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?|(?i:nan|inf|infinity))"
_GROUPED = r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}"  # 1,234 may be a little over one, or over a thousand


def read_sheet(
    source: str | os.PathLike[str] | pd.DataFrame,
    numbers: Sequence[str] = (),
    texts: Sequence[str] = (),
    *,
    either: Sequence[str] = (),
    optional: Sequence[str] = (),
    may_fail: Sequence[str] = (),
) -> pd.DataFrame:
    """A CSV, TSV or Parquet file, or a DataFrame, with the asked columns under the asked names.

    `numbers` become floats and `texts` text, with NaN for a blank cell and for nothing else. A column of `either`
    counts as numbers if most of its cells are. Asked columns must exist, unless they are also named in `optional`.
    In the columns of `may_fail`, the word "failed" is read as infinity.
    Other columns are kept as they are. Blank rows and repeats of the header are dropped.

    The index is what a user would call each row: the "line" of a text file, the "row" of a Parquet file, or a
    DataFrame's own.
    """
    names = list(dict.fromkeys([*numbers, *texts, *either]))
    try:
        sheet = source if isinstance(source, pd.DataFrame) else _load(Path(source), names)
        separator = sheet.attrs.get("separator")
        sheet = _filled_rows(_renamed(sheet, names, optional), names)
        present = [name for name in names if name in sheet]
        numeric = [name for name in present if name in numbers or (name not in texts and _mostly_numbers(sheet[name]))]
        written = {name: _as_text(_plain_numbers(sheet[name])) for name in numeric if not _is_numeric(sheet[name])}
        for name in written.keys() & may_fail:
            written[name] = written[name].mask(written[name].str.lower() == "failed", "inf")
        _check_numbers(written, separator)
        for name in present:
            sheet[name] = _as_numbers(written.get(name, sheet[name])) if name in numeric else _as_names(sheet[name])
        _refuse_summary(sheet, numeric)
    except InputError as error:
        raise InputError(str(error) if isinstance(source, pd.DataFrame) else f"{source}: {error}") from None
    sheet.attrs.pop("separator", None)
    return sheet


def _load(path: Path, names: list[str]) -> pd.DataFrame:
    if path.suffix.lower() in (".xlsx", ".xlsm", ".xls", ".ods", ".numbers"):
        raise InputError("workbooks are not read; save the sheet as CSV UTF-8")
    try:
        if (size := path.stat().st_size) > MAX_BYTES:
            raise InputError(f"the file has {size:,} bytes, and the limit is {MAX_BYTES:,}")
        if path.suffix.lower() in (".parquet", ".pq"):
            return _from_parquet(path)
        return _from_text(path.read_text(encoding="utf-8-sig"), names)
    except UnicodeDecodeError:
        raise InputError("the file is not UTF-8 text; save it as CSV UTF-8") from None
    except (OSError, csv.Error, pa.ArrowException) as error:
        raise InputError(f"cannot read the file: {getattr(error, 'strerror', None) or error}") from None


def _check_size(n_rows: int, n_columns: int) -> None:
    if n_rows * n_columns > MAX_CELLS:
        raise InputError(f"the table has {n_rows:,} rows of {n_columns:,} cells, and the limit is {MAX_CELLS:,} cells")


def _from_parquet(path: Path) -> pd.DataFrame:
    with pq.ParquetFile(path) as file:
        _check_size(file.metadata.num_rows, file.metadata.num_columns)
        sheet = file.read().to_pandas(ignore_metadata=True)
    return sheet.set_axis(pd.RangeIndex(1, len(sheet) + 1, name="row"))


def _from_text(text: str, names: list[str]) -> pd.DataFrame:
    """Every cell as text, so that pandas guesses nothing."""
    if "\0" in text:
        raise InputError("the file holds NUL characters, so it is not UTF-8 text; save it as CSV UTF-8")
    skipped, separator, header = _find_header(text, names)
    body = text.split("\n", skipped)[-1].rstrip("\n")
    n_lines, width = body.count("\n") + 1, len(header)
    _check_size(n_lines, width)
    too_long = f"has more cells than the header's {width}; put quotes around a cell that holds {separator!r}"
    try:
        cells = pd.read_csv(
            io.BytesIO(body.encode()),
            sep=separator,
            names=range(width + 1),  # one to spare, for rows that end with a separator
            dtype="str",
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        if found := re.search(r"fields in line (\d+)", str(error)):
            raise InputError(f"line {int(found[1]) + skipped} {too_long}") from None
        if found := re.search(r"inside string starting at row (\d+)", str(error)):
            raise InputError(f"line {int(found[1]) + skipped + 1} opens a quote that is never closed") from None
        raise InputError(f"cannot read the file: {error}") from None
    heights = np.ones(len(cells), int)
    if len(cells) < n_lines:  # some quoted cells hold line breaks
        heights += sum(cells[column].str.count("\n").to_numpy() for column in cells)
    cells.index = pd.Index(skipped + 1 + heights.cumsum() - heights, name="line")
    if (spare := _as_text(cells.pop(width)).notna()).any():
        raise InputError(f"line {spare.idxmax()} {too_long}")
    sheet = cells.iloc[1:].set_axis(header, axis="columns")
    sheet.attrs["separator"] = separator
    return sheet


def _find_header(text: str, names: list[str]) -> tuple[int, str, list[str]]:
    """The lines above the header, the separator and the header: the first row that holds most of the names."""
    lines, wanted = text[:1_000_000].split("\n"), set(map(_folded, names))
    best, most = None, (0, 0)
    for separator in ",;\t":
        reader, skipped = csv.reader((f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True), 0
        for row in islice(reader, HEADER_WITHIN):
            found = len(wanted.intersection(map(_folded, row)))
            # With no name in sight, the fullest row is the one to show in the error.
            if (score := (found, 0 if found else sum(bool(cell.strip()) for cell in row))) > most:
                best, most = (skipped, separator, row), score
            skipped = reader.line_num
    if best is None:
        raise InputError(f"there is no header in the first {HEADER_WITHIN} lines")
    return best


def _folded(header: Any) -> str:
    """A header without its letter case, and with spaces for underscores."""
    return " ".join(unicodedata.normalize("NFKC", str(header)).casefold().replace("_", " ").split())


def _renamed(sheet: pd.DataFrame, names: list[str], optional: Sequence[str]) -> pd.DataFrame:
    """An exact header comes before one that differs in case, so `T` and `t` may be two columns."""
    headers, renamed = [str(header).strip() for header in sheet.columns], list(sheet.columns)
    folded = [None if header in names else _folded(header) for header in headers]
    for name in names:
        places = [j for j, header in enumerate(headers) if header == name.strip()]
        if not places and sum(_folded(other) == _folded(name) for other in names) == 1:
            places = [j for j, header in enumerate(folded) if header == _folded(name)]
        if not places and name not in optional:
            raise InputError(f"the column '{name}' is missing; the columns are {', '.join(map(repr, headers)):.500}")
        # pandas reads a second `yield` as `yield.1`.
        copies = {f"{headers[j]}.1" for j in places} - set(names)
        if len(places := places + [j for j, header in enumerate(headers) if header in copies]) > 1:
            both = " and ".join(f"{j + 1} ('{headers[j]}')" for j in places[:2])
            raise InputError(f"columns {both} could both be '{name}'; rename or remove one")
        for j in places:
            renamed[j] = name
    return sheet.set_axis(renamed, axis="columns")


def _filled_rows(sheet: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Without blank rows, and without the headers of further files that were pasted below."""
    blank = np.arange(len(sheet))
    for _, column in sheet.items():
        cells = column.iloc[blank]
        blank = blank[(cells if _is_numeric(cells) else _as_text(cells)).isna()]
    asked = [name for name in names if name in sheet]
    repeats = np.arange(len(sheet) if asked and not any(_is_numeric(sheet[name]) for name in asked) else 0)
    for name in asked:
        cells = _as_text(sheet[name].iloc[repeats]).str.lstrip("\ufeff").str.lower().str.replace("_", " ")
        repeats = repeats[cells == name.lower().replace("_", " ")]
    keep = np.ones(len(sheet), bool)
    keep[blank] = keep[repeats] = False
    return sheet.loc[keep]


def _is_numeric(column: pd.Series) -> bool:
    return column.dtype.kind in "fiub"


def _as_text(column: pd.Series) -> pd.Series:
    text = column.astype("str").str.strip()
    return text.mask(text == "")


def _plain_numbers(column: pd.Series) -> pd.Series:
    """Python's True and Fraction(1, 2) are numbers, though their text is not."""
    if column.dtype != object:
        return column
    return column.map(lambda cell: float(cell) if isinstance(cell, Real | np.bool_) else cell)


def _as_names(column: pd.Series) -> pd.Series:
    """Equal-looking names become equal, and the 3.0 that pandas makes of a 3 beside a blank is "3" again."""
    text = _as_text(column)
    if column.dtype.kind == "f":
        return text.str.removesuffix(".0")
    return text if text.dropna().str.isascii().all() else text.str.normalize("NFC").str.replace("\xa0", " ")


def _reads_as_number(text: pd.Series) -> pd.Series:
    return text.str.replace("−", "-").str.fullmatch(_NUMBER)


def _mostly_numbers(column: pd.Series) -> bool:
    if _is_numeric(column):
        return column.dtype.kind != "b"
    return column.dtype.kind in "mM" or _reads_as_number(_as_text(column).dropna()).mean() > 0.5


def _as_numbers(column: pd.Series) -> Any:
    if _is_numeric(column):
        return column.to_numpy(float, na_value=np.nan)
    plain = column.str.replace("−", "-").str.replace(",", ".")
    return np.array(pa.array(plain).cast(pa.float64()))  # correctly rounded, unlike pandas.to_numeric


def _first(cells: pd.Series) -> str:
    place = "line" if cells.index.name == "line" else "row"
    return f"{place} {cells.index[0]}, column '{cells.name}': {cells.iloc[0]!r:.60}"


def _check_numbers(columns: dict[str, pd.Series], separator: str | None) -> None:
    """Every filled cell is a number, and the whole sheet has one decimal mark that cannot be mistaken."""
    for text in columns.values():
        if len(wrong := text[text.notna() & ~_reads_as_number(text)]):
            raise InputError(f"{_first(wrong)} {_cause(wrong.iloc[0])}")
    points, commas = (
        [cells for text in columns.values() if len(cells := text[text.str.contains(mark, regex=False)])]
        for mark in ".,"
    )
    if points and commas:
        fix = "use one decimal mark, and none between thousands"
        raise InputError(f"{_first(commas[0])} has a comma, but {_first(points[0])} has a point; {fix}")
    doubtful = commas or (points if separator == ";" else [])  # semicolons are the custom where points group digits
    if doubtful and all(cells.str.replace("−", "-").str.fullmatch(_GROUPED).all() for cells in doubtful):
        fix = "write thousands without a mark, or give a decimal one more digit, such as a final 0"
        raise InputError(f"{_first(doubtful[0])} may be a decimal or thousands; {fix}")


def _cause(cell: str) -> str:
    if re.search(r"\d:\d\d|^\d{1,4}([-/.])\d\d?\1\d+$|^\d+ days?\b", cell):
        return "is a date or a duration; give it as a number, such as minutes"
    if re.fullmatch(r"[+-]?\d{1,3}([.,'\s]\d{3})+([.,]\d+)?", cell):
        return "has marks between its thousands; remove them"
    if cell.startswith("#"):
        return "is a spreadsheet's error, not a number; mend the cell, or leave it blank"
    return "is not a number; write a plain number, or leave the cell blank"


def _refuse_summary(sheet: pd.DataFrame, numeric: list[str]) -> None:
    """A last row of totals or means would pass for a result."""
    if len(sheet) < 3 or not re.fullmatch(r"(totals?|sum|mean|average):?", _folded(sheet.iloc[-1, 0])):
        return
    above, last = sheet[numeric].iloc[:-1], sheet[numeric].iloc[-1]
    for summary in (above.sum(), above.mean()):
        if last.notna().any() and np.isclose(last, summary, rtol=0.01)[last.notna()].all():
            raise InputError(f"{_first(sheet.iloc[-1:, 0])} sums up the rows above it; remove that row")
