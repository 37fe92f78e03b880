"""What a study leaves queued on a real Ray instance, given to the real scheduler of Ray's autoscaler."""

import os
import sys
from pathlib import Path
from unittest import mock

import pytest
import ray
from ray._private.worker import global_worker
from ray.autoscaler.v2.instance_manager.config import NodeTypeConfig
from ray.autoscaler.v2.scheduler import ResourceDemandScheduler, SchedulingRequest
from ray.autoscaler.v2.sdk import get_cluster_resource_state
from ruamel.yaml import YAML
from support import run, until

from hedgerow.engine.on_ray.executor import RayExecutor
from hedgerow.engine.on_ray.instance import connected

CONFIG = YAML(typ="safe").load(Path(__file__).parents[2] / "cluster.yaml")


@pytest.fixture(scope="module", autouse=True)
def instance():
    """It is told of one allowed core, as under `taskset`."""
    with mock.patch.object(os, "sched_getaffinity", return_value={0}, create=True), connected(None, None):
        yield


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux binds processes to cores")
def test_there_is_a_worker_for_each_allowed_core():
    assert ray.cluster_resources()["CPU"] == 1


def launches():
    """By node type, if the limits were those of `cluster.yaml`."""
    state = get_cluster_resource_state(global_worker.gcs_client)
    spot = NodeTypeConfig("spot", 0, CONFIG["available_node_types"]["spot"]["max_workers"], resources={"CPU": 64})
    request = SchedulingRequest(
        disable_launch_config_check=True,
        node_type_configs={"spot": spot},
        max_num_nodes=CONFIG["max_workers"] + 1,  # with the head
        resource_requests=list(state.pending_resource_requests),
        cluster_resource_constraints=list(state.cluster_resource_constraints),
    )
    return {launch.instance_type: launch.count for launch in ResourceDemandScheduler().schedule(request).to_launch}


def test_the_autoscaler_grows_to_its_limit_for_a_larger_study_and_is_then_asked_for_nothing(tmp_path, monkeypatch):
    def stop_once_it_grows(executor):
        until(lambda: launches() == {"spot": 16})
        raise KeyboardInterrupt

    monkeypatch.setattr(RayExecutor, "poll", stop_once_it_grows)
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path, {"workers": 1}, seeds=1100, strategies=["sobol", {"use": "random", "resources": {"gpus": 1}}])
    until(lambda: launches() == {})
