"""The model by which the best of noisy results are picked, whatever the strategy used."""

from hedgerow.parts.surrogates.gp import Gp

DENOISING = Gp(restarts=8)  # under heavy noise, a fit from one start often ends by passing through every value
