"""What is measured against what, and the target of each."""
import filecmp
import os
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from bench import peers
from bench.inputs import Inputs
from bench.measure import Command, Cost, Stopwatch, execute, most_threads
from bench.report import Row, Target

SHAPES = ["executor", "acl", "hybrid"]
RECORDS = 10_000_000
BUDGET = 64


@dataclass
class Bench:
    program: Path
    inputs: Inputs
    watch: Stopwatch

    def convert(self, source: Path, *flags: str) -> Command:
        return [self.program, source, "-o", self.watch.out, *flags]

    def copy(self, file: Path) -> Command:
        return peers.copy(file, self.watch.out)


def faster(ours: Cost, other: Cost, least: float) -> Target:
    ratio = other.seconds / ours.seconds
    return Target(f"{ratio:.2f}× the speed", f"≥ {least}×", ratio >= least)


def slower(ours: Cost, other: Cost, most: float, sizes: float = 1) -> Target:
    ratio = ours.seconds / other.seconds / sizes
    return Target(f"{ratio:.2f}× the time{'' if sizes == 1 else ' a byte'}", f"≤ {most}×", ratio <= most)


def within(ours: Cost, mebibytes: int = BUDGET) -> Target:
    return Target("", f"≤ {mebibytes} MiB", ours.mebibytes <= mebibytes)


def against_duckdb(bench: Bench, shape: str, work: str) -> Row:
    log = bench.inputs.log(shape, RECORDS)
    ours, peer, floor = bench.watch.compare(
        bench.convert(log), peers.basic_reports(log, bench.watch.out), bench.copy(log))
    return Row(work, ours, [faster(ours, peer, 12), within(ours)], "DuckDB", peer, floor)


def shapes(bench: Bench) -> Iterator[Row]:
    """10,000,000 records of each shape, against DuckDB"""
    for shape in SHAPES:
        yield against_duckdb(bench, shape, f"10M records, {shape}")


def other(bench: Bench) -> Iterator[Row]:
    """the same with other names, 24 threads and deeper nesting"""
    yield against_duckdb(bench, "other", "10M records, other names and nesting")


def threads(bench: Bench) -> Iterator[Row]:
    """-j 2 against -j 1"""
    for shape in SHAPES:
        log = bench.inputs.log(shape, RECORDS)
        two, one = bench.watch.compare(bench.convert(log, "-j2"), bench.convert(log, "-j1"))
        yield Row(f"-j 2, {shape}", two, [faster(two, one, 1.7)], "-j 1", one)


def long(bench: Bench) -> Iterator[Row]:
    """100,000,000 records, in one dump and in ten"""
    short = bench.inputs.log("hybrid", RECORDS)
    for one_dump, work in (True, "100M records, one dump"), (False, "100M records, ten dumps"):
        log = bench.inputs.tenfold(short, one_dump)
        ours, base, floor = bench.watch.compare(bench.convert(log), bench.convert(short), bench.copy(log))
        yield Row(work, ours, [slower(ours, base, 12), within(ours)], "10M records", base, floor)


def many_threads(bench: Bench) -> Iterator[Row]:
    """-j 64: the same memory and the same bytes"""
    log = bench.inputs.log("hybrid", RECORDS)
    ours, usual = bench.watch.compare(bench.convert(log, "-j64"), bench.convert(log))
    started = most_threads(bench.convert(log, "-j64"))
    single = bench.watch.folder / "single"
    execute([bench.program, log, "-o", single, "-j1"])
    names = os.listdir(single)
    same = len(names) == 3 and filecmp.cmpfiles(single, bench.watch.out, names, shallow=False)[0] == names
    shutil.rmtree(single)
    targets = [Target(f"{started} threads", "≥ 64 threads", started >= 64),
               Target("same bytes" if same else "other bytes", "same bytes", same), within(ours)]
    yield Row("-j 64, hybrid", ours, targets, "default", usual)


