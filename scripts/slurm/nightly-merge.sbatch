#!/usr/bin/env bash
# The merge; scripts/slurm/nightly submits it. The first argument says where the scripts are.
#SBATCH --job-name=longstride-nightly-merge
#SBATCH --ntasks=1
#SBATCH --time=10
exec "$1/nightly-merge" "${@:2}"
