"""The keys of a study file, their defaults and their limits."""

import re
from collections import Counter
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Annotated, Any, Self, cast

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ByteSize,
    Discriminator,
    Field,
    Tag,
    field_validator,
    model_validator,
)

from hedgerow.contracts.count import Count
from hedgerow.contracts.part import OPTIONS, refuse_unknown_keys
from hedgerow.domain.domain import Design
from hedgerow.loop.clocks import Durations
from hedgerow.loop.schedules import ScheduleName
from hedgerow.loop.workers import Parallelism
from hedgerow.store.manifest import Published
from hedgerow.store.schema import RUNS

MAX_RUNS = 1_000_000
MAX_ENTRIES = 2_000  # problems or strategies, with sweeps expanded
MAX_BUDGET = 100_000
MAX_EVALUATIONS = 200_000_000  # of a whole study


def _no_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"expected a number, not {str(value).lower()}")
    return value


def _listed(value: Any) -> Any:
    return list(value) if isinstance(value, list | tuple | range) else [] if value is None else [value]


def _items(value: Any) -> Any:
    return re.split(r"\s*,\s+", value) if isinstance(value, str) else _listed(value)


def _seeds(value: Any) -> Any:
    if isinstance(value, list | tuple | range):
        return list(value[: MAX_RUNS + 1])
    if not (count := re.fullmatch(r"(\d+)(\.0*)?", str(value))) or not 0 < int(count[1]) <= MAX_RUNS:
        raise ValueError(f"expected a count from 1 to {MAX_RUNS:,}, or a list such as [0, 7, 9], not {value}")
    return list(range(int(count[1])))


def _distinct(values: list[Any]) -> list[Any]:
    if repeated := [value for value, count in Counter(values).items() if count > 1]:
        raise ValueError(f"{repeated[0]} is listed twice")
    return values


def _share(value: Any) -> Any:
    percent = isinstance(value, str) and re.fullmatch(r"([\d.]+)\s*%", value)
    return float(f"{percent[1]}e-2") if percent else _no_boolean(value)


def _blank(value: Any) -> Any:
    return "" if value is None else value


def _word(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


Whole = Annotated[int, BeforeValidator(_no_boolean)]
Deviation = Annotated[float, BeforeValidator(_no_boolean), Field(ge=0)]
Share = Annotated[float, BeforeValidator(_share), Field(ge=0)]
Schedules = Annotated[
    list[Annotated[ScheduleName, BeforeValidator(_word)]],
    BeforeValidator(_items),
    AfterValidator(_distinct),
    Field(min_length=1),
]
Entries = Annotated[list[Any], BeforeValidator(_listed), Field(min_length=1, max_length=MAX_ENTRIES)]
Seeds = Annotated[
    list[Annotated[Whole, Field(ge=0, lt=2**63)]],
    BeforeValidator(_seeds),
    AfterValidator(_distinct),
    Field(min_length=1, max_length=MAX_RUNS),
]
BatchSizes = Annotated[
    list[Annotated[Whole, Field(ge=1, le=10_000)]],
    BeforeValidator(_items),
    AfterValidator(_distinct),
    Field(min_length=1),
]


class Form(BaseModel):
    model_config = OPTIONS

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, value: Any) -> Any:
        if not isinstance(value, Mapping):
            raise ValueError(f"expected lines of `key: value`, with keys among {', '.join(cls.model_fields)}")
        refuse_unknown_keys(value, list(cls.model_fields))
        return value


class Resources(Form):
    cpus: Whole = Field(1, ge=1, description="Cores reserved for each run, or each evaluation of an expensive problem")
    gpus: float = Field(0, ge=0, description="GPUs, likewise")
    memory: ByteSize = Field(ByteSize(0), description="Memory, likewise, such as 4GB")

    def bundle(self) -> dict[str, float]:
        """Under Ray's names."""
        return {name: amount for name, amount in zip(("CPU", "GPU", "memory"), dict(self).values()) if amount}


