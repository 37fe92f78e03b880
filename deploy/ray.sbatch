#!/bin/bash
# One Ray cluster over whole nodes:  sbatch deploy/ray.sbatch STUDY [options of `hedgerow run`]
#SBATCH --job-name=hedgerow
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --time=12:00:00
#SBATCH --requeue
set -euo pipefail

RAY_AUTH_TOKEN=$(python -c 'import secrets; print(secrets.token_hex(32))')
export RAY_AUTH_TOKEN RAY_AUTH_MODE=token RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=disabled
export RAY_idle_worker_killing_time_threshold_ms=600000 RAY_process_group_cleanup_enabled=1
head=$(scontrol show hostnames "$SLURM_JOB_NODELIST" | sed -n 1p)

# The nodes must be exclusive, because symmetric-run ends with `ray stop`.
srun --cpus-per-task="$SLURM_CPUS_ON_NODE" \
  ray symmetric-run --address "$head:6379" --min-nodes "$SLURM_JOB_NUM_NODES" -- hedgerow run "$@" --address auto
