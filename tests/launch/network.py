"""Hosts made of Linux namespaces. Each has its own processes, address, name, home and /tmp, and no route out."""

import shutil
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[2]
SHARED = Path("/mnt")  # build/launch, as every host sees it
GATEWAY = "10.77.0.1"  # the tests' own address
ADDRESSES = {"node1": "10.77.0.11", "node2": "10.77.0.12", "node3": "10.77.0.13"}

# What a fresh Ubuntu gives a login, except that packages come from a folder and the system's own are there already.
PROFILE = f"""
export PATH={SHARED}/bin:/usr/sbin:/usr/bin PYTHONPATH={SHARED}/hooks
export PIP_NO_INDEX=1 PIP_FIND_LINKS={SHARED}/wheels PIP_CONFIG_FILE=/dev/null PIP_COMPILE=0 PIP_PROGRESS_BAR=off
export RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=disabled AUTOSCALER_UPDATE_INTERVAL_S=1
export RAY_worker_niceness=0 RAY_DEFAULT_OBJECT_STORE_MAX_MEMORY_BYTES=200000000
. ~/.bashrc
"""


def shell(script, **options):
    return subprocess.run(["bash", "-euc", script], check=True, text=True, **options)


def set_up():
    """The bridge and the shared disk, in this process's namespaces."""
    links = shell("ip -brief link", stdout=subprocess.PIPE).stdout.splitlines()
    if len(links) > 1 or "pytest" not in Path("/proc/1/cmdline").read_text():
        raise RuntimeError("Ray's scripts end processes by name, so these tests run only through `make launch-test`")
    shell(f"""
        hostname gateway
        mount --bind {ROOT}/build/launch {SHARED}
        ip link set lo up
        ip link add bridge type bridge
        ip address add {GATEWAY}/24 dev bridge
        ip link set bridge up
        cd {SHARED}
        rm -rf bin hooks work
        mkdir -p bin hooks work hosts
        ln -s {Path(sys.executable).resolve()} bin/python3
        ln -s /bin/true bin/sudo
        ln -s /bin/true bin/cloud-init
        cp {Path(__file__).with_name("route_hook.py")} hooks/sitecustomize.py
        echo '127.0.0.1 localhost' > hosts/names
        echo '{GATEWAY} gateway' >> hosts/names
        mount --bind hosts/names /etc/hosts
        mount --bind /dev/null /etc/resolv.conf
        (echo ubuntu:x:0:0::/home/ubuntu:/bin/bash; cat /etc/passwd) > hosts/users
    """)
    with (SHARED / "hosts/names").open("a") as names:
        names.writelines(f"{address} {name}\n" for name, address in ADDRESSES.items())
    # The hosts cannot see a checkout that lies in /tmp, so they get a copy.
    shutil.rmtree(SHARED / "checkout", ignore_errors=True)
    (SHARED / "checkout").mkdir()
    shell(
        f"git ls-files -co --exclude-standard | rsync --ignore-missing-args --files-from - . {SHARED}/checkout",
        cwd=ROOT,
    )


class Host:
    def __init__(self, name, address, own_name_is_loopback=False):
        self.name, self.address, self.home = name, address, SHARED / "hosts" / name / "ubuntu"
        self.home.mkdir(parents=True, exist_ok=True)
        (self.home / ".profile").write_text(PROFILE)
        (self.home / ".bashrc").open("a").write("\n")
        names = Path("/etc/hosts").read_text()
        (self.home / "names").write_text(names.replace(address, "127.0.1.1") if own_name_is_loopback else names)
        boot = f"""
            hostname {name}
            mount -t tmpfs none /tmp; mount -t tmpfs none /run; mount -t tmpfs none /dev/shm
            mount --bind {self.home.parent} /home
            mount --bind {self.home}/names /etc/hosts
            mount --bind {SHARED}/hosts/users /etc/passwd
            echo; while true; do sleep 3600; done
        """
        namespaces = ["--net", "--pid", "--mount", "--uts", "--fork", "--kill-child", "--mount-proc"]
        self.init = subprocess.Popen(["unshare", *namespaces, "bash", "-euc", boot], stdout=subprocess.PIPE)
        assert self.init.stdout.readline()
        self.pid = Path(f"/proc/{self.init.pid}/task/{self.init.pid}/children").read_text().strip()
        shell(f"""
            ip link add to{self.pid} type veth peer name eth0 netns {self.pid}
            ip link set to{self.pid} master bridge up
        """)
        self.run(f"ip link set lo up; ip address add {address}/24 dev eth0; ip link set eth0 up")

    def run(self, script, check=True):
        """The output of a script that runs here after a login. What it leaves running ends with the host."""
        login = ["env", "-i", "HOME=/home/ubuntu", "bash", "-c", f". ~/.profile; cd; set -e\n{script}"]
        with (SHARED / "work" / f"{self.name}.out").open("a+", errors="replace") as output:
            start = output.tell()
            command = ["nsenter", "--target", self.pid, "--net", "--pid", "--mount", "--uts", *login]
            status = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output).returncode
            output.seek(start)
            text = output.read()
        assert not (check and status), f"{script} ended with {status} on {self.name}:\n{text[-4000:]}"
        return text

    def power_off(self):
        self.init.kill()
        self.init.wait()
        time.sleep(0.5)  # until its address is free
