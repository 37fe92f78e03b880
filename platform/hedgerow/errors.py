"""Errors whose message is all that a user needs; the command line prints them without a traceback."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

_TRACEBACK = "Traceback (most recent call last):"
_CHAINED = re.compile(r"\n\n(?:During handling of the above|The above exception was the direct cause).*:\n\n")
_PROCESS = re.compile(r"subprocess\.(\w+): Command .*((?:exit status|died with|timed out after) [^\n]*?)\.?$", re.S)
_LONGEST_CAUSE = 300


class InputError(ValueError):
    """A study, an option or an argument is wrong."""


class StoreError(RuntimeError):
    """A store cannot be read or written."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """The nearest valid spelling, or all choices where none is near."""
    choices = sorted(choices)
    if near := get_close_matches(word.lower(), choices, n=1):
        return f"did you mean '{near[0]}'?"
    return f"choose from {', '.join(choices)}"


def cause_of(error: str) -> str:
    """The exception and its message in one line, from a traceback or any other stored error. Like errors read alike."""
    if error.startswith("returned ["):
        return "returned NaN or infinity"
    error, _, stderr = error.strip().partition("\nstderr:\n")
    if process := _PROCESS.search(_CHAINED.split(error)[-1]):  # without the command, which differs from point to point
        said = _message(stderr) if _TRACEBACK in stderr else stderr.rpartition("\n")[2].strip()
        cause = ": ".join(filter(None, [*process.groups(), said]))
    else:
        cause = _message(error)
    return cause if len(cause) <= _LONGEST_CAUSE else f"{cause[: _LONGEST_CAUSE - 3]}..."


def _message(error: str) -> str:
    """What follows the frames of the last exception in a chain."""
    text = re.sub(r"^  \| ", "", _CHAINED.split(error)[-1], flags=re.M)  # the margin of an exception group
    if frames := re.search(rf"{re.escape(_TRACEBACK)}\n(?:[ \t].*\n)*(?:\w+\.|<locals>\.)*", text):
        text = text[frames.end() :].partition("\n  +-+-")[0]
    return " ".join(re.sub(r"For further information visit \S+", "", text).split())  # pydantic's link
