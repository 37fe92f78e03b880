"""Random streams. Each purpose has its own, so that no result depends on the order in which work is done."""

import zlib

import numpy as np


def stream(seed: int, round: int, *path: int | str) -> np.random.Generator:
    """The random stream of one purpose in one round."""
    key = [zlib.crc32(step.encode()) if isinstance(step, str) else step for step in path]
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(round, *key)))
