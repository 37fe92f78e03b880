#!/bin/bash
# One Ray cluster over whole nodes:  sbatch deploy/ray.sbatch STUDY [options of `hedgerow run`]
#SBATCH --job-name=hedgerow
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=12:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

fail() {
  echo "$1; the lines above say why" >&2
  exit 1
}

RAY_AUTH_TOKEN=$(python -c 'import secrets; print(secrets.token_hex(32))')
export RAY_AUTH_TOKEN RAY_AUTH_MODE=token RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=disabled
export RAY_idle_worker_killing_time_threshold_ms=600000 RAY_process_group_cleanup_enabled=1

# An address, since a node's own name often resolves to 127.0.1.1.
head=$(hostname -I | cut -d ' ' -f 1)
scratch=$(mktemp -d /tmp/ray.XXXXXX)
trap 'kill $(jobs -p) 2>/dev/null || true; wait; rm -rf "$scratch"' EXIT

# The head runs no tasks. Without this file in its home it would probe the metadata addresses of clouds.
touch "$scratch/ray_bootstrap_config.yaml"
HOME=$scratch ray start --block --head --node-ip-address="$head" --port=6379 --num-cpus=0 --temp-dir="$scratch" \
  --include-dashboard=false --dashboard-agent-listen-port=0 --min-worker-port=0 --max-worker-port=0 &
until [[ -e $scratch/ray_current_cluster ]]; do
  kill -0 $! 2>/dev/null || fail "Ray's head did not start"
  sleep 1
done

# Every node gets a worker, this one too. The study uses them as they join, however long that takes.
srun --kill-on-bad-exit --whole \
  bash -c 'exec ray start --block --address="$0" --num-cpus="$SLURM_CPUS_ON_NODE"' "$head:6379" &
hedgerow run "$@" --address "$head:6379" &
study=$!

# Whichever of the three ends first ends the job.
status=0
wait -n || status=$?
if kill -0 "$study" 2>/dev/null; then
  fail "Ray stopped before the study had ended"
fi
exit "$status"
