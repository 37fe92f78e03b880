"""Starting a private Ray instance, or joining a cluster."""

import logging
import os
import secrets
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest import mock

import ray
from ray._private import node, ray_constants, utils, worker
from ray._private.authentication_test_utils import reset_auth_token_state

from hedgerow.engine.on_ray import READ_AT_IMPORT
from hedgerow.errors import InputError

_PRIVATE = {
    **READ_AT_IMPORT,
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "disabled",
    "RAY_AUTH_MODE": "token",
    "RAY_idle_worker_killing_time_threshold_ms": "600000",  # a new worker would import everything again
    "RAY_process_group_cleanup_enabled": "1",  # a simulator's own processes die with its worker
    "RAY_worker_niceness": "0",  # the command's own priority; Ray's 15 leaves runs 3% of a core that is shared
    **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"),
}
# Ray takes the placeholders of `demand.py` for a mistake, and says so every few seconds.
_FALSE_ALARMS = ("No available node types can fulfill", "There are tasks with infeasible resource requests")


@contextmanager
def private_settings() -> Iterator[None]:
    """Within, a Ray that starts is authenticated, listens on loopback alone and contacts no outside address."""
    with (
        mock.patch.dict(os.environ, {"RAY_AUTH_TOKEN": secrets.token_hex(32)} | os.environ | _PRIVATE),
        # In case the caller imported Ray first.
        mock.patch.multiple(ray_constants, ENABLE_RAY_CLUSTER=False, RAY_ENABLE_UV_RUN_RUNTIME_ENV=False),
        mock.patch.object(node.Node, "start_api_server"),  # it probes cloud metadata addresses
    ):
        reset_auth_token_state()  # Ray reads its mode and token once per process
        yield


@contextmanager
def connected(workers: int | None, address: str | None) -> Iterator[bool]:
    """Whether the cluster may grow. A connection that the caller made is used, and left open."""
    if ray.is_initialized():
        yield True
        return
    with ExitStack() as stack:
        stack.callback(reset_auth_token_state)
        if address is None:
            stack.enter_context(private_settings())
            # Socket paths hold about 100 bytes, and some systems' temporary folder takes half of that.
            short = "/tmp" if os.name == "posix" and len(tempfile.gettempdir()) > 16 else None
            folder = stack.enter_context(
                tempfile.TemporaryDirectory(prefix="hr", dir=short, ignore_cleanup_errors=True)
            )
            stack.enter_context(mock.patch.object(node.Node, "start_monitor"))  # the autoscaler
            stack.callback(ray.shutdown, wait_for_processes=True)
            ray.init(
                "local",
                num_cpus=workers or _allowed_cores(),
                include_dashboard=False,
                logging_level=logging.ERROR,
                _temp_dir=folder,
                _system_config={"enable_metrics_collection": False, "task_events_report_interval_ms": 0},
            )
        else:
            stack.callback(ray.shutdown)
            _join(address)
        yield address is not None


@contextmanager
def without_false_alarms() -> Iterator[None]:
    show = worker.print_worker_logs

    def show_the_rest(batch: dict[str, Any], *arguments: Any) -> None:
        lines = [line for line in batch["lines"] if not any(alarm in line for alarm in _FALSE_ALARMS)]
        show(batch | {"lines": lines}, *arguments)

    with mock.patch.object(worker, "print_worker_logs", show_the_rest):
        yield


def _allowed_cores() -> int:
    """Ray heeds a container's quota, but not the cores that `taskset` or Slurm has bound this process to."""
    quota = max(int(utils.get_num_cpus(override_docker_cpu_warning=True)), 1)
    return min(quota, len(os.sched_getaffinity(0))) if sys.platform == "linux" else quota


def _join(address: str) -> None:
    if address == "local" or "://" in address:
        raise InputError(
            f"the address is `auto` or the head's HOST:PORT, from one of the cluster's nodes, not {address}"
        )
    on_loopback = address.startswith(("127.", "localhost", "[::1]"))
    with mock.patch.multiple(
        ray_constants,
        ENABLE_RAY_CLUSTER=os.environ.get(ray_constants.ENABLE_RAY_CLUSTERS_ENV_VAR) != "0" and not on_loopback,
        RAY_ENABLE_UV_RUN_RUNTIME_ENV=False,
    ):
        try:
            ray.init(address, logging_level=logging.ERROR)
        except (OSError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
            raise InputError(f"cannot join the Ray cluster at {address}: {error.__cause__ or error}") from error
