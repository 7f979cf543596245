"""Captures that were never exported.

ADA_PA_RAW_SEED names a real PROF_* folder to repeat; docs/reference/raw.md says which. ADA_PA_EXPORTER names the
vendor's msprof.py, with its C++ library built.
"""
import os
from collections.abc import Iterator
from pathlib import Path

from bench import tile_raw
from bench.harness import Bench, faster, slower, within
from bench.inputs import Unavailable
from bench.measure import Command
from bench.report import Row

KERNELS = 200_000


def path_in(variable: str) -> Path:
    if not os.path.exists(os.environ.get(variable, "")):
        raise Unavailable(f"{variable} names nothing")
    return Path(os.environ[variable]).resolve()


def capture(bench: Bench, times: int = 1) -> Path:
    seed = path_in("ADA_PA_RAW_SEED")
    counters = tile_raw.records(next(seed.glob("device_[0-9]*")), "ffts_profile.data", 128)
    kernels = sum(record[0] & 63 == 40 for record in counters)
    copies = times * -(-bench.inputs.scaled(KERNELS) // kernels)
    return bench.inputs.kept(f"PROF_000001_{copies}x{kernels}", lambda path: tile_raw.tile(seed, copies, path))


def export(source: Path, out: Path, what: str = "timeline", result: str = "msprof_*.json") -> Command:
    """The exporter writes into the capture, so it gets a folder of links to the same files."""
    exporter = path_in("ADA_PA_EXPORTER")
    if not (exporter.parent.parent / "lib64/msprof_analysis.so").exists():
        raise Unavailable("ADA_PA_EXPORTER has no lib64/msprof_analysis.so, and would run its slower Python")
    script = f'cp -al "$1" "$2" && python3 "$3" export {what} -dir "$2" && ls "$2"/*_output/{result}'
    return ["sh", "-c", script, "sh", source.resolve(), out.resolve() / source.name, exporter]


def raw(bench: Bench) -> Iterator[Row]:
    """raw data of 200,000 kernels, against the vendor's C++ exporter"""
    source = capture(bench)
    peer = bench.watch.once(export(source, bench.watch.out))  # only once, as it takes so long
    ours, = bench.watch.compare(bench.convert(source))
    yield Row("raw capture, 200,000 kernels", ours, [faster(ours, peer, 150), within(ours)], "export timeline", peer)


def kernel_details(bench: Bench) -> Iterator[Row]:
    """kernel_details.csv from the same data, against the vendor's C++ exporter"""
    source = capture(bench)
    peer = bench.watch.once(export(source, bench.watch.out, "summary", "op_summary_*.csv"))
    ours, = bench.watch.compare(bench.convert(source, "--reporter=kernel-details"))
    yield Row("kernel_details.csv, 200,000 kernels", ours, [faster(ours, peer, 50), within(ours)],
              "export summary", peer)


def long_raw(bench: Bench) -> Iterator[Row]:
    """ten times as much, against that"""
    ours, base = bench.watch.compare(bench.convert(capture(bench, 10)), bench.convert(capture(bench)))
    yield Row("raw capture, 2,000,000 kernels", ours, [slower(ours, base, 12), within(ours)], "200,000", base)
