#!/bin/sh
#SBATCH --job-name=ada-pa-convert
#SBATCH --cpus-per-task=2
#SBATCH --time=1:00:00
#SBATCH --requeue

# One task of the array that submit.sh starts. A task that runs again goes on where it stopped.
exec "${ADA_PA:-ada-pa}" "$@" --shard auto --resume -j "$SLURM_CPUS_PER_TASK"
