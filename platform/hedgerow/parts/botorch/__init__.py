"""BoTorch's models and acquisition functions behind our contracts."""
