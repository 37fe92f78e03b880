"""What nodes have, what tasks take, and what is left."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

_SLACK = 1e-6  # for sums of fractions


class Bundle(NamedTuple):
    cpus: float = 0
    gpus: float = 0
    memory: float = 0  # bytes

    @classmethod
    def from_ray(cls, amounts: Mapping[str, float]) -> "Bundle":
        return cls(*(amounts.get(name, 0) for name in ("CPU", "GPU", "memory")))

    def fits_in(self, other: "Bundle") -> bool:
        return all(mine <= theirs + _SLACK for mine, theirs in zip(self, other))

    def plus(self, other: "Bundle", times: int = 1) -> "Bundle":
        return Bundle(*(mine + times * theirs for mine, theirs in zip(self, other)))

    def __str__(self) -> str:
        amounts = {"CPU": self.cpus, "GPU": self.gpus, "memory in GB": self.memory / 1e9}
        return ", ".join(f"{name} {amount:g}" for name, amount in amounts.items() if amount)


ONE_CORE = Bundle(cpus=1)


class Capacity:
    """The coordinator's own books. It submits only what has room, so that it, not Ray, decides what runs next."""

    def __init__(self) -> None:
        self.nodes: Sequence[Bundle] = []
        self.total = self._used = Bundle()

    def count(self, nodes: Sequence[Bundle]) -> None:
        self.nodes, self.total = nodes, Bundle(*map(sum, zip(*nodes)))

    def some_node_has(self, bundle: Bundle) -> bool:
        return any(bundle.fits_in(node) for node in self.nodes)

    def has_room(self, bundle: Bundle) -> bool:
        """A quarter of a core counts as a whole one: better a little crowded than idle."""
        free = self.total.plus(self._used, -1)
        return bundle.fits_in(Bundle(free.cpus + 0.75, max(free.gpus, 0), max(free.memory, 0)))

    def reserve(self, load: Bundle) -> None:
        self._used = self._used.plus(load)

    def release(self, load: Bundle) -> None:
        self._used = self._used.plus(load, -1)
