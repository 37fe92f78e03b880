"""Tables of finished experiments as problems: to evaluate a point is to look its row up."""

import hashlib
import logging
import unicodedata
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from pydantic import Field, ValidationInfo, field_validator, model_validator

import hedgerow
from hedgerow import Array, InputError, Objectives, Problem, Reference, Space, numerics
from hedgerow_problems.formula import inputs

if TYPE_CHECKING:
    import pandas as pd

MAX_ROWS = 1_000_000
MAX_CHOICES = 10_000  # in one column
_MAX_VALUES = 1000  # a column of more distinct numbers is described by its range


@dataclass(frozen=True)
class Rows:
    """A table as numbers. It travels to workers inside its problem, so they need no file."""

    content: str  # a hash of the space's variables and of the numbers
    described: str  # the space as JSON
    settings: Array = field(compare=False)  # n × d distinct native rows, in the order of `_keys`
    results: Array = field(compare=False)  # n × (M + O): the objectives, then the outcomes


def _keys(rows: Array) -> Any:
    """One sortable item per row."""
    return np.ascontiguousarray(rows + 0.0, dtype=">f8").view(f"V{8 * rows.shape[1]}")[:, 0]


@lru_cache(4)
def _indexed(rows: Rows) -> tuple[Space, Any]:
    """Built once in each process, and not for each run."""
    return Space.model_validate_json(rows.described).with_candidates(rows.settings), _keys(rows.settings)


class Lookup(Problem):
    """A finite problem: write `rows`."""

    def rows(self) -> Rows:
        raise NotImplementedError

    def space(self) -> Space:
        return _indexed(self.rows())[0]

    def evaluate(self, x: Array) -> Array:
        return self.measure(x)[0]

    def measure(self, x: Array) -> tuple[Array, dict[str, Array]]:
        x, (space, keys) = inputs(self, x), _indexed(self.rows())
        found = np.searchsorted(keys, _keys(x)).clip(max=len(keys) - 1)
        if (absent := keys[found] != _keys(x)).any():
            raise InputError(f"{self.name} has no row {x[absent][0].tolist()}; a choice is given by its position")
        values, outcomes = np.hsplit(self.rows().results[found], [len(space.objectives)])
        return values, dict(zip(space.outcomes, outcomes.T))

    def best_front(self) -> Array | None:
        space, rows = self.space(), self.rows()
        values, outcomes = np.hsplit(rows.results, [len(space.objectives)])
        feasible = (space.violations(values, outcomes) <= 0).all(axis=1) & ~np.isnan(values).any(axis=1)
        if space.domain.size != len(values):  # constraints on the variables rule some rows out
            feasible &= space.domain.contains(space.to_unit(rows.settings))
        if not feasible.any():
            raise InputError(f"no row of {self.name} meets all the constraints; loosen one")
        return np.unique(values[feasible][numerics.nondominated(values[feasible] * space.signs)], axis=0)

    def is_cheap(self) -> bool:
        return True

    def noise_free(self) -> bool:
        return True

    def prepare(self) -> None:
        self.space()


