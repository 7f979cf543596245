"""Long captures."""
from collections.abc import Iterator

from bench import peers
from bench.harness import Bench, faster, slower, within
from bench.report import Row

STEPS = 450


def timeline(bench: Bench) -> Iterator[Row]:
    """a trace_view.json of 1 GB, against DuckDB"""
    trace = bench.inputs.trace(STEPS)
    ours, peer, floor = bench.compare(bench.convert(trace), peers.free_time(trace, bench.watch.out), bench.copy(trace))
    yield Row("1 GB trace_view.json", ours, [faster(ours, peer, 8), within(ours)], "DuckDB", peer, floor)


def long_timeline(bench: Bench) -> Iterator[Row]:
    """one of 10 GB, against that of 1 GB"""
    ours, base = bench.compare(bench.convert(bench.inputs.trace(10 * STEPS)), bench.convert(bench.inputs.trace(STEPS)))
    yield Row("10 GB trace_view.json", ours, [slower(ours, base, 12), within(ours)], "1 GB", base)


def database(bench: Bench) -> Iterator[Row]:
    """a profiler database, against JSON of as many steps"""
    ours, base = bench.compare(bench.convert(bench.inputs.database(STEPS)), bench.convert(bench.inputs.trace(STEPS)))
    yield Row(f"database of {STEPS} steps", ours, [slower(ours, base, 1), within(ours)], "1 GB of JSON", base)
