#!/usr/bin/env bash
# One shard; scripts/slurm/nightly submits it. Slurm runs a copy, so the first argument says where
# the scripts are.
#SBATCH --job-name=longstride-nightly
#SBATCH --nodes=1
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=2:00:00
exec "$1/nightly" "${@:2}" --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT"
