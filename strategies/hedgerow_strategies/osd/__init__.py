"""MOBO-OSD and its baselines."""
