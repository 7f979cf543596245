"""GE logs: what is measured against what, and the target of each."""
import filecmp
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from bench import peers
from bench.harness import Bench, faster, slower, within
from bench.measure import Command, Cost, execute, most_threads
from bench.report import Row, Target

SHAPES = ["executor", "acl", "hybrid"]
RECORDS = 10_000_000


def against_duckdb(bench: Bench, shape: str, work: str) -> Row:
    log = bench.inputs.log(shape, RECORDS)
    ours, peer, floor = bench.compare(bench.convert(log), peers.basic_reports(log, bench.watch.out), bench.copy(log))
    return Row(work, ours, [faster(ours, peer, 12), within(ours)], "DuckDB", peer, floor)


def shapes(bench: Bench) -> Iterator[Row]:
    """10,000,000 records of each shape, against DuckDB"""
    for shape in bench.chosen(SHAPES):
        yield against_duckdb(bench, shape, f"10M records, {shape}")


def other(bench: Bench) -> Iterator[Row]:
    """the same with other names, 24 threads and deeper nesting"""
    yield against_duckdb(bench, "other", "10M records, other names and nesting")


def long(bench: Bench) -> Iterator[Row]:
    """100,000,000 records, in one dump and in ten"""
    short = bench.inputs.log("hybrid", RECORDS)
    log = bench.inputs.tenfold(short, one_dump=True)
    ours, base, floor = bench.compare(bench.convert(log), bench.convert(short), bench.copy(log))
    yield Row("100M records, one dump", ours, [slower(ours, base, 12), within(ours)], "10M records", base, floor)

    # The short run's reports stay in the page cache, while those of the long run may wait for the disk.
    log = bench.inputs.tenfold(short, one_dump=False)
    bench.watch.once(bench.convert(log))
    written = sum(report.stat().st_size for report in bench.watch.out.iterdir())
    ours, base, floor = bench.compare(bench.convert(log), bench.convert(short), peers.write(written, bench.watch.out))
    linear, disk = slower(ours, base, 12), slower(ours, floor, 1.2)
    either = Target(f"{linear.result}, {disk.result} of dd", f"{linear.wanted} or {disk.wanted} dd",
                    linear.met or disk.met)
    yield Row("100M records, ten dumps", ours, [either, within(ours)], "10M records", base, floor,
              note=f"dd writes as many bytes as the reports have, {written / 1e9:.1f} GB")


def many_threads(bench: Bench) -> Iterator[Row]:
    """-j 64: the same memory and the same bytes"""
    log = bench.inputs.log("hybrid", RECORDS)
    ours, usual = bench.compare(bench.convert(log, "-j64"), bench.convert(log))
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
    ours, plain, test = bench.compare(bench.convert(compressed), bench.convert(log), ["zstd", "-qt", compressed])
    both = Cost(plain.seconds + test.seconds, plain.mebibytes)
    yield Row("zstd input, hybrid", ours, [slower(ours, both, 1)], "plain + zstd -t", both)


def mixed(bench: Bench) -> Iterator[Row]:
    """90% other text, and rank labels, against the clean log"""
    inputs = bench.inputs
    clean = inputs.log("executor", RECORDS)
    for work, log in [("90% other text", inputs.noisy(inputs.log("executor", RECORDS // 10))),
                      ("a label on every line", inputs.labelled(clean, 1)),
                      ("8 labelled ranks, line by line", inputs.labelled(inputs.log("executor", RECORDS // 8), 8))]:
        ours, base, floor = bench.compare(bench.convert(log), bench.convert(clean), bench.copy(log))
        sizes = log.stat().st_size / clean.stat().st_size
        yield Row(work, ours, [slower(ours, base, 1.5, sizes)], "clean log", base, floor)


def startup(bench: Bench) -> Iterator[Row]:
    """the whole process on sn0.log, against cat"""
    log = Path("fixtures/sn0.log")
    ours, cat = bench.compare(bench.convert(log), [shutil.which("cat") or "cat", log], brief=True)
    yield Row("sn0.log", ours, [slower(ours, cat, 5)], "cat", cat)


def rough(bench: Bench) -> Iterator[Row]:
    """ten times the deep nesting, unmatched Ends and progress bar"""
    for kind, size, work in [("nested", 1_000_000, "1M levels of nesting"),
                             ("unmatched", RECORDS, "10M Ends with no Start"),
                             ("bar", 1_000_000_000, "1 GB of progress bar, no newline")]:
        large, small = bench.inputs.rough(kind, size), bench.inputs.rough(kind, size // 10)
        ours, base, floor = bench.compare(bench.convert(large), bench.convert(small), bench.copy(large))
        growth = ours.mebibytes / base.mebibytes
        targets = [slower(ours, base, 12), Target(f"{growth:.1f}× the memory", "≤ 10×", growth <= 10)]
        yield Row(work, ours, targets, "a tenth of it", base, floor)


def batch(bench: Bench) -> Iterator[Row]:
    """1,000 logs of 10,000 records, against one of 10,000,000"""
    ours, one = bench.compare(bench.convert(bench.inputs.job("executor", 1000, 10_000)),
                              bench.convert(bench.inputs.log("executor", RECORDS)))
    yield Row("1,000 logs of 10,000 records", ours, [slower(ours, one, 2)], "one log of 10M", one)


def merge(bench: Bench) -> Iterator[Row]:
    """ada-pa merge of 4,096 ranks"""
    def converted_by(program: Path, name: str) -> Command:
        execute([program, bench.inputs.job("hybrid", 4096, 4000), "-o", batches / name, "--reporter=summary"])
        return [program, "merge", batches / name]

    batches = bench.watch.folder / "batches"
    [ours] = bench.compare(converted_by(bench.program, "ours"),
                           earlier=converted_by(bench.baseline.program, "earlier") if bench.baseline else None)
    shutil.rmtree(batches)
    yield Row("merge of 4,096 ranks", ours, [within(ours)])
