"""From observations, with their failures and gaps, to a model."""
