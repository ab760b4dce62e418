#!/usr/bin/env bash
# From the root of the checkout:
#
#   sbatch scripts/slurm/weekly.sbatch [ARGUMENT of scripts/weekly...]
#
#SBATCH --job-name=longstride-weekly
#SBATCH --nodes=1
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=2:00:00
exec scripts/weekly "$@"
