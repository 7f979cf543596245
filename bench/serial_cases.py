"""How many cores a run uses, and how many it could use, judged by the CPU time of its stages."""
import csv
import statistics
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from bench.harness import Bench, faster
from bench.matrix_case import KINDS
from bench.measure import Cost
from bench.report import Row, Target

READING = {"read", "parse", "pair", "sort and spill", "compile patterns"}
JOINING = {"outside the stages", "beside the joins"}
Share = tuple[float, str, str]  # of the CPU time; the stage; how it runs


def projected_gain(shares: list[Share], cores: int) -> float:
    """Reading, joining and reporting follow each other, and none is faster than its largest serial stage."""
    phases: dict[str, list[Share]] = defaultdict(list)
    for share, name, runs in shares:
        phase = "reading" if name in READING else "joining" if name in JOINING else "reporting"
        phases[phase].append((share, name, runs))
    least = sum(max(sum(share for share, _, _ in phase) / cores,
                    *(share for share, _, runs in phase if runs == "serially")) for phase in phases.values())
    return sum(share for share, _, _ in shares) / least


def stage_shares(bench: Bench, work: str, source: Path) -> Row:
    # With one thread, no CPU time goes to workers that spin while they wait.
    times = bench.watch.folder / "stage_times.csv"
    command = ["env", f"ADA_PA_STAGE_TIMES={times}", *bench.convert(source, "-j1")]
    costs: list[Cost] = []
    samples: dict[tuple[str, str], list[float]] = defaultdict(list)
    for _ in range(bench.watch.runs):
        costs.append(bench.watch.once(command))
        stages = list(csv.DictReader(times.read_text().splitlines()))
        total = sum(int(stage["cpu_ns"]) for stage in stages)
        for stage in stages:
            samples[stage["stage"], stage["runs"]].append(int(stage["cpu_ns"]) / total)

    shares = sorted(((statistics.median(found), *stage) for stage, found in samples.items()), reverse=True)
    largest, name = max((share, name) for share, name, runs in shares if runs == "serially")
    cost = Cost(statistics.median(cost.seconds for cost in costs), max(cost.mebibytes for cost in costs))
    stage_note = "; ".join(f"{name} {share:.1%} {runs}" for share, name, runs in shares)
    projection = ", ".join(f"{projected_gain(shares, cores):.1f}× on {cores} cores" for cores in (2, 16, 64))
    return Row(f"largest serial stage, {work}, -j 1", cost, [Target(f"{name}: {largest:.1%}", "≤ 10%", largest <= 0.1)],
               note=f"{stage_note}; projected: {projection}")


def large_inputs(bench: Bench) -> Iterator[tuple[str, Path]]:
    return ((name, KINDS[name].make(bench.inputs, KINDS[name].size)) for name in bench.chosen(list(KINDS)))


def serial(bench: Bench) -> Iterator[Row]:
    """each stage's share of the CPU time, for each kind of input"""
    for name, source in large_inputs(bench):
        yield stage_shares(bench, name, source)


def threads(bench: Bench) -> Iterator[Row]:
    """-j 2 against -j 1, for each kind of input"""
    for name, source in large_inputs(bench):
        two, one = bench.compare(bench.convert(source, "-j2"), bench.convert(source, "-j1"))
        yield Row(f"-j 2, {name}", two, [faster(two, one, 1.7)], "-j 1", one)
