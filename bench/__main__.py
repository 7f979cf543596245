"""Time ada-pa beside its peers, and print a table of results and targets."""
import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from bench import report
from bench.cases import CASES
from bench.harness import RELEASED, Baseline, Bench
from bench.inputs import Inputs, Unavailable
from bench.measure import Stopwatch

ENVIRONMENT = """
environment:
  ADA_PA_BENCH_DATA  folder for the generated inputs, which are kept, and for outputs (.cache/bench).
                     All cases at full size need 55 GB there.
  ADA_PA_SAMPLES     folder of real captures, from which the timelines are made; without it they are skipped
  DUCKDB             the peer; by default duckdb on PATH, or else installed with micromamba"""


def arguments() -> argparse.Namespace:
    listing = "".join(f"\n  {name:13} {case.__doc__}" for name, case in CASES.items())
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__,
                                     epilog=f"cases:{listing}\n{ENVIRONMENT}",
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help="all by default; shapes:acl is one row of a case")
    parser.add_argument("--runs", type=int, default=5, help="timed runs of each command (5)")
    parser.add_argument("--peer-runs", type=int, metavar="RUNS", help="fewer runs of DuckDB, which takes longest")
    parser.add_argument("--scale", type=float, default=1, help="size of the inputs; 0.01 is a quick trial")
    parser.add_argument("--seed", type=int, default=1, help="another seed gives other generated inputs (1)")
    parser.add_argument("--program", type=Path, help="a program that is already built, in place of this tree's")
    parser.add_argument("--against", default=RELEASED, metavar="COMMIT",
                        help=f"run that commit's program beside each row ({RELEASED}, the release; 'none' for none)")
    parser.add_argument("--against-program", type=Path, metavar="FILE", help="that program, if it is already built")
    args = parser.parse_args()
    if unknown := {name.partition(":")[0] for name in args.cases} - set(CASES):
        parser.error(f"no case {', '.join(sorted(unknown))}; there are {', '.join(CASES)}")
    if args.peer_runs is None:
        args.peer_runs = args.runs
    if args.runs < 1 or args.peer_runs < 1 or not args.scale > 0:
        parser.error("--runs, --peer-runs and --scale must be positive")
    return args


def program_of(args: argparse.Namespace) -> Path:
    if not args.program and subprocess.run(["./dev", "build"], stdout=sys.stderr).returncode != 0:
        sys.exit(1)
    return Path(args.program or "build/ada-pa").resolve()


def baseline_of(args: argparse.Namespace) -> Baseline | None:
    if args.against == "none":
        return None
    if args.against_program:
        return Baseline(args.against, args.against_program.resolve())
    build = subprocess.run(["scripts/build_commit.sh", args.against], stdout=subprocess.PIPE, text=True)
    if build.returncode != 0:
        sys.exit(f"Cannot build {args.against}. To do without it, give --against none.")
    return Baseline(args.against, Path(build.stdout.strip()))


def main() -> None:
    args = arguments()
    data = Path(os.environ.get("ADA_PA_BENCH_DATA", ".cache/bench")).resolve()
    data.mkdir(parents=True, exist_ok=True)
    rows: list[report.Row] = []
    skipped: list[str] = []
    program, baseline = program_of(args), baseline_of(args)
    try:
        with tempfile.TemporaryDirectory(dir=data, prefix="outputs-") as outputs:
            watch = Stopwatch(Path(outputs), args.runs, args.peer_runs)
            for name, _, row in (case.partition(":") for case in args.cases or CASES):
                bench = Bench(program, Inputs(data, args.scale, args.seed), watch, baseline, row)
                print(f"{name}: {CASES[name].__doc__}", file=sys.stderr)
                try:
                    rows.extend(CASES[name](bench))
                except Unavailable as reason:
                    skipped.append(f"SKIPPED in {name}: {reason}")
    finally:  # a case that fails does not cost the results before it
        commit = baseline.commit if baseline else ""
        notes = [f"{row.work}: {row.note}" for row in rows if row.note]
        conditions = report.conditions(args.runs, args.peer_runs, args.scale)
        print(conditions, report.table(rows, commit), *notes, *skipped, sep="\n\n")


if __name__ == "__main__":
    main()
