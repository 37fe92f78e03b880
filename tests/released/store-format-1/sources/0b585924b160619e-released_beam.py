"""The simulator of the released store. Its text is part of that store's run ids, so it must not be edited."""

import os


def simulate(x):
    with open(os.environ["BEAM_CALLS"], "a") as calls:  # noqa: PTH123
        calls.write(f"{x.tolist()}\n")
    width, height = x
    if width > 1.7:
        return float("nan")
    return {"mass": 2 * width * height, "stiffness": width * height**3 / 8, "area": width * height}
