"""MOEE and its baselines, for one objective."""
