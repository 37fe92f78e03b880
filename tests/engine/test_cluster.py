import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import jsonschema
from ruamel.yaml import YAML
from support import write

ROOT = Path(__file__).parents[2]


def test_a_study_survives_the_loss_of_a_worker_a_node_and_the_driver():
    command = [sys.executable, ROOT / "benchmarks/chaos.py", "--kills", "3", "--seeds", "3"]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, timeout=900).stdout
    assert all(f"1 {victim} kills" in output for victim in ("worker", "node", "driver"))
    assert "equal to the undisturbed" in output


def test_the_launchers_file_fits_rays_schema_and_inherits_no_unsafe_default():
    autoscaler = Path(find_spec("ray").origin).parent / "autoscaler"
    config, defaults = (
        YAML(typ="safe").load(path) for path in (ROOT / "cluster.yaml", autoscaler / "aws/defaults.yaml")
    )
    jsonschema.validate(config, json.loads((autoscaler / "ray-schema.json").read_text()))
    assert {key for key in defaults if "commands" in key} <= config.keys()
    assert "0.0.0.0" not in json.dumps(config)
    assert (config["auth_mode"], config["provider"]["cache_stopped_nodes"]) == ("token", False)
    nodes = {name: each["node_config"] for name, each in config["available_node_types"].items()}
    assert all(node["SecurityGroupIds"] for node in nodes.values())
    assert nodes[config["head_node_type"]]["IamInstanceProfile"]


def test_a_retried_array_task_runs_its_own_shard(tmp_path):
    write(tmp_path / "hedgerow", '#!/bin/sh\necho "$@"').chmod(0o755)
    slurm = {"SLURM_ARRAY_TASK_ID": "7", "SLURM_ARRAY_TASK_COUNT": "1", "SLURM_CPUS_PER_TASK": "8"}
    script = ROOT / "deploy/array.sbatch"
    command = subprocess.check_output(["/bin/bash", script, "qhax"], env=slurm | {"PATH": str(tmp_path)}, text=True)
    assert command == "run qhax --shard 7/20 --workers 8\n"
    assert "#SBATCH --array=1-20\n" in script.read_text()


def test_the_script_for_a_ray_cluster_on_slurm_parses():
    assert subprocess.run(["bash", "-n", ROOT / "deploy/ray.sbatch"]).returncode == 0
