#!/bin/bash
# A job array, each task with its own shard and store:  sbatch deploy/array.sbatch STUDY [options of `hedgerow run`]
# One shard again:  sbatch --array=7 deploy/array.sbatch STUDY
# Another number of shards:  SHARDS=50 sbatch --array=1-50 deploy/array.sbatch STUDY
# Afterwards:  hedgerow merge results/STUDY-*-of-20 --into results/STUDY
#SBATCH --job-name=hedgerow
#SBATCH --array=1-20
#SBATCH --cpus-per-task=8
#SBATCH --mem-per-cpu=2G
#SBATCH --time=12:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

# The number of shards is not the array's size, which is smaller when some are retried.
exec hedgerow run "$@" --shard "$SLURM_ARRAY_TASK_ID/${SHARDS:-20}" --workers "$SLURM_CPUS_PER_TASK"
