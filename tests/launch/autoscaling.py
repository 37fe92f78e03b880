"""Starts Ray's own test cluster, with version 2 of its autoscaler: a head without CPUs, and up to three workers."""

import json
from pathlib import Path

from ray.autoscaler._private.fake_multi_node import node_provider
from ray.cluster_utils import AutoscalingCluster

SWITCHES = ["use_node_id_as_ip", "disable_node_updaters", "disable_launch_config_check"]
TEMPLATE = {
    "cluster_name": "test",
    "provider": {"type": "fake_multinode"} | dict.fromkeys(SWITCHES, True),
    "head_node_type": "ray.head.default",
    "auth": {},
    "docker": {},
    "file_mounts": {},
    "cluster_synced_files": [],
    **{f"{step}_commands": [] for step in ("initialization", "setup", "head_setup", "worker_setup")},
    **{f"{node}_start_ray_commands": [] for node in ("head", "worker")},
}

if __name__ == "__main__":
    Path(node_provider.__file__).with_name("example.yaml").write_text(json.dumps(TEMPLATE))  # Ray's wheel lacks it
    Path("~/ray_bootstrap_config.yaml").expanduser().touch()  # or the head would probe clouds' metadata addresses
    worker = {"resources": {"CPU": 1}, "node_config": {}, "min_workers": 0, "max_workers": 3}
    cluster = AutoscalingCluster({"CPU": 0}, {"worker": worker}, True, max_workers=3, idle_timeout_minutes=0.1)
    cluster.start()
