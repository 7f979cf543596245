"""Time ada-pa beside its peers, and print a table of results and targets."""
import argparse
import os
import sys
import tempfile
from pathlib import Path

from bench import report
from bench.cases import CASES, Bench
from bench.inputs import Inputs
from bench.measure import Stopwatch

ENVIRONMENT = """
environment:
  ADA_PA_BENCH_DATA  folder for the generated inputs, which are kept, and for outputs (.cache/bench).
                     All cases at full size need 40 GB there.
  DUCKDB             the peer; by default duckdb on PATH, or else installed with micromamba"""


def arguments() -> argparse.Namespace:
    listing = "".join(f"\n  {name:9} {case.__doc__}" for name, case in CASES.items())
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__,
                                     epilog=f"cases:{listing}\n{ENVIRONMENT}",
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help="all by default")
    parser.add_argument("--runs", type=int, default=5, help="timed runs of each command (5)")
    parser.add_argument("--scale", type=float, default=1, help="size of the inputs; 0.01 is a quick trial")
    parser.add_argument("--svg", type=Path, metavar="FILE", help="also draw the results there")
    parser.add_argument("--program", type=Path, default=Path("build/ada-pa"), help="another build to measure")
    args = parser.parse_args()
    if unknown := set(args.cases) - set(CASES):
        parser.error(f"no case {', '.join(sorted(unknown))}; there are {', '.join(CASES)}")
    if args.runs < 1 or not args.scale > 0:
        parser.error("--runs and --scale must be positive")
    return args


def main() -> None:
    args = arguments()
    data = Path(os.environ.get("ADA_PA_BENCH_DATA", ".cache/bench")).resolve()
    data.mkdir(parents=True, exist_ok=True)
    rows: list[report.Row] = []
    try:
        with tempfile.TemporaryDirectory(dir=data, prefix="outputs-") as outputs:
            bench = Bench(args.program.resolve(), Inputs(data, args.scale), Stopwatch(Path(outputs), args.runs))
            for name in args.cases or CASES:
                print(f"{name}: {CASES[name].__doc__}", file=sys.stderr)
                rows.extend(CASES[name](bench))
    finally:  # a case that fails does not cost the results before it
        print(report.conditions(args.runs, args.scale), report.table(rows), sep="\n\n")
        if args.svg:
            args.svg.write_text(report.chart(rows), encoding="utf-8")


if __name__ == "__main__":
    main()
