#!/usr/bin/env bash
# Usage: run.sh ADA_PA
# Runs examples/slurm/ on a real Slurm: 64 ranks with one straggler, and a task that is killed and resumed.
set -uo pipefail

root=$(realpath "$(dirname "$0")/../..")
program=$(realpath "${1:?Give the path of ada-pa}")
# shellcheck source=tests/cluster/slurm.sh
source "$root/tests/cluster/slurm.sh"

# Where the host's name is not on loopback, as in a container, the test takes a name that is.
if [[ $(own_address) != 127.* ]]; then
  [[ $(hostname) != localhost ]] || { echo "localhost is not on loopback" >&2 && exit 1; }
  # shellcheck disable=SC2016
  exec unshare --map-root-user --uts bash -c 'hostname localhost && exec "$0" "$1"' "$0" "$program"
fi

work=$(mktemp -d)
trap 'stop_slurm; rm -rf "$work"' EXIT
trap 'exit 1' INT TERM HUP
cd "$work" || exit
passed=0 failed=0

# check DESCRIPTION COMMAND...
check() {
  if "${@:2}"; then
    echo "ok      $1"
    ((++passed))
  else
    echo "FAILED  $1"
    ((++failed))
    return 1
  fi
}

finish() {
  if ((failed > 0)); then tail -n 15 slurm/*.log out/merge.txt out/.slurm/*; fi
  stop_slurm
  echo "$passed passed, $failed failed"
  exit $((failed > 0))
}

# Rank 37 tiles MatMul slowly, and all the others wait for it, so its wall time is no longer than theirs.
make_logs() {
  mkdir -p logs/{0..63}
  awk 'function span(op, event, from, to) {
         printf "1700000000%09d 7 [%s] [%s] Start\n1700000000%09d 7 [%s] [%s] End\n", from, op, event, to, op, event >file
       }
       BEGIN {
         for (rank = 0; rank < 64; ++rank) {
           file = "logs/" rank "/train.log"
           for (dump = 0; dump < 10; ++dump) {
             print "step " dump "\nProfiler version: 1.0, dump start, records num: 120" >file
             for (call = 0; call < 20; ++call) {
               at = (dump * 20 + call) * 100000
               tiled = at + (rank == 37 ? 60000 : 20000) + (rank * 7 + call * 13) % 900
               span("MatMul", "Tiling", at, tiled)
               span("Add", "InferShape", tiled, tiled + 5000)
               span("Add", "SyncStream", tiled + 5000, at + 90000)
             }
             print "Profiling dump end" >file
           }
           close(file)
         }
       }'
}

# ada-pa, except that task 2 prints more JSON than its pipe holds, and so stands still partway.
# A second thread would go on converting.
make_stalling_program() {
  mkfifo stall
  exec 9<>stall
  cat >stalling-ada-pa <<END
#!/bin/sh
[ "\$SLURM_ARRAY_TASK_ID" = 2 ] && exec "$program" "\$@" --json -j 1 >"$work/stall"
exec "$program" "\$@"
END
  chmod +x stalling-ada-pa
}

# shellcheck disable=SC2317 # called through check
{
  submit() { read -r _ array _ < <(ADA_PA=$1 "$root/examples/slurm/submit.sh" logs out 4) && array=${array%,}; }
  has_stalled() { read -r -t 0 -u 9; }
  same_merge() { for name in job_{summary.csv,ops.csv,ranks.csv,report.html}; do cmp "single/$name" "$1/$name" || return; done; }
  ran_on_both_nodes() { grep -qs 'Launching batch job' slurm/slurmd-n1.log && grep -qs 'Launching batch job' slurm/slurmd-n2.log; }
  are_gone() { for pid; do ! kill -0 "$pid" 2>/dev/null || return; done; }
}

make_logs
check "one process converts the job" "$program" logs -o single -q
check "and merges it" "$program" merge single -q
check "Slurm starts with two nodes" start_slurm "$work/slurm" || finish
check "its daemons listen on loopback only" only_on_loopback || finish

make_stalling_program
check "the example is submitted" submit "$work/stalling-ada-pa" || finish
check "task 2 gets under way" wait_for 120 has_stalled
check "and is killed" scancel --full --signal=KILL "${array}_2"
check "the array and its merge end" wait_for 120 queue_is_empty
check "tasks ran on both nodes" ran_on_both_nodes
check "the merge names the missing shard" grep -q 'unfinished: shard 2 of 4' out/merge.txt

check "the example is submitted again" submit "$program"
check "the array and its merge end" wait_for 120 queue_is_empty
check "a finished task has nothing to do" grep -q '0 converted, 16 up to date' "out/.slurm/convert_${array}_1.out"
check "the killed task finishes its share" grep -qE '16 inputs: [1-9][0-9]* converted' "out/.slurm/convert_${array}_2.out"
check "the merge names the straggler" grep -q 'Straggler: rank 37 ' out/merge.txt
check "and its slow op" grep -q 'MatMul  Tiling' out/merge.txt
check "the merge equals that of one process" same_merge out
check "so does every other file, and no draft is left" diff -r -x .slurm -x merge.txt -x manifest single out

check "three tasks of one job share the work through srun" \
  sbatch --quiet --wait --ntasks=3 --output=srun.txt --wrap "srun '$program' logs -o steps --shard auto"
check "each took its own shard" test "$(grep -c '^shard [012]/3, 2[12] inputs' srun.txt)" = 3
check "their work merges" "$program" merge steps -q
check "into the same reports" same_merge steps

started=("${daemons[@]}")
stop_slurm
check "the daemons are stopped" are_gone "${started[@]}"
finish
