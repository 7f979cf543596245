#!/bin/sh
# Converts a job's logs as a Slurm array, then merges them. Submit it again to finish what failed.
# Set ADA_PA if ada-pa is not on PATH, and SBATCH_PARTITION or SBATCH_ACCOUNT if the cluster needs them.
set -eu

if [ $# -lt 3 ]; then
  echo "Usage: $0 LOGS OUT SHARDS [ADA-PA OPTION...]" >&2
  exit 2
fi
here=$(dirname "$0") logs=$1 out=$2 shards=$3
shift 3

# Hidden, so that Slurm's output is never taken for a log, even if OUT lies inside LOGS.
mkdir -p "$out/.slurm"
array=$(sbatch --parsable --array="0-$((shards - 1))" --output="$out/.slurm/convert_%A_%a.out" \
  "$here/convert.sbatch" "$logs" -o "$out" "$@")
array=${array%%;*}

# afterany, not afterok: if a task fails, the merge still runs and says what is missing.
merge=$(sbatch --parsable --dependency="afterany:$array" --output="$out/merge.txt" "$here/merge.sbatch" "$out")
echo "array $array, merge ${merge%%;*}: the result will be in $out/merge.txt"