class Table(Lookup):
    """Your own table of results, of up to a million rows. Strategies choose among its rows."""

    incidental = ("label", "file")

    file: str = Field(description="A CSV, TSV or Parquet file, relative to the study file")
    variables: tuple[str, ...] = Field(min_length=1, description="The columns of the settings; text makes choices")
    objectives: Objectives = Field(description="Each objective's column and direction, `minimize` or `maximize`")
    reference: Reference = Field(None, description="By default a tenth of each column's range beyond its worst value")
    constraints: tuple[str, ...] = Field((), description='Limits on any columns of numbers, such as "purity >= 95"')
    choices: tuple[str, ...] = Field((), description="Variables whose cells are names as written, even if numbers")
    repeats: Literal["refuse", "mean"] = Field("refuse", description="What to do with rows of the same settings")
    blanks: Literal["refuse", "skip", "fail"] = Field(
        "refuse", description="A row with a blank result may be left out, or be an evaluation that fails"
    )
    content: str | None = Field(None, description="A hash of the rows, which is filled in; if given, it must match")

    _rows: Rows | None = None

    @field_validator("file", mode="before")
    @classmethod
    def _locate(cls, file: Any, info: ValidationInfo) -> Any:
        if not isinstance(file, str | Path):
            return file
        folder = (info.context or {}).get("folder") or Path()
        return str((folder / Path(str(file).replace("\\", "/")).expanduser()).resolve())

    @field_validator("variables", "constraints", "choices", mode="before")
    @classmethod
    def _listed(cls, names: Any) -> Any:
        return [names] if isinstance(names, str) else names or ()

    @model_validator(mode="after")
    def _load(self) -> Self:
        if self._rows is not None:
            return self
        names = [*self.variables, *self.objectives]
        if twice := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"'{twice[0]}' is named twice among the variables and objectives")
        if unknown := [name for name in self.choices if name not in self.variables]:
            raise ValueError(f"`choices` names '{unknown[0]}', which is not among the variables")
        self._rows = rows = self._tabulated(self._complete(self._sheet()))
        if self.content not in (None, rows.content):
            raise ValueError(f"{self.file} holds other rows than `content` says; remove that option to accept them")
        vars(self)["content"] = rows.content  # frozen, but for this one step
        self.space()
        return self

    @property
    def name(self) -> str:
        return self.label or f"table({Path(self.file).name})"

    def rows(self) -> Rows:
        assert self._rows is not None
        return self._rows

    def _space(self, variables: dict[str, Any], reference: Any = None) -> Space:
        return Space(variables=variables, objectives=self.objectives, reference=reference, constraints=self.constraints)

    def _sheet(self) -> "pd.DataFrame":
        """The variables, the objectives and the outcomes, in that order."""
        sheet = hedgerow.read_sheet(self.file, list(self.objectives), self.choices, either=self.variables)
        if not 1 <= len(sheet) <= MAX_ROWS:
            raise InputError(f"{self.file} has {len(sheet):,} rows, and a table has 1 to {MAX_ROWS:,}")
        for name in self.variables:
            if (blank := _is_blank(sheet[name])).any():
                raise InputError(f"{self._place(blank)} has no setting of '{name}'; fill it in, or remove the row")
        results = list(self.objectives)
        if self.constraints:  # which columns they need is known only once the variables are
            results += self._space({name: self._variable(sheet[name]) for name in self.variables}).outcomes
        if len(results) > len(self.objectives):
            sheet = hedgerow.read_sheet(self.file, results, self.choices, either=self.variables)
        return sheet[[*self.variables, *results]]

    def _complete(self, sheet: "pd.DataFrame") -> "pd.DataFrame":
        """Blank results and repeated settings, treated as the options say and counted."""
        settings, results = list(self.variables), sheet.columns[len(self.variables) :]
        if (blank := ~np.isfinite(sheet[results]).all(axis="columns")).any():
            fault = f"{self._place(blank)} has a blank or infinite result ({blank.sum():,} such rows in all)"
            if blank.all():
                raise InputError(f"{fault}, and no row is complete")
            if self.blanks == "refuse":
                raise InputError(f"{fault}; set `blanks: skip` to leave them out, or `blanks: fail` if they failed")
            _note(f"{fault}; they {'are left out' if self.blanks == 'skip' else 'count as failed evaluations'}")
            sheet.loc[blank, results] = np.nan
            sheet = sheet[~blank] if self.blanks == "skip" else sheet
        if (repeated := sheet.duplicated(settings)).any():
            fault = (
                f"{self._place(repeated)} repeats the settings of an earlier row ({repeated.sum():,} such rows in all)"
            )
            if self.repeats == "refuse":
                raise InputError(f"{fault}; add the variable that tells them apart, or set `repeats: mean`")
            _note(f"{fault}; each setting has the mean of its complete rows")
            # Sorted first, so that the order of the rows cannot change how a sum is rounded.
            sheet = sheet.sort_values(list(results)).groupby(settings, as_index=False).mean()
        return sheet

    def _place(self, marked: "pd.Series") -> str:
        return f"{self.file}: {marked.index.name} {marked.idxmax()}"

    def _variable(self, column: "pd.Series") -> Any:
        if column.dtype == float:
            values = np.unique(column + 0.0)
            return {"values": values.tolist()} if len(values) <= _MAX_VALUES else values[[0, -1]].tolist()
        if len(names := sorted(column.unique())) > MAX_CHOICES:
            raise InputError(f"'{column.name}' has {len(names):,} different names, and the limit is {MAX_CHOICES:,}")
        if column.name not in self.choices:
            seen: dict[str, str] = {}
            for name in names:
                if (other := seen.setdefault(_loosely(name), name)) != name:
                    rarer = min(name, other, key=lambda each: (column == each).sum())
                    raise InputError(
                        f"{self._place(column == rarer)}: '{column.name}' holds both '{other}' and '{name}'; "
                        f"spell them alike, or set `choices: [{column.name}]` if they differ"
                    )
        return {"choices": names}

    def _tabulated(self, sheet: "pd.DataFrame") -> Rows:
        import pandas as pd

        variables = {name: self._variable(sheet[name]) for name in self.variables}
        for name, variable in variables.items():
            if "choices" in variable:
                sheet[name] = pd.Index(variable["choices"]).get_indexer(sheet[name])
        settings, results = np.hsplit(sheet.to_numpy(float) + 0.0, [len(variables)])
        order = np.argsort(_keys(settings))
        settings, results = settings[order], results[order]
        space = self._space(variables, self._reference(results[:, : len(self.objectives)]))
        content = hashlib.sha256(repr(variables).encode() + settings.tobytes() + results.tobytes()).hexdigest()[:16]
        return Rows(content, space.model_dump_json(), settings, results)

    def _reference(self, values: Array) -> list[float]:
        low, high = np.nanmin(values, axis=0), np.nanmax(values, axis=0)
        margin = np.where(high > low, high - low, 1) / 10
        beyond = np.where([way == "minimize" for way in self.objectives.values()], high + margin, low - margin)
        given = self.reference or [None] * len(beyond)
        return [default if value is None else value for value, default in zip(given, beyond.tolist())]


def _is_blank(column: "pd.Series") -> "pd.Series":
    return ~np.isfinite(column) if column.dtype == float else column.isna()


def _loosely(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().rstrip(".").split())


def _note(message: str) -> None:
    logging.getLogger("hedgerow").warning("%s", message)
