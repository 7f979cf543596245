"""Each kind of input, small and large, through each command and reporter."""
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.harness import Bench, slower, within
from bench.inputs import Inputs
from bench.measure import Command
from bench.report import Row

SMALL = 1000  # the large input is this many times the small one
MOST_TIMES_THE_DEFAULT = 2.5
# A log's default run only copies its records to three text files.
MOST_FOR_A_DATABASE_OF_A_LOG = 4

EVERY_INPUT = ["ops", "spans", "html", "perfetto", "sqlite"]
TASKS = [*EVERY_INPUT, "trace", "breakdown", "stalls", "op-statistic", "step-time", "iterations", "layer", "efficiency"]
TIMELINE = [*EVERY_INPUT, "trace", "breakdown", "free-time", "syncs", "collectives", "host-ops", "device-time"]


@dataclass
class InputKind:
    make: Callable[[Inputs, int], Path]
    size: int
    reporters: list[str]


KINDS = {
    "log": InputKind(lambda inputs, size: inputs.log("executor", size), 10_000_000, [*EVERY_INPUT, "single-op"]),
    "kernels": InputKind(Inputs.kernel_table, 2_000_000, TASKS),
    "server": InputKind(Inputs.server_table, 2_000_000, TASKS),
    "raw": InputKind(Inputs.made_raw, 200_000, [*TIMELINE, "kernel-details"]),
    "timeline": InputKind(Inputs.trace, 450, TIMELINE),
    "database": InputKind(Inputs.database, 450, [*TIMELINE, "kernel-details"]),
    "gpu": InputKind(lambda inputs, size: inputs.gpu_trace(inputs.scaled(size)), 1_000_000_000, TIMELINE),
}


def commands(bench: Bench, source: Path, reporters: list[str]) -> dict[str, Command]:
    return {"--json": bench.convert(source, "--json"),
            "--op": bench.convert(source, "--op=(?i)matmul|gemm"),
            **{name: bench.convert(source, f"--reporter={name}") for name in reporters},
            "timeline": [bench.program, "timeline", source, "-o", bench.watch.out / "all.pftrace"],
            "diff": [bench.program, "diff", source, source]}


def matrix(bench: Bench) -> Iterator[Row]:
    """each kind of input, small and large, through each command and reporter, against its default run"""
    for name in bench.chosen(list(KINDS)):
        kind = KINDS[name]
        for label, size in ("small", max(1, kind.size // SMALL)), ("large", kind.size):
            source = kind.make(bench.inputs, size)
            cells = commands(bench, source, kind.reporters)
            default, *costs = bench.compare(bench.convert(source), *cells.values())
            yield Row(f"{label} {name}", default, [within(default)])
            for cell, cost in zip(cells, costs):
                most = MOST_FOR_A_DATABASE_OF_A_LOG if (name, cell) == ("log", "sqlite") else MOST_TIMES_THE_DEFAULT
                yield Row(f"{label} {name}, {cell}", cost, [slower(cost, default, most), within(cost)])
