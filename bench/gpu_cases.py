"""Traces from a GPU."""
from collections.abc import Iterator

from bench.harness import Bench, slower, within
from bench.report import Row
from bench.timeline_cases import STEPS


def gpu_trace(bench: Bench) -> Iterator[Row]:
    """a GPU's trace of 1 GB, against a trace_view.json of that size"""
    capture = bench.inputs.trace(STEPS)
    size = capture.stat().st_size
    trace = bench.inputs.gpu_trace(size)
    ours, base = bench.watch.compare(bench.convert(trace), bench.convert(capture))
    sizes = trace.stat().st_size / size
    yield Row("1 GB GPU trace", ours, [slower(ours, base, 1.25, sizes), within(ours)], "1 GB trace_view.json", base)
