#!/bin/bash
# A job array, each task with its own shard and store:  sbatch deploy/array.sbatch STUDY
# Afterwards:  hedgerow merge results/STUDY-*-of-20 --into results/STUDY
#SBATCH --job-name=hedgerow
#SBATCH --array=1-20
#SBATCH --cpus-per-task=8
#SBATCH --mem-per-cpu=2G
#SBATCH --time=12:00:00
#SBATCH --requeue
set -euo pipefail

exec hedgerow run "$@" --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" --workers "$SLURM_CPUS_PER_TASK"
