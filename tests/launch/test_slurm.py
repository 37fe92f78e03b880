"""Both sbatch files, on a real Slurm of two nodes whose own names resolve to 127.0.1.1."""

import subprocess
from collections import Counter

import pytest
from launch.network import ADDRESSES, GATEWAY, SHARED, shell
from support import content, stored_evaluations, until

import hedgerow

SLURM = SHARED / "work/slurm"
CONFIGURATION = f"""
ClusterName=test
SlurmctldHost=gateway({GATEWAY})
SlurmUser=root
AuthInfo=socket={SLURM}/munge.socket,cred_expire=10
StateSaveLocation={SLURM}/state
SlurmctldPidFile={SLURM}/pid
SlurmctldLogFile={SLURM}/controller.log
SlurmdLogFile={SLURM}/%n.log
SlurmdSpoolDir=/run/slurmd
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SchedulerParameters=sched_interval=2,batch_sched_delay=0
MailProg=/bin/true
MpiDefault=none
NodeName=node1 NodeAddr={ADDRESSES["node1"]} CPUs=1 RealMemory=4000
NodeName=node2 NodeAddr={ADDRESSES["node2"]} CPUs=1 RealMemory=4000
PartitionName=all Nodes=ALL Default=YES
"""
DEPLOY = SHARED / "checkout/deploy"


@pytest.fixture
def slurm(laptop, nodes, trial):
    """Runs one of Slurm's commands in the trial's folder."""
    shell(f"rm -rf {SLURM}; mkdir -p {SLURM}/state; head -c 128 /dev/urandom > {SLURM}/key; chmod 600 {SLURM}/key")
    (SLURM / "slurm.conf").write_text(CONFIGURATION)
    files = [f"--{kind}-file={SLURM}/munge.{kind}" for kind in ("pid", "seed", "log")]
    munge = ["munged", "--foreground", "--force", f"--socket={SLURM}/munge.socket", f"--key-file={SLURM}/key", *files]
    daemons = [subprocess.Popen(munge)]
    until((SLURM / "munge.socket").exists)
    daemons.append(subprocess.Popen(["slurmctld", "-D", "-f", SLURM / "slurm.conf"]))
    for node in nodes("node1", "node2", own_name_is_loopback=True):
        node.run(f"mkdir /run/slurmd; slurmd -f {SLURM}/slurm.conf")

    def command(line):
        return laptop.run(f"cd {trial.folder}; export SLURM_CONF={SLURM}/slurm.conf; {line}").strip()

    until(lambda: command("sinfo --noheader --format '%D %T' || true") == "2 idle")
    yield command
    for daemon in daemons:
        daemon.kill()
        daemon.wait()


def ending(slurm, job):
    """The state and exit code of a job, once it has ended."""
    until(lambda: not slurm("squeue --noheader"), seconds=600)
    facts = dict(word.partition("=")[::2] for word in slurm(f"scontrol show job {job}").split())
    return facts["JobState"], facts["ExitCode"]


def test_a_ray_cluster_runs_on_both_nodes_and_continues_when_requeued(slurm, trial):
    trial.write(seeds=4)
    trial.hold(r".*-2")
    store = trial.folder / "results/study"
    job = slurm(f"sbatch --parsable --nodes=2 {DEPLOY}/ray.sbatch study.yaml")
    until(lambda: stored_evaluations(store) == 2 * 8, seconds=600)
    assert {host for host, _, _ in trial.proposals()} == {"node1", "node2"}
    slurm(f"scontrol requeue {job}")
    until(lambda: slurm("squeue --noheader --format %T") == "PENDING")
    trial.release()
    assert ending(slurm, job) == ("COMPLETED", "0:0")
    assert Counter(round for _, _, round in trial.proposals()) == {"1": 4, "2": 4 + 2, "3": 4}
    assert content(hedgerow.load(store)) == trial.inline()
    assert (store / "report/report.html").exists()


@pytest.mark.parametrize("broken", ["--head", "--address"])
def test_a_ray_that_does_not_start_fails_the_job(slurm, trial, broken):
    trial.write()
    (ray := trial.folder / "ray").write_text(
        f'#!/bin/bash\n[[ "$*" != *{broken}* ]] && exec {SHARED}/venv/bin/ray "$@"'
    )
    ray.chmod(0o755)
    job = slurm(f"PATH=$PWD:$PATH sbatch --parsable --nodes=2 {DEPLOY}/ray.sbatch study.yaml")
    assert ending(slurm, job) == ("FAILED", "1:0")
    assert "the lines above say why" in (trial.folder / f"slurm-{job}.out").read_text()


def test_an_array_runs_its_shards_and_one_is_retried_alone(slurm, trial):
    trial.write(seeds=4)
    trial.hold(r".*-2")
    stores = [trial.folder / f"results/study-{shard}-of-2" for shard in (1, 2)]
    submit = f"SHARDS=2 sbatch --parsable --cpus-per-task=1 --array={{}} {DEPLOY}/array.sbatch study.yaml"
    job = slurm(submit.format("1-2"))
    until(lambda: list(map(stored_evaluations, stores)) == [8, 8], seconds=600)
    assert {host for host, _, _ in trial.proposals()} == {"node1", "node2"}
    slurm(f"scancel {job}_2")
    until(lambda: slurm("squeue --noheader --format %K") == "1")
    trial.release()
    assert ending(slurm, f"{job}_1") == ("COMPLETED", "0:0")
    assert stored_evaluations(stores[1]) == 8
    assert ending(slurm, slurm(submit.format("2")) + "_2") == ("COMPLETED", "0:0")
    assert Counter(round for _, _, round in trial.proposals()) == {"1": 4, "2": 4 + 1, "3": 4}
    slurm("hedgerow merge results/study-*-of-2 --into results/study")
    assert content(hedgerow.load(trial.folder / "results/study")) == trial.inline()
