"""`cluster.yaml` through Ray's launcher, with the commands of docs/clusters.md. Three hosts stand in for AWS."""

import json

from launch.network import ADDRESSES, SHARED, shell
from ray.autoscaler._private.util import merge_setup_commands
from ruamel.yaml import YAML
from support import content, until

import hedgerow

KEY = SHARED / "work/key"
SSHD = (
    f"/usr/sbin/sshd -f /dev/null -h {KEY} -o AuthorizedKeysFile={KEY}.pub "
    "-o StrictModes=no -o PermitRootLogin=yes -o PasswordAuthentication=no"
)


def on_our_hosts(config):
    """Only what belongs to the provider differs. Ray's `local` one has a fixed name for its type of worker."""
    head, *workers = ADDRESSES.values()
    config["provider"] = {"type": "local", "head_ip": head, "worker_ips": workers}
    config["auth"]["ssh_private_key"] = str(KEY)
    types = config["available_node_types"]
    types["head"]["node_config"] = {}
    types["local.cluster.node"] = types.pop("spot") | {"node_config": {}, "resources": {"CPU": 1}, "max_workers": 2}
    # With that name Ray skips the two steps that it takes for AWS.
    config = {"cluster_synced_files": [], "file_mounts_sync_continuously": False, "docker": {}} | config
    return merge_setup_commands(config)


def record_the_head(head):
    """AWS knows its head by tags. Under version 2 of the autoscaler, the `local` provider forgets to note it."""
    tags = {"ray-node-type": "head", "ray-user-node-type": "head", "ray-node-status": "up-to-date"}
    state = json.dumps({head.address: {"state": "running", "tags": tags}})
    head.run(f"mkdir /tmp/ray; echo '{state}' > /tmp/ray/cluster-hedgerow.state")


def test_up_exec_and_down(laptop, nodes, trial):
    shell(f"ssh-keygen -q -t ed25519 -N '' -f {KEY}")
    head, *workers = hosts = nodes(*ADDRESSES)
    for host in hosts:
        host.run(f"mkdir /run/sshd; {SSHD}")
        with (host.home / ".profile").open("a") as profile:  # on AWS, the launcher sets this from the node's type
            profile.write(f"export RAY_OVERRIDE_RESOURCES='{json.dumps({'CPU': int(host is not head)})}'\n")
    record_the_head(head)
    config = on_our_hosts(YAML(typ="safe").load(SHARED / "checkout/cluster.yaml"))
    (SHARED / "checkout/cluster.yaml").write_text(json.dumps(config))
    trial.write(seeds=6)
    trial.hold(r".*-2")

    def launcher(command):
        return laptop.run(f"cd {SHARED}/checkout; ray {command}")

    launcher("get-auth-token --generate")
    launcher("up cluster.yaml --yes")
    launcher(f"exec cluster.yaml 'RAY_AUTH_MODE=token hedgerow run {trial.study} --address auto' --tmux")
    until(lambda: {host for host, _, _ in trial.proposals()} == {worker.name for worker in workers}, seconds=1500)
    refusal = workers[0].run(
        f"RAY_AUTH_MODE=token RAY_AUTH_TOKEN=wrong ray status --address {head.address}:6379", False
    )
    assert "token" in refusal.lower() and "Resources" not in refusal
    trial.release()
    until((head.home / "results/study/report/report.html").exists, seconds=600)
    launcher("rsync-down cluster.yaml results/ results/")
    launcher("down cluster.yaml --yes")
    until(lambda: not head.run("pgrep --list-name gcs_server", check=False))
    assert content(hedgerow.load(SHARED / "checkout/results/study")) == trial.inline()
    for host in hosts:
        assert "+cpu" in host.run("pip list | grep '^torch '")
