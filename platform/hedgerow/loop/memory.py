"""A strategy's memory in the log. One that keeps a history would make the log grow with the square of the budget, so a
large one is stored as its change since the round before."""

import json
from typing import Any

from hedgerow.contracts.proposal import to_json
from hedgerow.loop.rows import Row

_SMALL = 4096  # characters


def stored_form(memory: str, before: str | None) -> Row:
    """The columns `state` and `state_change` of a proposal."""
    if before is None or len(memory) <= _SMALL:
        return {"state": memory}
    change = to_json(_change(json.loads(before), json.loads(memory)))
    return {"state_change": change} if len(change) < len(memory) / 2 else {"state": memory}


def memory_after(proposal: Row, before: str | None) -> str | None:
    """None if it was lost with a damaged file."""
    if before is None or proposal.get("state_change") is None:
        return proposal.get("state")
    return to_json(_applied(json.loads(before), json.loads(proposal["state_change"])))


def _change(old: Any, new: Any) -> list[Any]:
    """One of ["append", items], ["items", changes], ["keys", changes] and ["set", value]."""
    if isinstance(old, list) and isinstance(new, list):
        if to_json(new[: len(old)]) == to_json(old):  # as text, since 1 equals 1.0 and NaN equals nothing
            return ["append", new[len(old) :]]
        if len(old) == len(new) and all(isinstance(item, list | dict) for item in new):
            return ["items", list(map(_change, old, new))]
    if isinstance(old, dict) and isinstance(new, dict):
        return ["keys", {key: _change(old.get(key), value) for key, value in new.items()}]
    return ["set", new]


def _applied(old: Any, change: list[Any]) -> Any:
    kind, content = change
    if kind == "append":
        return old + content
    if kind == "items":
        return list(map(_applied, old, content))
    if kind == "keys":
        return {key: _applied(old.get(key), each) for key, each in content.items()}
    return content
