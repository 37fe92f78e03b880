"""The library form of the surrogate: a BoTorch model, stock or the user's."""

from functools import partial
from typing import Any

import numpy as np
from pydantic import Field

from hedgerow.contracts.part import Code
from hedgerow.contracts.surrogate import Model, Surrogate
from hedgerow.numerics.arrays import Array, Indices


class Botorch(Surrogate):
    """BoTorch's SingleTaskGP for each objective, fitted afresh by GPyTorch every round, or any model that you build."""

    version = 3
    requires = ("hedgerow.BotorchModel",)
    takes_choices = True

    model: Code | None = Field(
        None, description="`file.py:build`: from n × d unit-cube inputs and n × M maximised values to a BoTorch model"
    )
    train: bool = Field(True, description="Fit the model with `fit_gpytorch_mll`; turn off if `build` fits it")

    def fit(
        self, x: Array, y: Array, bounds: Array, warm: Any, rng: np.random.Generator, choices: Indices | None = None
    ) -> tuple[Model, Any]:
        from hedgerow.parts.botorch.model import BotorchModel, independent_gps

        return BotorchModel.fit(self.model or partial(independent_gps, choices=choices), x, y, self.train), None
