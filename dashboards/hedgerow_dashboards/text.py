"""Names and numbers as readers see them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import floor, isfinite, log10
from typing import NamedTuple

from hedgerow import ProblemInfo

MISSING = "–"
# In points, as in LaTeX's article class: one of two columns, the text of a one-column page, and both of two columns.
WIDTHS = {"column": 229, "text": 345, "page": 469}


@dataclass(frozen=True)
class Cell:
    """Of a table."""

    text: str
    detail: str = ""  # a second, quieter line
    strategy: bool = False  # the text is a strategy's label, and gets its colour
    tone: str = ""  # best (bold, in print too), good, bad or quiet
    link: str = ""  # a place in the dashboard
    mark: str = ""  # a raised sign after the text

    def __str__(self) -> str:
        return " ".join(filter(None, [self.text, self.mark, self.detail and f"({self.detail})"]))


class Metric(NamedTuple):
    name: str
    axis: str  # with its units
    higher_is_better: bool = False


METRICS = {
    "log_hv_gap": Metric("Log hypervolume gap", "log₁₀ hypervolume gap (0 = initial)"),
    "log_igd_gap": Metric("Log IGD gap", "log₁₀ IGD gap (0 = initial)"),
    "hypervolume": Metric("Hypervolume", "Hypervolume (objective units)", higher_is_better=True),
    "normalized_igd": Metric("Normalised IGD", "Normalised IGD"),
    "normalized_igd_plus": Metric("Normalised IGD+", "Normalised IGD+"),
    "epsilon": Metric("Additive ε", "Additive ε (normalised)"),
    "r2": Metric("R2", "R2 (normalised)"),
    "igd": Metric("Raw IGD", "IGD (objective units)"),
    "igd_plus": Metric("Raw IGD+", "IGD+ (objective units)"),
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


def slug(name: str) -> str:
    """Letters, digits and dashes alone, so that no label is ever a path."""
    return re.sub("[^a-z0-9]+", "-", name.lower())[:120].strip("-")


def wrap(text: str, width: float, measure: Callable[[str], float] = len) -> list[str]:
    """Lines no wider than `width`. They end at spaces or after punctuation, and within a word only if they must."""
    if measure(text := " ".join(text.split())) <= width:
        return [text]
    lines = [""]
    for word in re.split(r"(?<=[ (/_=,-])(?! )", text):
        for piece in [word] if measure(word.rstrip()) <= width else word:
            if lines[-1] and measure((lines[-1] + piece).rstrip()) > width:
                lines.append("")
            lines[-1] += piece
    return [line.strip() for line in lines]


def noise_free(problem: ProblemInfo) -> bool:
    """Whether the values that are scored are known to have no noise."""
    return problem.noise_free is True


def is_noisy(problem: ProblemInfo) -> bool:
    """Whether strategies see other values than those."""
    return bool(problem.noise or problem.noise_std or (problem.noisy and problem.noise_free))


def time_unit(problem: ProblemInfo) -> str:
    """Of its runs' clocks."""
    return "simulated time" if problem.durations else "seconds"
