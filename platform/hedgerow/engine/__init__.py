"""The coordinator and its executors."""