class Noise(Form):
    """Gaussian noise that the study adds to the objectives. Its deviation is stated in one of three ways."""

    std: Annotated[list[Deviation], BeforeValidator(_listed)] = Field([], description="In each objective's own units")
    of_range: Share = Field(0.0, description="As a share of each objective's range over the space")
    of_mean: Share = Field(0.0, description="As a share of its mean over the initial design; a bare number means this")

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if len(self.model_fields_set) > 1:
            raise ValueError(f"state the noise in one way, not by {' and '.join(sorted(self.model_fields_set))}")
        return self


def _noise(value: Any) -> Any:
    if isinstance(value, list | tuple):
        raise ValueError(f"write deviations in the objectives' units as {{std: {list(value)}}}")
    return value if isinstance(value, Mapping) else {"of_mean": value}


class ProblemKeys(Form):
    """Keys that a study sets for all problems, and a problem entry for itself."""

    initial: Count = Field("2d+2", description="Points of the initial design: a number, or per variable as in 2d")
    budget: Count | None = Field(None, description="All evaluations of a run, the initial ones included")
    noise: Annotated[Noise, BeforeValidator(_noise)] = Field(
        cast(Noise, 0),
        description="{std: [...]}, {of_range: 0.05}, or a share of each objective's mean over the initial design",
    )
    design: Annotated[Design, BeforeValidator(_word)] = Field("sobol", description="The initial design")
    log_loss: Whole = Field(0, ge=0, le=100_000, description="Held-out points on which the model is scored each round")
    durations: Annotated[Durations | None, BeforeValidator(_word)] = Field(
        None, description="Simulate the clock, with durations of mean 1 from this distribution"
    )
    earlier: str | None = Field(None, description="A table of results that every run starts from")
    resources: Resources = Field({}, description="What is reserved: cpus, gpus, memory")  # type: ignore[assignment]


class StrategyKeys(Form):
    """Keys that a study sets for all strategies, and a strategy entry for itself. They change no result."""

    resources: Resources = Field({}, description="What is reserved: cpus, gpus, memory")  # type: ignore[assignment]
    timeout: float | None = Field(None, gt=0, description="Seconds after which a run is stopped and counts as failed")


class PublishedEntry(Form, Published):
    @field_validator("metric")
    @classmethod
    def _known_metric(cls, metric: str) -> str:
        if metric not in RUNS.names and (near := get_close_matches(metric.lower(), RUNS.names, 1, 0.8)):
            raise ValueError(f"'{metric}' is no column of `runs`; did you mean '{near[0]}'?")
        return metric  # any other may be an extra metric


def _form_of_published(value: Any) -> str:
    return "file" if isinstance(value, str) else "figures"


PublishedFigures = Annotated[
    Annotated[list[PublishedEntry], Tag("figures")] | Annotated[str, Tag("file")], Discriminator(_form_of_published)
]


class StudyForm(StrategyKeys, ProblemKeys):
    name: str | None = Field(None, description="The report's title; the file's name by default")
    description: Annotated[str, BeforeValidator(_blank)] = Field("", description="Shown at the top of the report")
    problems: Entries = Field(description="Names, or mappings with `use` and options")
    strategies: Entries = Field(description="Names, or mappings with `use` and options")
    batch_sizes: BatchSizes = Field([1], description="Points per round; under async, the evaluations in flight")
    schedules: Schedules = Field(["batch"], description="batch, or async: a new point whenever one finishes")
    seeds: Seeds = Field(list(range(10)), description="A count n for the seeds 0 to n − 1, or a list")
    surrogate: Any = Field(None, description="The default of every strategy that has this option")
    search: Any = Field(None, description="The default of every strategy that has this option")
    parallelism: Parallelism = Field("auto", description="Within each run, unless the command line says otherwise")
    baseline: str | None = Field(None, description="The label of the strategy that the others are compared with")
    published: PublishedFigures = Field([], description="Figures from papers, or a CSV file of them, shown beside ours")
