"""Tells Ray's autoscaler how many more tasks could run, by queueing placeholders that only a new node may take.

Ray's `request_resources` will not do. The autoscaler drops such a request whole if any of it does not fit, and
keeps it after its driver has died. Queued tasks are met as far as the cluster's limits allow, and die with the driver.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any

import ray

from hedgerow.engine.resources import Bundle

_MOST_PLACEHOLDERS = 2_000  # of each bundle; a larger cluster grows in several steps


def ray_options(bundle: Bundle) -> dict[str, float | None]:
    return {"num_cpus": bundle.cpus, "num_gpus": bundle.gpus or None, "memory": bundle.memory or None}


@ray.remote(max_retries=0)
def _placeholder() -> None:
    """It runs only if it reaches a new node before the coordinator has seen that node."""


class Demand:
    def __init__(self) -> None:
        self._queued: dict[Bundle, list[Any]] = defaultdict(list)
        self._known_nodes: set[str] = set()

    def update(self, wanted: Mapping[Bundle, int], node_ids: Collection[str]) -> None:
        """Ask for so many of each bundle, beyond what these nodes hold."""
        if not self._known_nodes.issuperset(node_ids):
            self._resize({})
            self._known_nodes = set(node_ids)
        self._resize(wanted)

    def _resize(self, wanted: Mapping[Bundle, int]) -> None:
        elsewhere = {"ray.io/node-id": f"!in({','.join(sorted(self._known_nodes))})"}
        for bundle in {*wanted, *self._queued}:
            queued, count = self._queued[bundle], min(wanted.get(bundle, 0), _MOST_PLACEHOLDERS)
            while len(queued) > count:
                ray.cancel(queued.pop())
            if len(queued) < count:
                placeholder = _placeholder.options(**ray_options(bundle), label_selector=elsewhere)
                queued += [placeholder.remote() for _ in range(count - len(queued))]
