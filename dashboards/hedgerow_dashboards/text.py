"""Names and numbers as readers see them."""

import re
from collections.abc import Sequence
from math import floor, isfinite, log10
from typing import NamedTuple

MISSING = "–"


class Metric(NamedTuple):
    name: str
    axis: str  # with its units
    higher_is_better: bool = False


METRICS = {
    "log_hv_gap": Metric("Log hypervolume gap", "log₁₀ hypervolume gap (0 = initial)"),
    "log_igd_gap": Metric("Log IGD gap", "log₁₀ IGD gap (0 = initial)"),
    "hypervolume": Metric("Hypervolume", "Hypervolume (objective units)", higher_is_better=True),
    "igd": Metric("IGD", "IGD (objective units)"),
    "igd_plus": Metric("IGD+", "IGD+ (objective units)"),
    "regret": Metric("Regret", "Regret (objective units)"),
}
SCHEDULES = {"batch": "Batches", "async": "Asynchronous"}
CLOCKS = {"cpu_seconds": "CPU seconds", "wall_seconds": "Wall seconds"}


def number(value: float, digits: int = 3) -> str:
    """So many significant digits, with an exponent only where it is shorter to read."""
    if not isfinite(value):
        return MISSING
    if value == 0:
        return "0"
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    power = int(exponent)
    text = f"{value:.{max(digits - 1 - power, 0)}f}" if -3 <= power < 6 else f"{mantissa}e{power}"
    return text.replace("-", "−")


def with_spread(value: float, spread: float, form: str = "{} ± {}") -> str:
    """The value down to the second digit of its spread, so that close results do not print alike."""
    if not isfinite(spread):
        return number(value, 4)
    if spread < 1e-14 * abs(value):  # the rounding error of a mean of equal values
        spread = 0
    digits = floor(log10(abs(value))) - floor(log10(spread)) + 2 if spread and value and isfinite(value) else 4
    return form.format(number(value, min(max(digits, 3), 8)), number(spread, 2))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {re.sub('y$', 'ie', noun)}s"


def batching(batch_size: int, schedule: str) -> str:
    """As a caption says it, after "at"."""
    return f"batch size {batch_size}" + (", asynchronous" if schedule == "async" else "")


def batching_tag(batch_size: int, schedule: str) -> str:
    """As the name of a table or figure says it."""
    return f"q{batch_size}" + (" async" if schedule == "async" else "")


def batching_label(batch_size: int, schedule: str) -> str:
    """As a column's header says it."""
    return f"q = {batch_size}" + (", async" if schedule == "async" else "")


def listed(names: Sequence[str], most: int = 6) -> str:
    shown = [*names[: most - 1], f"{len(names) - most + 1} others"] if len(names) > most else list(names)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
