"""The base of strategies that maximise a BoTorch acquisition function. Importing it does not import torch."""

import itertools
from collections.abc import Iterator
from typing import Any, ClassVar

from pydantic import Field

from hedgerow.contracts.context import Context
from hedgerow.contracts.count import Count, resolve_count
from hedgerow.contracts.proposal import Proposal
from hedgerow.contracts.strategy import ModelBased, Setting
from hedgerow.numerics.arrays import Array
from hedgerow.parts.surrogates.warped_gp import WarpedGp


class BotorchStrategy(ModelBased):
    """Write `acquisition`. The optimisation, batches, pending points and the Sobol fallback are done for you."""

    requires: ClassVar[tuple[str, ...]] = ("hedgerow.parts.botorch.batch",)
    # Whether `acquisition` gets its model, `context.y` and the reference point with the objectives standardised.
    in_standard_units: ClassVar[bool] = False

    restarts: int = Field(10, ge=1, le=10_000, description="L-BFGS-B starts")
    raw_samples: Count = Field(500, description="Sobol points from which the starts are drawn")
    iterations: int = Field(100, ge=1, le=100_000, description="The most L-BFGS-B steps from one start")
    batch_limit: int = Field(64, ge=1, le=100_000, description="Starts or raw samples evaluated at once")

    def acquisition(self, model: Any, context: Context) -> Any:
        """A BoTorch acquisition function for `model`, which takes unit-cube inputs and predicts −y, to be maximised.

        For a class that `supports` "constraints", K more outputs follow: the negated `context.violations`, which are
        then in units of their deviation.
        """
        raise NotImplementedError(f"{type(self).__name__} must define acquisition(model, context)")

    def acquisitions(self, model: Any, context: Context) -> Iterator[Any]:
        """One for each point of the batch in turn; by default always the same."""
        return itertools.repeat(self.acquisition(model, context))

    def decline(self, setting: Setting) -> str | None:
        if isinstance(self.surrogate, WarpedGp):
            return "BoTorch cannot use the surrogate `warped-gp`; choose `gp` or `botorch`"
        return None

    def propose(self, context: Context) -> Array | Proposal:
        from hedgerow.parts.botorch.batch import choose_batch
        from hedgerow.parts.botorch.search import Effort

        raw_samples = max(resolve_count(self.raw_samples, context.n_variables), self.restarts)
        effort = Effort(self.restarts, raw_samples, self.iterations, self.batch_limit)
        return choose_batch(self.acquisitions, self.surrogate, self.in_standard_units, effort, context)
