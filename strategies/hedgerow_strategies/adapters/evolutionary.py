"""pymoo's algorithms on the problem itself, with no surrogate."""

import inspect
from typing import Any, Self, cast

import numpy as np
from pydantic import Field, model_validator

from hedgerow import Code, Context, Proposal, Setting, Strategy


class Nsga2(Strategy):
    """pymoo's NSGA-II with its default operators. Each batch is one generation's offspring."""

    version = 2
    supports = frozenset({"constraints"})
    requires = ("hedgerow_strategies.adapters.breeding",)

    population: int | None = Field(
        None, ge=2, le=100_000, description="Default: the initial design's size (our choice)"
    )

    def propose(self, context: Context) -> Proposal:
        """The state names the surviving observations, and all newer ones compete with them, whoever proposed them."""
        from hedgerow_strategies.adapters.breeding import generation

        state = context.state or {"size": self.population or len(context.x), "survivors": [], "seen": 0}
        rows = np.array([*state["survivors"], *range(state["seen"], len(context.x))])
        rows = rows[np.lexsort(context.x[rows].T)]  # so that the order of the observations changes nothing
        survivors, offspring = generation(context, rows, state["size"])
        return Proposal(context.fill(offspring), state=state | {"survivors": survivors, "seen": len(context.x)})


class Pymoo(Strategy):
    """Any pymoo algorithm that can be asked and told. Its generations are handed out batch by batch."""

    requires = (
        "hedgerow_strategies.adapters.pymoo_replay",
        "hedgerow.numerics.nondominated",
        "hedgerow.numerics.minimize_each",
    )

    algorithm: Code = Field(
        cast(Code, "pymoo.algorithms.moo.nsga2:NSGA2"),
        description="A class, such as pymoo.algorithms.moo.sms:SMSEMOA, or a function that builds the algorithm",
    )
    options: dict[str, Any] = Field({}, description="Its arguments")
    population: int | None = Field(
        None,
        ge=2,
        le=100_000,
        description="Its pop_size or number of ref_dirs. Default: the initial design's size, cut to whole batches",
    )
    generations: int | None = Field(None, ge=1, description="The planned number, for schedules such as RVEA's")

    @model_validator(mode="after")
    def _check_options(self) -> Self:
        """pymoo's classes swallow misspelt arguments."""
        if "seed" in self.options:
            raise ValueError("each run seeds the algorithm; remove the option 'seed'")
        if isinstance(self.algorithm, type):
            known = {key for base in self.algorithm.__mro__ for key in inspect.signature(base.__init__).parameters}  # type: ignore[misc]
            if unknown := sorted(self.options.keys() - known):
                choices = ", ".join(sorted(known - {"self", "args", "kwargs", "seed"}))
                raise ValueError(f"{self.algorithm.__name__} takes no '{unknown[0]}'; choose from {choices}")
        return self

    def decline(self, setting: Setting) -> str | None:
        from hedgerow_strategies.adapters.pymoo_replay import rehearse

        return rehearse(self._recipe(), setting)

    def propose(self, context: Context) -> Proposal:
        from hedgerow_strategies.adapters.pymoo_replay import next_batch

        return next_batch(self._recipe(), context)

    def _recipe(self) -> Any:
        from hedgerow_strategies.adapters.pymoo_replay import Recipe

        return Recipe(self.name, self.algorithm, self.options, self.population, self.generations)
