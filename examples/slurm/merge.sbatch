#!/bin/sh
#SBATCH --job-name=ada-pa-merge
#SBATCH --time=30:00

exec "${ADA_PA:-ada-pa}" merge "$1"