def zstd(bench: Bench) -> Iterator[Row]:
    """compressed input, against the plain run plus zstd -t"""
    log = bench.inputs.log("hybrid", RECORDS)
    compressed = bench.inputs.compressed(log)
    ours, plain, test = bench.watch.compare(bench.convert(compressed), bench.convert(log), ["zstd", "-qt", compressed])
    both = Cost(plain.seconds + test.seconds, plain.mebibytes)
    yield Row("zstd input, hybrid", ours, [slower(ours, both, 1)], "plain + zstd -t", both)


def mixed(bench: Bench) -> Iterator[Row]:
    """90% other text, and rank labels, against the clean log"""
    inputs = bench.inputs
    clean = inputs.log("executor", RECORDS)
    for work, log in [("90% other text", inputs.noisy(inputs.log("executor", RECORDS // 10))),
                      ("a label on every line", inputs.labelled(clean, 1)),
                      ("8 labelled ranks, line by line", inputs.labelled(inputs.log("executor", RECORDS // 8), 8))]:
        ours, base, floor = bench.watch.compare(bench.convert(log), bench.convert(clean), bench.copy(log))
        sizes = log.stat().st_size / clean.stat().st_size
        yield Row(work, ours, [slower(ours, base, 1.5, sizes)], "clean log", base, floor)


def startup(bench: Bench) -> Iterator[Row]:
    """the whole process on sn0.log, against cat"""
    log = Path("fixtures/sn0.log")
    ours, cat = bench.watch.compare_brief(bench.convert(log), [shutil.which("cat") or "cat", log])
    yield Row("sn0.log", ours, [slower(ours, cat, 5)], "cat", cat)


def rough(bench: Bench) -> Iterator[Row]:
    """ten times the deep nesting, unmatched Ends and progress bar"""
    for kind, size, work in [("nested", 1_000_000, "1M levels of nesting"),
                             ("unmatched", RECORDS, "10M Ends with no Start"),
                             ("bar", 1_000_000_000, "1 GB of progress bar, no newline")]:
        large, small = bench.inputs.rough(kind, size), bench.inputs.rough(kind, size // 10)
        ours, base, floor = bench.watch.compare(bench.convert(large), bench.convert(small), bench.copy(large))
        growth = ours.mebibytes / base.mebibytes
        targets = [slower(ours, base, 12), Target(f"{growth:.1f}× the memory", "≤ 10×", growth <= 10)]
        yield Row(work, ours, targets, "a tenth of it", base, floor)


def batch(bench: Bench) -> Iterator[Row]:
    """1,000 logs of 10,000 records, against one of 10,000,000"""
    ours, one = bench.watch.compare(bench.convert(bench.inputs.job("executor", 1000, 10_000)),
                                    bench.convert(bench.inputs.log("executor", RECORDS)))
    yield Row("1,000 logs of 10,000 records", ours, [slower(ours, one, 2)], "one log of 10M", one)


def merge(bench: Bench) -> Iterator[Row]:
    """ada-pa merge of 4,096 ranks"""
    converted = bench.watch.folder / "job"
    execute([bench.program, bench.inputs.job("hybrid", 4096, 4000), "-o", converted, "--reporter=summary"])
    [ours] = bench.watch.compare([bench.program, "merge", converted])
    shutil.rmtree(converted)
    yield Row("merge of 4,096 ranks", ours, [within(ours, 256)])


def kernels(bench: Bench) -> Iterator[Row]:
    """op_statistic.csv from 2,000,000 kernels, against DuckDB's GROUP BY"""
    table = bench.inputs.kernel_table(2_000_000)
    ours, peer, floor = bench.watch.compare(bench.convert(table, "--reporter=op-statistic"),
                                            peers.op_statistic(table, bench.watch.out), bench.copy(table))
    yield Row("2M kernels to op_statistic.csv", ours, [faster(ours, peer, 1), within(ours)], "DuckDB", peer, floor)


CASES: dict[str, Callable[[Bench], Iterator[Row]]] = {
    case.__name__: case
    for case in (shapes, other, threads, long, many_threads, zstd, mixed, startup, rough, batch, merge, kernels)
}
