"""BoTorch's multi-objective baselines."""
