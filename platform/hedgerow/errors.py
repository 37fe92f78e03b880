"""Errors whose message is all that a user needs; the command line prints them without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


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
