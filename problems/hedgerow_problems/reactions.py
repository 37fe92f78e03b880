"""Two full grids of measured reactions, as EDBO+ ships them (Garrido Torres et al., 2022, doi:10.1021/jacs.2c08592).

The files are unchanged copies from doyle-lab-ucla/edboplus at f5d1687, each beside its MIT licence.
"""

from functools import cache
from pathlib import Path
from typing import ClassVar

from pydantic import Field

from hedgerow import Direction
from hedgerow_problems.table import Lookup, Rows, Table


class Reactions(Lookup):
    file: ClassVar[str]
    variables: ClassVar[tuple[str, ...]]
    objectives: ClassVar[dict[str, Direction]]

    reference: tuple[float, float] | None = Field(None, description="Replaces the default reference point")

    def rows(self) -> Rows:
        return _rows(type(self), self.reference)


@cache
def _rows(kind: type[Reactions], reference: tuple[float, float] | None) -> Rows:
    file = Path(__file__).parent / "data" / kind.file
    return Table(file=str(file), variables=kind.variables, objectives=kind.objectives, reference=reference).rows()


class DirectArylation(Reactions):
    """The yield and cost of 1,728 direct arylations, by base, ligand, solvent, concentration and temperature."""

    file = "direct-arylation/experiments_yield_and_cost.csv"
    variables = "base", "ligand", "solvent", "concentration", "temperature"
    objectives: ClassVar = {"yield": "maximize", "cost": "minimize"}


class Suzuki(Reactions):
    """The conversion and selectivity of 352 Suzuki couplings: every mix of a ligand, a base and a solvent."""

    file = "suzuki/dataset_B1.csv"
    variables = "ligand", "base", "solvent"
    objectives: ClassVar = {"objective_conversion": "maximize", "objective_selectivity": "maximize"}
